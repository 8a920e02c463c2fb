"""A game as lists show it: everything but the cards."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict

from tailcut_domain.messages import Outcome
from tailcut_domain.table.clock import expires_at
from tailcut_domain.table.events import OptionValues, PlayerId, Visibility
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import Table
from tailcut_projections.game import (
    ExpiresAt,
    ForkedFrom,
    GameId,
    GameStatus,
    GameTag,
    IsRated,
    IsVoided,
    Occupant,
    TournamentId,
    forked_from,
    occupants,
)
from tailcut_projections.rated import rated_table


class GameSummary(Struct, frozen=True):
    """A game without its cards."""

    id: GameId
    ruleset: str
    options: OptionValues
    practice: bool
    visibility: Visibility
    turn_seconds: int
    creator: PlayerId
    created_at: Instant
    ended_at: Instant | None
    status: GameStatus
    seats: list[Occupant]
    outcome: Annotated[Outcome | None, Meta(description="Null until the game ends.")]
    tag: GameTag
    rated: IsRated
    expires_at: ExpiresAt
    voided: IsVoided
    tournament: TournamentId | UnsetType = UNSET
    forked_from: ForkedFrom | UnsetType = UNSET
    damaged: (
        Annotated[bool, Meta(description="Present if the server has found its records damaged.")]
        | UnsetType
    ) = UNSET


def summary_of(table: Table) -> GameSummary:
    """Summarise a game without names, which can change. Only table events need be folded."""
    setup = table.setup
    return GameSummary(
        id=table.id,
        ruleset=setup.ruleset,
        options=setup.options,
        practice=setup.practice,
        visibility=setup.visibility,
        turn_seconds=setup.turn_seconds,
        creator=setup.creator,
        created_at=table.created_at,
        ended_at=table.at if table.ended else None,
        status=table.status,
        seats=occupants(table, {}),
        outcome=table.outcome,
        tag=table.notes.tag,
        rated=rated_table(table) is not None,
        expires_at=expires_at(table),
        voided=table.notes.voided,
        tournament=table.notes.tournament or UNSET,
        forked_from=forked_from(table),
    )


SUMMARY_COLUMNS = (
    *("id", "ruleset", "status", "created_at", "ended_at", "seats", "players", "names"),
    *("winners", "reason", "creator", "tag", "rated", "practice", "visibility", "turn_seconds"),
    *("options", "voided", "tournament", "nicknames"),
)


def summary_row(game: GameSummary) -> list[object]:
    """Return a game's row for a spreadsheet, in which values per seat are JSON arrays."""
    values = asdict(game) | {
        "seats": len(game.seats),
        "players": [seat.player for seat in game.seats],
        "names": [seat.name for seat in game.seats],
        "nicknames": [seat.nickname or None for seat in game.seats],
        "winners": game.outcome and game.outcome.winners,
        "reason": game.outcome and game.outcome.reason,
        "tournament": game.tournament or None,
    }
    return [values[column] for column in SUMMARY_COLUMNS]
