"""When each move was made, how long it took and whether a bot made it, in any ruleset."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.messages import Move
from tailcut_domain.table.state import fold, initial
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.tables import FlatTable, SeatNumber

_MILLISECOND = timedelta(milliseconds=1)


class TimedMove(Struct, frozen=True, gc=False):
    """A move in any game. Simulated games have one time for all their moves."""

    version: Annotated[int, Meta(description="The move's record.")]
    seat: SeatNumber
    event: Annotated[str, Meta(description="The type of its event, such as `CardPlayed`.")]
    made_at: Annotated[datetime, Meta(description="When the server accepted the move.")]
    think_ms: Annotated[
        int | None,
        Meta(
            description="Milliseconds since the seat's turn began, or since its last move in that "
            "turn. Null for a move out of turn.",
            extra_json_schema={"format": "int64"},
        ),
    ]
    by_bot: Annotated[
        bool, Meta(description="Whether a built-in bot made it, in its own seat or in a player's.")
    ]


def timed_moves_of(game: FinishedGame) -> Iterator[TimedMove]:
    records, folded = game.records, 1
    table = initial(game.table.id, game.table.ruleset, records[0])
    for place, record in enumerate(records):
        if not isinstance(move := record.event, Move):
            continue
        table, folded = fold(table, records[folded:place]), place
        made_at, think_ms = datetime.fromisoformat(record.at), None
        if move.seat in table.turn:
            prompted = table.chairs[move.seat].prompted
            began = max(table.waiting_since, records[prompted - 1].at if prompted else "")
            think_ms = (made_at - datetime.fromisoformat(began)) // _MILLISECOND
        by_bot = table.bot_moves_for(move.seat)
        yield TimedMove(record.version, move.seat, type(move).__name__, made_at, think_ms, by_bot)


MOVES = FlatTable("moves", None, TimedMove, timed_moves_of)
