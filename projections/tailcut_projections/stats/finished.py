"""The games that count."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from tailcut_domain.messages import Move, Outcome, Side
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, evolve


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

    @classmethod
    def of(cls, first: Table, records: Sequence[Record]) -> Self | None:
        """None if the game does not count. `first` is the table after the first of the records."""
        if first.setup.practice or first.setup.visibility != "public":
            return None
        table, bots = first, False
        for record in records[1:]:
            if not bots and isinstance(record.event, Move):
                bots = table.bot_moves_for(record.event.seat)
            table = evolve(table, record)
        if table.status != "finished" or table.outcome is None:
            return None
        players = [chair.player or "" for chair in table.chairs]
        return cls(table, records, table.outcome, table.ruleset.sides(table.state), players, bots)
