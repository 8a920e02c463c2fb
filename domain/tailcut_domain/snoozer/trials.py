"""Trying out a bid, a call, a discard or a card to the end of its round."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import TypeVar

from tailcut_domain.cards import SUITS
from tailcut_domain.chance import Dice
from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Trials
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.beliefs import Beliefs
from tailcut_domain.snoozer.bot import Seen, caution, heuristic
from tailcut_domain.snoozer.rollout import (
    BIT,
    SCORING,
    TRUMPS,
    best_six,
    bits,
    play_out,
    points_of,
    promises,
    with_trumps,
)
from tailcut_domain.snoozer.scoring import bidder_change, count_out
from tailcut_domain.snoozer.tricks import ALL_POINTS, POINTS

Course = TypeVar("Course", bound=Hashable)
Taken = tuple[int, ...]
"""Per side, the point cards taken in a round, as `with_trumps` bits."""

_BUDGETS = {"bid": 1_500, "trump": 240, "discard": 100, "play": 480}
_COUNTED = [(card, with_trumps(BIT[card], 0)) for card in POINTS[SUITS[0]]]
_POINTS_A_ROUND = 10
_SWING = 9.0
"""The lead in points that, with one round to go, makes a side e times as likely to win."""


def trials(seen: Seen, dice: Dice) -> Trials:
    """Set up a seat's decision so that each legal action can be played to the round's end."""
    decision = _Decision(seen)
    usual, beliefs = heuristic(seen, dice), Beliefs(seen, dice)

    def set_up(course_of: Callable[[Action], Course], run: _Run[Course]) -> Trials:
        courses = list(dict.fromkeys(map(course_of, (usual, *seen.legal_actions))))
        return Trials(
            [courses.index(course_of(action)) for action in seen.legal_actions],
            lambda wanted: run(beliefs.hands(), [courses[it] for it in wanted]),
            _BUDGETS[seen.view.phase],
            doubt=0.5,
        )

    if seen.view.phase == "bid":
        return set_up(lambda it: it.points if isinstance(it, PlaceBid) else 0, decision.bids)
    if seen.view.phase == "trump":
        return set_up(decision.suit, decision.calls)
    if seen.view.phase == "discard":
        return set_up(decision.kept, decision.discards)
    return set_up(decision.card, decision.plays)


_Run = Callable[[list[int], Sequence[Course]], list[float]]


class _Decision:
    def __init__(self, seen: Seen) -> None:
        self._seen = seen
        self._view = view = seen.view
        self._trump = SUITS.index(view.trump or SUITS[0])
        self._contract = (view.contract.bidder, view.contract.bid) if view.contract else (0, 0)
        self._trick = [with_trumps(BIT[played.card], self._trump) for played in view.trick]
        gone = bits(card for trick in view.tricks for card in trick.cards)
        self._unplayed = TRUMPS & ~with_trumps(gone, self._trump)
        self._taken = [0] * len(view.won)
        for trick in view.tricks:
            cards = with_trumps(bits(trick.cards), self._trump)
            self._taken[view.side_of[trick.winner]] |= cards & SCORING
        self._chance = cache(partial(_chance_to_win, seen))

    def suit(self, action: Action) -> int:
        assert isinstance(action, CallTrump)
        return SUITS.index(action.suit)

    def kept(self, action: Action) -> int:
        """Return the six cards that a discard leads to, which stand for the discard."""
        assert isinstance(action, Discard)
        hand = bits(self._view.hands[self._seen.seat]) ^ bits(action.cards)
        return best_six(with_trumps(hand, self._trump))

    def card(self, action: Action) -> int:
        assert isinstance(action, Play)
        return with_trumps(BIT[action.card], self._trump)

    def bids(self, hands: list[int], bids: Sequence[int]) -> list[float]:
        """Value each bid (0 is a pass), assuming that later seats bid what their hands promise."""
        view, me, seats = self._view, self._seen.seat, len(hands)
        by_suit = list(map(promises, hands))
        limits = [min(int(max(it) * caution(self._seen.options)), ALL_POINTS) for it in by_suit]
        later = [(me + step) % seats for step in range(1, seats - len(view.bids))]
        standing = [(it.seat, it.points) for it in view.bids if it.points] or [(me, 0)]

        @cache
        def taken_under(bidder: int) -> Taken:
            return self._round(
                self._ready(hands, by_suit[bidder].index(max(by_suit[bidder]))), bidder
            )

        chances = []
        for points in bids:
            bidder, bid = (me, points) if points else standing[-1]
            for seat in later:
                if seat != view.dealer and limits[seat] > bid:
                    bidder, bid = seat, limits[seat]
                elif seat == view.dealer and (limits[seat] >= bid or not bid):
                    bidder, bid = seat, max(bid, 1)
            chances.append(self._chance(bidder, bid, taken_under(bidder)))
        return chances

    def calls(self, hands: list[int], suits: Sequence[int]) -> list[float]:
        rounds = [self._round(self._ready(hands, suit), self._seen.seat) for suit in suits]
        return [self._chance(*self._contract, taken) for taken in rounds]

    def discards(self, hands: list[int], choices: Sequence[int]) -> list[float]:
        hands, chances = self._ready(hands, self._trump), []
        for hands[self._seen.seat] in choices:
            chances.append(self._chance(*self._contract, self._round(hands[:], self._contract[0])))
        return chances

    def plays(self, hands: list[int], cards: Sequence[int]) -> list[float]:
        view, me, chances = self._view, self._seen.seat, []
        hands = [with_trumps(hand, self._trump) for hand in hands]
        leader = view.trick[0].seat if view.trick else me
        for card in cards:
            left, trick = hands[:], [*self._trick, card]
            left[me] ^= card
            taken = play_out(
                self._seen.options, left, self._taken[:], leader, trick, self._unplayed, False
            )
            chances.append(self._chance(*self._contract, tuple(taken)))
        return chances

    def _ready(self, hands: list[int], trump: int) -> list[int]:
        return [best_six(with_trumps(hand, trump)) for hand in hands]

    def _round(self, hands: list[int], bidder: int) -> Taken:
        return tuple(play_out(self._seen.options, hands, self._taken[:], bidder, (), TRUMPS, True))


def _chance_to_win(seen: Seen, bidder: int, bid: int, taken: Taken) -> float:
    """Estimate the seat's chance to win after this round, with later rounds a random walk."""
    view, options, won = seen.view, seen.options, list(map(points_of, taken))
    totals = [total + points for total, points in zip(view.totals, won, strict=True)]
    side, ours = view.side_of[bidder], view.side_of[seen.seat]
    totals[side] += bidder_change(won[side], bid, options) - won[side]
    if sum(total >= options.target for total in totals) > 1:
        taker = {card: it for it, its in enumerate(taken) for card, bit in _COUNTED if bit & its}
        failed = side if won[side] < bid else None
        return float(ours == count_out(view.totals, taker, SUITS[0], failed, options.target))
    best = max(totals)
    if best >= options.target or view.round >= options.max_rounds:
        return float(totals[ours] == best)
    rounds = min(1 + (options.target - best) / _POINTS_A_ROUND, options.max_rounds - view.round)
    odds = [math.exp((total - best) / (_SWING * math.sqrt(rounds))) for total in totals]
    return odds[ours] / sum(odds)
