"""The two styles in which the search expects others to bid, since it cannot know theirs.

A timid seat bids as the heuristic does. A bold one bids all that its hand is fairly sure of, and
as the dealer stretches much further to take the contract from an opponent.
"""

from functools import cache
from typing import NamedTuple

from tailcut_domain.cards import SUITS
from tailcut_domain.snoozer.bot import caution, expected_points
from tailcut_domain.snoozer.cardbits import SPAN, TRUMPS, as_spades, points_of
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.tricks import ALL_POINTS
from tailcut_domain.snoozer.view import SnoozerView

BOLD_SHARE = 0.35
"""The share of players who are taken to be bold."""
_HONOURS = {"AS": 4.4, "KS": 2.0, "QS": 1.4, "JS": 0.7, "TS": 0.7}


class Appraisal(NamedTuple):
    """The points that a bidder would promise with some trumps, by three standards."""

    timid: float
    """The points that the heuristic expects from the trumps."""
    sure: float
    """The points that the trumps win in most deals."""
    reach: float
    """The points that the trumps win when the other cards lie well."""


@cache
def _appraisal(trumps: int) -> Appraisal:
    if not (cards := as_spades(trumps)):
        return Appraisal(0, 0, 0)
    honours = sum(_HONOURS.get(card, 0) for card in cards)
    # A lone trump has to be led to the first trick, where its points are as good as lost.
    guarded = points_of(trumps) if len(cards) > 1 else 0
    return Appraisal(
        expected_points(cards, SUITS[0]),
        0.9 * guarded + 0.5 * honours,
        7.6 + (0.6 if len(cards) > 2 else 0.45) * guarded + honours + len(cards) / 3,
    )


def appraisals(hand: int) -> tuple[Appraisal, Appraisal, Appraisal, Appraisal]:
    """Appraise a hand with each of its suits as trumps, from the lowest bits up."""
    joker = hand & 1
    return (
        _appraisal(hand & TRUMPS),
        _appraisal(hand >> SPAN & TRUMPS | joker),
        _appraisal(hand >> 2 * SPAN & TRUMPS | joker),
        _appraisal(hand >> 3 * SPAN | joker),
    )


def best_suit(hand: int) -> int:
    """Return the number of the suit with which a hand has the longest reach."""
    reaches = [it.reach for it in appraisals(hand)]
    return reaches.index(max(reaches))


def limits(hand: int, options: SnoozerOptions) -> list[int]:
    """Return a hand's highest bid by each standard of an `Appraisal`, in its best suit for each."""
    share = caution(options)
    return [min(int(it * share), ALL_POINTS) for it in map(max, *appraisals(hand))]


def stretches(view: SnoozerView, seat: int, holder: int | None) -> bool:
    """Tell whether a bold seat would bid up to its reach while `holder` has the highest bid."""
    return seat == view.dealer and (holder is None or view.side_of[holder] != view.side_of[seat])
