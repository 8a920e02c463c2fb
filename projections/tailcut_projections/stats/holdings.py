"""When two Snoozer hands are alike, and what like hands have taken."""

import re
from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.cards import JOKER, Cards, Suit, rank_of, read_rank
from tailcut_domain.snoozer.tricks import ALL_POINTS, trumps_in
from tailcut_projections.stats.measures import High, Low
from tailcut_projections.wilson import wilson

_NAMED = ("A", "K", "Q", "9", "5", JOKER)
"""The trumps that catch points, and those that are worth most."""

Holding = Annotated[
    str,
    Meta(
        description="The trumps dealt: any of A, K, Q, 9, 5 and JK, and then an x for each other.",
        examples=["A-K-9-JK-x"],
    ),
]


class Taken(Struct, frozen=True):
    """How many hands took just so many points."""

    points: int
    hands: int


class Safety(Struct, frozen=True):
    """How often a bid would have been made."""

    bid: int
    made: Annotated[int, Meta(description="How many of the hands took at least so many points.")]
    made_rate: Annotated[float, Meta(description="`made` as a share, 0 to 1.")]
    made_rate_low: Low
    made_rate_high: High


class Worth(Struct, frozen=True):
    """What bidders' hands have taken that were like this one with some suit as trumps."""

    trump: Suit
    holding: Annotated[str, Meta(description="What they share. Empty if the hand has no trump.")]
    hands: Annotated[int, Meta(description="How many have been played, in any suit.")]
    mean_points: Annotated[float | None, Meta(description="Null if there are none.")]
    points: Annotated[list[Taken], Meta(description="The spread, the fewest points first.")]
    bids: Annotated[list[Safety], Meta(description="From 1 to 36. Empty if there are no hands.")]


def holding(hand: Cards, trump: Suit) -> str:
    return _spelt(list(map(rank_of, trumps_in(hand, trump))))


def read_holding(text: str) -> str:
    """Return a holding's one spelling. Ranks may come in any order, and may stand for an x."""
    parts = re.split("[-,; ]+", text.strip())
    return _spelt([part if part in ("x", "X") else read_rank(part) for part in parts])


def _spelt(ranks: list[str]) -> str:
    named = [rank for rank in _NAMED if rank in ranks]
    return "-".join(named + ["x"] * (len(ranks) - len(named)))


def worth(hand: Cards, trump: Suit, hands_by_points: Mapping[int, int]) -> Worth:
    hands = sum(hands_by_points.values())
    spread = [Taken(*it) for it in sorted(hands_by_points.items())]

    def safety(bid: int) -> Safety:
        made = sum(it.hands for it in spread if it.points >= bid)
        return Safety(bid, made, made / hands, *wilson(made, hands))

    return Worth(
        trump=trump,
        holding=holding(hand, trump),
        hands=hands,
        mean_points=sum(it.points * it.hands for it in spread) / hands if hands else None,
        points=spread,
        bids=list(map(safety, range(1, ALL_POINTS + 1))) if hands else [],
    )
