"""The games that statistics and ratings count."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from tailcut_domain.messages import Move, Outcome, Side
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold, is_bot

_TABLE_EVENTS = frozenset(TABLE_EVENTS)
_PERCENT_OF_MOVES = 80


class FinishedGame(Struct, frozen=True):
    """A game that was played to its end, with who made its moves."""

    table: Table
    records: Sequence[Record]
    outcome: Outcome
    sides: Sequence[Side]
    players: Sequence[str]
    """The id of the player in each seat."""
    bots: bool
    """Whether a built-in bot made a move, in its own seat or in a player's."""
    moves: Sequence[int]
    """The number of moves made for each seat."""
    own_moves: Sequence[int]
    """The number of each seat's moves that its holder made, and not a stand-in."""
    stand_in_moves: Sequence[int]
    """The number of each seat's moves that a bot made for a person who had sat down."""

    def partner_of(self, seat: int) -> str | None:
        """Return the other player on the seat's side, or None unless that side has two seats."""
        for side in self.sides:
            if seat in side.seats and len(side.seats) == 2:
                return self.players[sum(side.seats) - seat]
        return None

    def was_present(self, seat: int) -> bool:
        """Tell whether a player had the seat, and made at least 80% of its moves."""
        made_enough = 100 * self.own_moves[seat] >= _PERCENT_OF_MOVES * self.moves[seat]
        return made_enough and not is_bot(self.players[seat])

    @classmethod
    def of(cls, first: Table, records: Sequence[Record]) -> Self | None:
        """Return the game, or None unless it is finished, public, not practice and not void."""
        if first.setup.practice or first.setup.visibility != "public" or first.notes.voided:
            return None
        return cls.played(first, records)

    @classmethod
    def played(cls, first: Table, records: Sequence[Record]) -> Self | None:
        """Return the game, or None unless it is finished. `first` is the table after record 1."""
        table, bots, start = first, False, 1
        movers = Counter[tuple[int, str | None]]()
        changes = [at for at, it in enumerate(records) if type(it.event) in _TABLE_EVENTS]
        while start < len(records):
            # Who moves for a seat changes only by a table's event, or when a missed turn ends.
            change = changes[min(bisect_left(changes, start), len(changes) - 1)]
            run = records[start : start + 1 if table.timed_out else max(change, start + 1)]
            seats = Counter([it.event.seat for it in run if isinstance(it.event, Move)])
            for seat, moves_made in seats.items():
                mover, by_bot = table.chairs[seat].player or "", table.bot_moves_for(seat)
                movers[seat, mover if is_bot(mover) or not by_bot else None] += moves_made
                bots |= by_bot
            table, start = fold(table, run), start + len(run)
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
