"""Playouts that begin in mid-game: from what a viewer was shown, or from an export."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct

from tailcut_domain.chance import Chance
from tailcut_domain.messages import Dealt, Event, Move
from tailcut_domain.playout import Playout
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import RULESETS
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.seats import Viewer
from tailcut_domain.table.events import TABLE_EVENTS, GameCreated, GameEnded, any_event
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import fold, initial

T = TypeVar("T")

_IMPOSSIBLE = (ValueError, LookupError, TypeError, StopIteration)
"""The errors that reducers and samplers, which trust their input, raise for a false history."""


class _Game(Struct, gc=False):
    ruleset: str
    options: dict[str, Any]
    you: int | None
    view: dict[str, Any] | None
    version: int | None = None


class _Record(Struct, gc=False):
    version: int
    event: dict[str, Any]


class _Export(Struct, gc=False):
    records: list[_Record]


def sampled(game: object, events: object, chance: Chance) -> Playout:
    """Return a playout that fits a viewer's game and events, with the unseen cards redrawn."""
    shown = _read(game, _Game, "The game")
    if shown.view is None:
        raise invalid("This game has not started, so there are no cards to draw.")
    ruleset = RULESETS.find(shown.ruleset)
    view = _read(shown.view, ruleset.view_type, "The game's view")
    seen = _of_the_game(_typed(ruleset, _unwrapped(events, shown.version)))
    viewers: list[Viewer] = ["spectator", "all"] if shown.you is None else [shown.you]
    try:
        dealt = next(event for event in seen if type(event) is Dealt)
        seats, viewers = (
            len(dealt.hands),
            [it for it in viewers if ruleset.redact(dealt, it) == dealt],
        )
        options = ruleset.settle_options(shown.options, seats)
        past = ruleset.sample(options, seats, seen, chance.dice("sample"))
        if any(ruleset.view(past.state, viewer) == view for viewer in viewers):
            return Playout(ruleset, seats, shown.options, chance, past)
    except _IMPOSSIBLE:
        pass
    raise invalid(
        "These events do not lead to this game. Give all of them from the first, through the "
        "same viewer's eyes and up to the same moment, which must be after the deal."
    )


def resumed(export: object, version: int | None) -> Playout:
    """Replay an export up to `version`, checking every move against the rules and the seed."""
    given = [record.event for record in _read(export, _Export, "The export").records]
    version = len(given) if version is None else version
    if type(version) is not int or not 1 <= version <= len(given):
        raise invalid(f"The version is a whole number from 1 to {len(given)}.")
    setup = _read(given[0], GameCreated, "The first record")
    ruleset = RULESETS.find(setup.ruleset, setup.rules_version)
    events = _typed(ruleset, given)
    if not (played := _of_the_game(events)):
        raise invalid("This game was called off before it started.")
    seed = _read(given[-1], GameEnded, "The last record").seed
    try:
        seating = takewhile(lambda event: type(event) in TABLE_EVENTS, events)
        first, *rest = (Record(number, "", event, "") for number, event in enumerate(seating, 1))
        chance = Chance(bytes.fromhex(seed), fold(initial("", ruleset, first), rest).entropy)
        playout = Playout(ruleset, setup.seats, setup.options, chance)
        for event in events[:version]:
            if isinstance(event, Move):
                playout.act(event.seat, ruleset.action_of(event))
        if playout.events == played[: len(playout.events)]:
            return playout
    except (Refusal, *_IMPOSSIBLE):
        pass
    raise invalid("This game does not follow from its seed and the rules. Try tailcut verify.")


def _unwrapped(events: object, version: int | None) -> object:
    """Return the events in a page or list of records, dropping any later than `version`."""
    if isinstance(events, Mapping) and "items" in events:
        events = events["items"]
    match events:
        case [{"event": _}, *_]:
            records = _read(events, list[_Record], "The records")
            return [it.event for it in records if version is None or it.version <= version]
    return events


def _typed(ruleset: AnyRuleset, events: object) -> list[Event]:
    return cast(list[Event], _read(events, _list_of(ruleset.events), "The events"))


@cache
def _list_of(events: tuple[type[Event], ...]) -> Any:
    return list[any_event(events)]  # type: ignore[misc]


def _of_the_game(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if type(event) not in TABLE_EVENTS]


def _read(value: object, kind: type[T], what: str) -> T:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise invalid(f"{what} cannot be read: {str(error)[:200]}.") from None
