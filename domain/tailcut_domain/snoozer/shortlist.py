"""The few actions on which the search bot spends its budget. Analysis values them all."""

from collections.abc import Sequence

from tailcut_domain.cards import SUITS
from tailcut_domain.messages import Action
from tailcut_domain.snoozer.actions import PlaceBid, Play
from tailcut_domain.snoozer.bot import Seen
from tailcut_domain.snoozer.cardbits import (
    BIT,
    TRUMPS,
    bits,
    cheapest,
    highest_plain,
    with_trumps,
)
from tailcut_domain.snoozer.styles import limits

_RUNGS = range(1, 37, 3)
"""The jump bids that are tried. They include 10 and 16, which just top the 9 and the joker."""
_BEYOND_REACH = 6


def shortlist(seen: Seen) -> Sequence[Action]:
    """Return the legal actions that are worth trying, which always include the usual one."""
    if seen.view.phase == "bid":
        return _bids(seen)
    return _plays(seen) if seen.view.phase == "play" else seen.legal_actions


def _bids(seen: Seen) -> list[Action]:
    """Keep the pass and the least bid, and before the dealer some jumps that the hand may bear."""
    _, sure, reach = limits(bits(seen.view.hands[seen.seat]), seen.options)
    wanted = [it.points for it in seen.legal_actions if isinstance(it, PlaceBid)][:1]
    if seen.seat != seen.view.dealer:
        wanted += [sure, *(it for it in _RUNGS if it <= reach + _BEYOND_REACH)]
    return [it for it in seen.legal_actions if not isinstance(it, PlaceBid) or it.points in wanted]


def _plays(seen: Seen) -> list[Action]:
    """Keep every trump and the lowest plain card, and the highest if the seat can use a lead."""
    trump = SUITS.index(seen.view.trump or SUITS[0])
    plays = {
        with_trumps(BIT[it.card], trump): it for it in seen.legal_actions if isinstance(it, Play)
    }
    legal = sum(plays)
    wanted = legal & TRUMPS | cheapest(legal)
    if legal & TRUMPS or not seen.view.trick:
        wanted |= highest_plain(legal)
    return [play for card, play in plays.items() if card & wanted]
