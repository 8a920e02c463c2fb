"""A whole game as one JSON document. docs/audit.md specifies it."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.messages import Event
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import GameCreated, PlayerJoined, SeatReserved, any_event
from tailcut_domain.table.records import Record, canonical
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import ForkedFrom, GameId

Format = Literal["tailcut/1", "tailcut/2", "tailcut/3"]
FORMATS: tuple[Format, ...] = get_args(Format)

# These are all the bots and events that a verifier of tailcut/1 knows. Never add to them.
_FIRST_BOTS = {"bot:heuristic", "bot:random"}
_FIRST_AT_ANY_TABLE = """
    GameCreated PlayerJoined PlayerLeft GameStarted TurnTimedOut BotTookOver PlayerReturned
    GameEnded Dealt Passed
"""
_FIRST_EVENTS = {
    "snoozer": "RoundStarted Bid TrumpCalled Discarded CardPlayed TrickWon RoundScored",
    "dragons_tail": "RolesDrawn CardDrawn TailGrown TailCut HeadSlain PileReshuffled CardGiven "
    "Surrendered",
}


class Export(Struct, frozen=True, omit_defaults=True, gc=False):
    """An ended game with nothing hidden: all that a verifier needs."""

    format: Annotated[
        Format,
        Meta(description="The oldest that covers the game. Only a fork is `tailcut/3`."),
    ]
    id: GameId
    players: Annotated[
        dict[str, str | None],
        Meta(description="Names by player id; null if erased. No hash covers the names."),
    ]
    records: Annotated[Sequence[Record], Meta(description="Exactly as they were stored.")]
    tag: Annotated[str | None, Meta(description="If it has one. No hash covers it.")] = None
    proof: Annotated[
        str | None,
        Meta(description="With `proof=true`: a tlog-proof of its last entry in the log."),
    ] = None
    voided: Annotated[
        bool, Meta(description="Present if the operator has voided it. No hash covers this.")
    ] = False
    forked_from: Annotated[
        ForkedFrom | None, Meta(description="Present in a fork. No hash covers the id.")
    ] = None


class UnverifiedExport(Struct, frozen=True, gc=False):
    """An export that nobody has checked yet.

    Its records stay plain JSON values, since decoding them into events would drop an unknown
    field and so hide it from the audit.
    """

    id: str
    players: dict[str, str | None]
    records: list[Any]
    format: Format = "tailcut/1"
    tag: Any = None
    proof: Any = None
    voided: Any = False
    forked_from: Any = None


def format_of(events: Sequence[Event]) -> Format:
    """Return the oldest export format that covers everything that the game uses."""
    setup = events[0]
    if isinstance(setup, GameCreated) and setup.fork:
        return "tailcut/3"
    if not isinstance(setup, GameCreated) or setup.rules_version != 1:
        return "tailcut/2"
    known = f"{_FIRST_AT_ANY_TABLE} {_FIRST_EVENTS.get(setup.ruleset)}".split()
    is_first = (
        setup.ruleset in _FIRST_EVENTS
        and {kind.__name__ for kind in set(map(type, events))} <= set(known)
        and set(filter(is_bot, players_in(events))) <= _FIRST_BOTS
    )
    return "tailcut/1" if is_first else "tailcut/2"


def event_decoder(ruleset: AnyRuleset) -> msgspec.json.Decoder[Event]:
    return _decoder(ruleset.events)


@cache
def _decoder(events: tuple[type[Event], ...]) -> msgspec.json.Decoder[Event]:
    return msgspec.json.Decoder(any_event(events))


def ruleset_of(export: UnverifiedExport, registry: Registry) -> AnyRuleset:
    """Return the ruleset of an export that has passed the audit."""
    setup = export.records[0]["event"]
    return registry.find(setup["ruleset"], setup["rules_version"])


def records_of(export: UnverifiedExport, ruleset: AnyRuleset) -> list[Record]:
    """Decode the records of an export that has passed the audit."""
    decode = event_decoder(ruleset).decode
    return [
        Record(given["version"], given["at"], decode(canonical(given["event"])), given["hash"])
        for given in export.records
    ]


def players_in(events: Iterable[Event]) -> list[str]:
    """Return the id of every player and bot that a game mentions, in order of appearance."""
    players: list[str | None] = []
    for event in events:
        if isinstance(event, GameCreated):
            players += (event.creator, *event.reserved)
        elif isinstance(event, PlayerJoined | SeatReserved):
            players.append(event.player)
    return [player for player in dict.fromkeys(players) if player is not None]
