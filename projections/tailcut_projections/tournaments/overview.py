"""A tournament as the API shows it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant
from tailcut_projections.game import GameId, IsProgram, TournamentId
from tailcut_projections.tournaments.history import DrawCommitment, TournamentTerms
from tailcut_projections.tournaments.standings import EntrantName, EntrantStatus, SeatResult

TournamentStatus = Literal["open", "playing", "ended", "cancelled"]


class TournamentSummary(TournamentTerms, frozen=True):
    """A tournament without its entrants and rounds."""

    id: TournamentId
    name: Annotated[
        str | None,
        Meta(description="Null if the operator has hidden it.", examples=["League night"]),
    ]
    host: PlayerId
    host_name: EntrantName
    status: TournamentStatus
    created_at: Instant
    entrant_count: Annotated[int, Meta(description="How many have the status `entered`.")]
    round: Annotated[int, Meta(description="The latest round that has begun, or 0.")]


class Entrant(Struct, frozen=True, gc=False):
    """Somebody who has entered a tournament."""

    player: PlayerId
    name: EntrantName
    bot: IsProgram
    status: EntrantStatus
    partner: Annotated[
        PlayerId | None,
        Meta(description="A fixed partner: before the start, the one who is asked for."),
    ]


class TournamentGame(Struct, frozen=True, gc=False):
    """A game in one of a tournament's rounds."""

    id: GameId
    table: Annotated[int, Meta(description="From 1. A replay has the number of the void game.")]
    status: Annotated[
        Literal["waiting", "playing", "finished", "cancelled", "void"],
        Meta(description="A game is `void` by the host's word or the operator's."),
    ]
    players: Annotated[list[PlayerId | None], Meta(description="By seat. Null is a bot's seat.")]
    absent: Annotated[
        list[PlayerId],
        Meta(description="Those who are not at the table, or once it is over, were not present."),
    ]
    results: Annotated[list[SeatResult], Meta(description="By seat, once it has finished.")]
    void_reason: Annotated[str | None, Meta(description="The host's, unless it is hidden.")]
    replayed: Annotated[
        bool,
        Meta(description="Whether it is replayed. The replay appears once its players are free."),
    ]


class TournamentRound(Struct, frozen=True, gc=False):
    """A round that has begun."""

    number: int
    games: list[TournamentGame]
    byes: Annotated[list[PlayerId], Meta(description="Those who sit this round out.")]


class Tournament(TournamentSummary, frozen=True):
    """A tournament with its entrants, and the rounds that have begun."""

    version: Annotated[int, Meta(description="That of its latest event.")]
    commitment: DrawCommitment
    seed: Annotated[str | None, Meta(description="In hex. Null until entries have closed.")]
    awaits_host: Annotated[bool, Meta(description="Whether the next round waits for `start`.")]
    entrants: list[Entrant]
    rounds: list[TournamentRound]
