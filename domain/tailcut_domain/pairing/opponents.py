"""Moving players between tables, so that the same two meet as seldom as can be."""

from collections.abc import Sequence
from itertools import chain, combinations, product
from typing import NamedTuple, Self

from tailcut_domain.chance import Dice
from tailcut_domain.pairing.partners import Counts

Tables = list[list[list[int]]]
"""The seating of a tournament's round: a list of tables, each of sides, each of entry numbers."""

_PARTNER_WEIGHT = 1_000
_UPHILL_ODDS = 12
"""The search at first accepts one in this many of the swaps that add a single repeat."""


class Meetings(NamedTuple):
    """How often each two entries have been partners, and how often opponents."""

    partners: Counts
    opponents: Counts

    @classmethod
    def none(cls, entries: int) -> Self:
        return cls(*([[0] * entries for _ in range(entries)] for _ in cls._fields))

    def copy(self) -> Self:
        return type(self)(*([row[:] for row in counts] for counts in self))

    @staticmethod
    def add(counts: Counts, one: int, other: int, times: int) -> None:
        counts[one][other] += times
        counts[other][one] += times

    @property
    def repeats(self) -> tuple[int, ...]:
        """A measure of repeated partners and one of repeated opponents, least if they are even."""
        return tuple(sum(it * it for it in chain(*counts)) for counts in self)


def mix(rounds: Sequence[Tables], meetings: Meetings, dice: Dice, steps: int) -> bool:
    """Add the rounds to `meetings`, and improve both by swaps. Return whether no swap could help.

    A swap exchanges two sides, or two players, between tables of one round. None adds to the
    repeats of partners.
    """
    repeats = sum(_count(table, meetings, 1) for tables in rounds for table in tables)
    tables_each, sides_each = len(rounds[0]), len(rounds[0][0])
    has_partners = len(rounds[0][0][0]) == 2
    if tables_each == 1:
        return True
    for step in range(steps):
        if not repeats:
            return True
        word, number = divmod(dice.word(), len(rounds))
        word, first = divmod(word, tables_each)
        word, further = divmod(word, tables_each - 1)
        word, our = divmod(word, sides_each)
        word, their = divmod(word, sides_each)
        here, there = rounds[number][first], rounds[number][first - further - 1]
        ours, theirs = here[our], there[their]
        change, new_ours, new_theirs = 0, theirs, ours
        if has_partners and word & 1:
            stays, goes = ours[::-1] if word & 2 else ours
            waits, comes = theirs[::-1] if word & 4 else theirs
            new_ours, new_theirs = [stays, comes], [waits, goes]
            had, has = meetings.partners[stays], meetings.partners[waits]
            change = _PARTNER_WEIGHT * (had[comes] + has[goes] - had[goes] - has[comes] + 2)
            if change > 0:
                continue
        change += _change(here, ours, new_ours, meetings.opponents)
        change += _change(there, theirs, new_theirs, meetings.opponents)
        is_warm = change == 1 and dice.below(_UPHILL_ODDS * steps) < steps - 3 * step // 2
        if change <= 0 or is_warm:
            for table, side, new in ((here, our, new_ours), (there, their, new_theirs)):
                _count(table, meetings, -1)
                table[side] = new
                _count(table, meetings, 1)
            repeats += change
    return not repeats


def _count(table: list[list[int]], meetings: Meetings, times: int) -> int:
    """Add a table's meetings or take them away, and return the weight of those before them."""
    repeats = 0
    for side in table:
        if len(side) == 2:
            repeats += _PARTNER_WEIGHT * meetings.partners[side[0]][side[1]]
            meetings.add(meetings.partners, side[0], side[1], times)
    for ours, theirs in combinations(table, 2):
        for one, other in product(ours, theirs):
            repeats += meetings.opponents[one][other]
            meetings.add(meetings.opponents, one, other, times)
    return repeats


def _change(table: list[list[int]], old: list[int], new: list[int], met: Counts) -> int:
    """Return how many more repeats of opponents a table would have with a new side for an old."""
    change = 0
    for side in table:
        if side is not old:
            for opponent in side:
                row = met[opponent]
                for entry in new:
                    change += row[entry] - (entry in old)
                for entry in old:
                    change -= row[entry] - 1
    return change
