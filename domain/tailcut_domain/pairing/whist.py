"""Whist designs, in which each two players are partners once and opponents twice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations, product

from tailcut_domain.pairing.opponents import Tables

_FIELDS = (8, 12, 13, 16)
"""The numbers of players for which a design is found at once. Nine have no cyclic one."""


def whist_rounds(players: int) -> list[Tables]:
    """Return a design's rounds, or none. With one player over, player n sits out round n."""
    if players not in _FIELDS:
        return []
    circle = players if players % 4 else players - 1
    return [
        [
            [[it if it == circle else (it + turn) % circle for it in side] for side in table]
            for table in _first_round(players, circle)
        ]
        for turn in range(circle)
    ]


@cache
def _first_round(players: int, circle: int) -> Tables:
    """Find a round that gives all the others as the players move round a circle.

    Each distance on the circle must lie between partners once, and between opponents twice. If
    nobody sits out, the player with the number `circle` stays in the middle.
    """

    def distances(pairs: Iterable[tuple[int, ...]]) -> Counter[int]:
        return Counter(
            min((one - other) % circle, (other - one) % circle)
            for one, other in pairs
            if circle not in (one, other)
        )

    def complete(
        free: list[int], partners: Counter[int], opponents: Counter[int]
    ) -> Iterator[Tables]:
        if not free:
            yield []
            return
        first = free[-1]
        for second, third, fourth in permutations(free[:-1], 3):
            if third > fourth:
                continue
            ours, theirs = (first, second), (third, fourth)
            if max((with_them := partners + distances([ours, theirs])).values()) > 1:
                continue
            if max((against := opponents + distances(product(ours, theirs))).values()) > 2:
                continue
            rest = [it for it in free if it not in (*ours, *theirs)]
            for tables in complete(rest, with_them, against):
                yield [[list(ours), list(theirs)], *tables]

    return next(complete(list(range(players % 4, players)), Counter(), Counter()))
