"""Finding the exports in a file: alone, in a row, in arrays, or in pages of the feed."""

import re
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, TypeVar

import msgspec

from tailcut_projections.export import FORMATS, UnverifiedExport
from tailcut_projections.transparency import evidence
from tailcut_projections.transparency.evidence import Evidence
from tailcut_service.exports.json_stream import JsonStream, Unreadable

T = TypeVar("T")

MOST_GAME = 16 << 20
"""The most characters that one game may take up in a file."""
MOST_GAP = 1 << 20
"""The most characters that may come before, between or after games."""

_TOO_LARGE = f"this is past the limit of {MOST_GAME:,} characters a game."
_TOO_EMPTY = f"no game follows within the limit of {MOST_GAP:,} characters."


class Found(NamedTuple):
    """An export that was read from a file, and where in the file it was."""

    export: UnverifiedExport
    place: str
    """The file and line at which the game begins, and the game's number in the file."""


OnEvidence = Callable[[Evidence, str], None]


def read_exports(
    name: str, stream: IO[bytes], on_evidence: OnEvidence | None = None
) -> Iterator[Found]:
    """Yield a file's games, holding one at a time. Raise Unreadable at the first bad part."""
    return _Reader(JsonStream(name, stream), on_evidence).games()


class _Reader:
    def __init__(self, json: JsonStream, on_evidence: OnEvidence | None) -> None:
        self._json = json
        self._on_evidence = on_evidence
        self._gap_start = 0
        self._mind_the_gap()

    def games(self) -> Iterator[Found]:
        for event, _ in self._json.events:
            yield from self._value(event, 0)

    def _value(self, event: str, depth: int) -> Iterator[Found]:
        self._json.require_depth(depth)
        if event == "start_map":
            yield from self._object(depth)
        elif event == "start_array":
            while (event := next(self._json.events)[0]) != "end_array":
                yield from self._value(event, depth + 1)
        else:
            raise self._json.error(f"this is not an export, which is an object, but a {event}.")

    def _object(self, depth: int) -> Iterator[Found]:
        """Read an export or a page. Keys come in any order, so only the end shows which it is."""
        json, place, is_page = self._json, self._json.place, False
        fields: dict[str, Any] = {}
        json.allow(json.offset + MOST_GAME, _TOO_LARGE)
        for key in json.keys(fields):
            event, value = next(json.events)
            if key == "items" and event == "start_array":
                fields[key], is_page = None, True
                self._mind_the_gap()
                yield from self._value(event, depth + 1)
            else:
                fields[key] = json.value(event, value)
        if not is_page or not fields.keys().isdisjoint(("format", "records")):
            if self._on_evidence and fields.get("format") == evidence.FORMAT:
                self._on_evidence(_convert(fields, Evidence, place), place)
            else:
                yield Found(_export(fields, place), place)
            json.number += 1
            self._gap_start = json.offset
        self._mind_the_gap()

    def _mind_the_gap(self) -> None:
        """Limit the gap to the next game: endless blanks or empty pages would take hours."""
        self._json.allow(self._gap_start + MOST_GAP, _TOO_EMPTY)


def _export(fields: dict[str, Any], place: str) -> UnverifiedExport:
    if fields.get("format") not in FORMATS:
        raise Unreadable(f"{place}: {_not_these_formats(fields)}")
    return _convert(fields, UnverifiedExport, place)


def _convert(fields: dict[str, Any], kind: type[T], place: str) -> T:
    try:
        return msgspec.convert(fields, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        what = "evidence" if kind is Evidence else "export"
        raise Unreadable(f"{place}: this {what} is malformed: {error}.") from None


def _not_these_formats(fields: dict[str, Any]) -> str:
    match fields:
        case {"format": str(given)} if re.fullmatch("tailcut/[1-9][0-9.]{0,8}", given):
            return (
                f"the format {given} is newer than this release's {FORMATS[-1]}. Upgrade Tailcut."
            )
        case {"format": evidence.FORMAT}:
            return "this is a monitor's evidence, which only `tailcut verify --key` reads."
        case {"code": str(), "detail": str(detail)}:
            return f"this is not an export but a server's refusal: {detail[:200]!r}"
        case {"view": _, "ruleset": _} | {"event": _, "hash": _}:
            return "this is one viewer's part of a game. Save /v1/games/{id}/export instead."
    return f'this is not a Tailcut export, which has "format": "{FORMATS[0]}".'
