"""What a round is worth, and who has won after it."""

from collections.abc import Mapping

from tailcut_domain.cards import Card, Suit
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.tricks import POINTS

PerSide = tuple[int, ...]


def side_of(seat: int, options: SnoozerOptions) -> int:
    return seat % 2 if options.teams else seat


def bidder_change(won: int, bid: int, options: SnoozerOptions) -> int:
    if won >= bid:
        return won
    return {"lose_won": -won, "lose_bid": -bid, "score_nothing": 0}[options.failed_bid]


def count_out(
    before: PerSide, taker: Mapping[Card, int], trump: Suit, failed_side: int | None, target: int
) -> int:
    """Return the first side to reach the target as the point cards are counted one by one."""
    running = list(before)
    for card, points in POINTS[trump].items():
        side = taker.get(card)
        if side is not None and side != failed_side:
            running[side] += points
            if running[side] >= target:
                return side
    raise ValueError("no side reaches the target in this round")
