"""The games that count."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from tailcut_domain.messages import Move, Outcome, Side
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, evolve, is_bot


class FinishedGame(Struct, frozen=True):
    """A public game that was played to its end, and was not for practice."""

    table: Table
    records: Sequence[Record]
    outcome: Outcome
    sides: Sequence[Side]
    players: Sequence[str]
    """By seat."""
    bots: bool
    """Whether a built-in bot made a move, in its own seat or in a player's."""
    moves: Sequence[int]
    """By seat."""
    own_moves: Sequence[int]
    """Those that the seat's holder made, and not a stand-in."""
    stand_in_moves: Sequence[int]
    """Those that a bot made for a person. A bot that keeps a seat for a guest is none."""

    @classmethod
    def of(cls, first: Table, records: Sequence[Record]) -> Self | None:
        """None if the game does not count. `first` is the table after the first of the records."""
        if first.setup.practice or first.setup.visibility != "public":
            return None
        table, bots = first, False
        movers = Counter[tuple[int, str | None]]()
        for record in records[1:]:
            if isinstance(record.event, Move):
                seat = record.event.seat
                mover, by_bot = table.chairs[seat].player or "", table.bot_moves_for(seat)
                movers[seat, mover if is_bot(mover) or not by_bot else None] += 1
                bots |= by_bot
            table = evolve(table, record)
        if table.status != "finished" or table.outcome is None:
            return None
        players = [chair.player or "" for chair in table.chairs]
        moves = [
            sum(n for it, n in movers.items() if it[0] == seat) for seat in range(len(players))
        ]
        own = [movers[seat, player] for seat, player in enumerate(players)]
        stand_in = [movers[seat, None] for seat in range(len(players))]
        sides = table.ruleset.sides(table.state)
        return cls(table, records, table.outcome, sides, players, bots, moves, own, stand_in)
