"""A whole game as one JSON document. docs/audit.md specifies it."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.messages import Event
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import GameCreated, PlayerJoined, any_event
from tailcut_domain.table.records import Record, canonical
from tailcut_projections.game import GameId

FORMAT: Literal["tailcut/1"] = "tailcut/1"


class Export(Struct, frozen=True, gc=False):
    """An ended game with nothing hidden: all that a verifier needs."""

    format: Literal["tailcut/1"]
    id: GameId
    players: Annotated[
        dict[str, str | None],
        Meta(description="Names by player id; null if erased. No hash covers the names."),
    ]
    records: Annotated[Sequence[Record], Meta(description="Exactly as they were stored.")]


class Claim(Struct, frozen=True, gc=False):
    """An export that nobody has checked yet.

    Its records stay plain JSON values, since decoding them into events would drop an unknown
    field and so hide it from the audit.
    """

    id: str
    players: dict[str, str | None]
    records: list[Any]


def event_decoder(ruleset: AnyRuleset) -> msgspec.json.Decoder[Event]:
    return _decoder(ruleset.events)


@cache
def _decoder(events: tuple[type[Event], ...]) -> msgspec.json.Decoder[Event]:
    return msgspec.json.Decoder(any_event(events))


def ruleset_of(claim: Claim, registry: Registry) -> AnyRuleset:
    """The rules of a game that has passed the audit."""
    setup = claim.records[0]["event"]
    return registry.find(setup["ruleset"], setup["rules_version"])


def records_of(claim: Claim, ruleset: AnyRuleset) -> list[Record]:
    """The records of a game that has passed the audit."""
    decode = event_decoder(ruleset).decode
    return [
        Record(given["version"], given["at"], decode(canonical(given["event"])), given["hash"])
        for given in claim.records
    ]


def players_in(events: Iterable[Event]) -> list[str]:
    """Everybody whom a game mentions, bots too, in order of appearance."""
    players: list[str | None] = []
    for event in events:
        if isinstance(event, GameCreated):
            players += (event.creator, *event.reserved)
        elif isinstance(event, PlayerJoined):
            players.append(event.player)
    return [player for player in dict.fromkeys(players) if player is not None]
