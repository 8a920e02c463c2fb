"""Finding the exports in a file: alone, in a row, in arrays, or in pages of the feed."""

import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import msgspec

from tailcut_projections.export import FORMAT, Claim
from tailcut_service.files import strict
from tailcut_service.files.cursor import Cursor, Unreadable
from tailcut_service.files.text import text_of

MOST_GAME = 16 << 20
"""Characters in one game, as the file spells it."""
MOST_GAP = 1 << 20
"""Characters before, between or after games."""
_MOST_KEYS = 100


class Found(NamedTuple):
    claim: Claim
    place: str
    """The file, line and column at which the game begins."""


def read_exports(name: str, stream: IO[bytes]) -> Iterator[Found]:
    """Each game in turn, holding only one in memory. Raises Unreadable where the sense ends."""
    return _Reader(Cursor(name, text_of(stream))).games()


class _Reader:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._gap_starts()

    def games(self) -> Iterator[Found]:
        if not self._cursor.peek():
            raise self._cursor.error("the file is empty.")
        while self._cursor.peek():
            yield from self._value(0)

    def _value(self, depth: int) -> Iterator[Found]:
        cursor = self._cursor
        if cursor.peek() not in ("{", "["):
            raise cursor.unexpected("'{' or '['")
        if depth >= strict.MOST_DEPTH:
            raise cursor.error(strict.TOO_DEEP)
        if cursor.peek() == "{":
            yield from self._object(depth)
        else:
            for _ in self._members("[", "]"):
                yield from self._value(depth + 1)

    def _object(self, depth: int) -> Iterator[Found]:
        """An export, or a page. Keys come in any order, so which it is shows only by its end."""
        cursor, place, is_page = self._cursor, self._cursor.place, False
        fields: dict[str, Any] = {}
        cursor.allow(
            MOST_GAME, f"{place}: this is past the limit of {MOST_GAME:,} characters a game."
        )
        for _ in self._members("{", "}"):
            key = self._key(fields)
            if key == "items" and cursor.peek() == "[":
                fields[key], is_page = None, True
                self._mind_the_gap()
                yield from self._value(depth + 1)
            else:
                fields[key] = cursor.value()
        if is_page and fields.keys().isdisjoint(("format", "records")):
            self._mind_the_gap()
        else:
            yield Found(_claim(fields, place), place)
            self._gap_starts()

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of an array or object, for the caller to read it."""
        self._cursor.take(opening)
        if self._cursor.peek() == closing:
            self._cursor.take(closing)
            return
        yield
        while self._cursor.take(",", closing) == ",":
            yield

    def _key(self, earlier: dict[str, Any]) -> str:
        cursor = self._cursor
        if cursor.peek() != '"':
            raise cursor.unexpected("a key in double quotes")
        place = cursor.place
        key: str = cursor.value()
        if key in earlier:
            raise Unreadable(f"{place}: {strict.repeated(key)}")
        if len(earlier) == _MOST_KEYS:
            raise Unreadable(f"{place}: this is not an export: it has over {_MOST_KEYS} keys.")
        cursor.take(":")
        return key

    def _gap_starts(self) -> None:
        self._gap_start, self._gap_place = self._cursor.offset, self._cursor.place
        self._mind_the_gap()

    def _mind_the_gap(self) -> None:
        """Blanks, empty arrays and empty pages take no memory, but a bomb of them takes hours."""
        left = self._gap_start + MOST_GAP - self._cursor.offset
        problem = f"no game follows within the limit of {MOST_GAP:,} characters."
        self._cursor.allow(left, f"{self._gap_place}: {problem}")


def _claim(fields: dict[str, Any], place: str) -> Claim:
    if fields.get("format") != FORMAT:
        raise Unreadable(f"{place}: {_not_this_format(fields)}")
    try:
        return msgspec.convert(fields, Claim)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Unreadable(f"{place}: this export is malformed: {error}.") from None


def _not_this_format(fields: dict[str, Any]) -> str:
    match fields:
        case {"format": str(given)} if re.fullmatch("tailcut/[1-9][0-9.]{0,8}", given):
            return f"the format {given} is newer than this release's {FORMAT}. Upgrade Tailcut."
        case {"code": str(), "detail": str(detail)}:
            return f"this is not an export but a server's refusal: {detail[:200]!r}"
        case {"view": _, "ruleset": _} | {"event": _, "hash": _}:
            return "this is one viewer's part of a game. Save /v1/games/{id}/export instead."
    return f'this is not a Tailcut export, which has "format": "{FORMAT}".'
