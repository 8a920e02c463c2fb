"""Trying out a bid, a call, a discard or a card to the end of its round."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

from tailcut_domain.cards import SUITS
from tailcut_domain.chance import Dice
from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Trials
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.beliefs import Beliefs
from tailcut_domain.snoozer.bot import Seen
from tailcut_domain.snoozer.cardbits import (
    BIT,
    SCORING,
    SUIT_OF,
    TRUMPS,
    best_six,
    bits,
    points_of,
    with_trumps,
)
from tailcut_domain.snoozer.rollout import play_out
from tailcut_domain.snoozer.scoring import bidder_change, count_out
from tailcut_domain.snoozer.styles import BOLD_SHARE, best_suit, limits, stretches
from tailcut_domain.snoozer.tactics import choose, companies
from tailcut_domain.snoozer.tricks import POINTS, winning_place

Taken = tuple[int, ...]
"""Per side, the point cards taken in a round, as `with_trumps` bits."""

_DEALS = {"bid": 200, "trump": 160, "discard": 20, "play": 80}
"""Per phase, about how many deals the search bot's budget lets it try."""
_DOUBT = 0.8
_COUNTED = [(card, BIT[card]) for card in POINTS[SUITS[0]]]
_POINTS_A_ROUND = 10
_SWING = 9.0
"""The lead in points that, with one round to go, makes a side e times as likely to win."""


def trials(seen: Seen, dice: Dice) -> Trials:
    """Set up a seat's decision so that each legal action can be played to the round's end."""
    decision, beliefs, phase = _Decision(seen, dice), Beliefs(seen, dice), seen.view.phase
    run: Callable[[list[int], Sequence[int]], list[float]]
    if phase == "bid":
        usual, run = decision.usual_bid(), decision.bids
    elif phase == "trump":
        usual, run = best_suit(decision.hand), decision.calls
    elif phase == "discard":
        usual, run = best_six(decision.hand), decision.discards
    else:
        usual, run = decision.usual_card(), decision.plays
    choices = list(map(decision.choice, seen.legal_actions))
    courses = sorted(dict.fromkeys(choices), key=lambda it: it != usual)
    return Trials(
        list(map(courses.index, choices)),
        lambda wanted: run(beliefs.hands(), [courses[it] for it in wanted]),
        _DEALS[phase] * (len(courses) + 2) // 2,
        _DOUBT,
    )


class _Decision:
    """A seat's decision in bits. Given everybody's hands, it values each choice of its phase."""

    def __init__(self, seen: Seen, dice: Dice) -> None:
        self._seen, self._dice = seen, dice
        self._view = view = seen.view
        self._trump = SUITS.index(view.trump or SUITS[0])
        self.hand = self._bits(view.hands[seen.seat])
        self._contract = (view.contract.bidder, view.contract.bid) if view.contract else (0, 0)
        self._standing = max(((it.points, it.seat) for it in view.bids if it.points), default=None)
        self._trick = [self._bits([played.card]) for played in view.trick]
        self._leader = view.trick[0].seat if view.trick else seen.seat
        self._unplayed, self._taken, self._lacking = TRUMPS, [0] * len(view.won), 0
        for trick in view.tricks:
            cards = [self._bits([card]) for card in trick.cards]
            self._unplayed &= ~sum(cards)
            self._taken[view.side_of[trick.winner]] |= sum(cards) & SCORING
            self._note_who_lacks_trumps(trick.leader, cards)
        self._note_who_lacks_trumps(self._leader, self._trick)
        self._chance = cache(partial(_chance_to_win, seen))

    def _bits(self, cards: Sequence[str]) -> int:
        return with_trumps(bits(cards), self._trump)

    def _note_who_lacks_trumps(self, leader: int, trick: list[int]) -> None:
        for seat, card in enumerate(trick, leader):
            led = SUIT_OF[trick[0]]
            if not card & (led | TRUMPS) and (led == TRUMPS or self._seen.options.void_must_trump):
                self._lacking |= 1 << seat % len(self._view.hands)

    def choice(self, action: Action) -> int:
        """Return an action as a card, a suit, the six cards that it leads to, a bid or 0."""
        if isinstance(action, Play):
            return self._bits([action.card])
        if isinstance(action, CallTrump):
            return SUITS.index(action.suit)
        if isinstance(action, Discard):
            return best_six(self.hand ^ self._bits(action.cards))
        return action.points if isinstance(action, PlaceBid) else 0

    def usual_bid(self) -> int:
        """Return the bid of a bold player in this seat, or 0 for a pass."""
        me, (bid, holder) = self._seen.seat, self._standing or (0, None)
        _, sure, reach = limits(self.hand, self._seen.options)
        return self._answer(me, reach if stretches(self._view, me, holder) else sure, bid)

    def usual_card(self) -> int:
        """Return the card that a rollout would play in this seat."""
        view, me, trick = self._view, self._seen.seat, self._trick
        legal = sum(set(map(self.choice, self._seen.legal_actions)))
        table = companies(len(view.hands), len(view.won), self._seen.options.full_deal)
        company, best, ours = table[self._lacking][me][len(trick)], 0, False
        if trick:
            place = winning_place(tuple(it.card for it in view.trick), SUITS[self._trump])
            best, ours = trick[place], view.side_of[view.trick[place].seat] == view.side_of[me]
        return choose(
            legal, self._unplayed & ~sum(trick), best, sum(trick) & SCORING, ours, company
        )

    def bids(self, hands: list[int], bids: Sequence[int]) -> list[float]:
        """Value each bid (0 is a pass). A partner then bids boldly, and others in either style."""
        view, me, seats = self._view, self._seen.seat, len(hands)
        later = []
        for step in range(1, seats - len(view.bids)):
            seat = (me + step) % seats
            timid, sure, reach = limits(hands[seat], self._seen.options)
            is_partner = view.side_of[seat] == view.side_of[me]
            is_bold = is_partner or self._dice.word() < BOLD_SHARE * 2**32
            later.append((seat, sure, reach) if is_bold else (seat, timid, timid))
        rounds: dict[int, Taken] = {}
        chances = []
        for points in bids:
            bid, bidder = self._standing if self._standing and not points else (points, me)
            for seat, limit, reach in later:
                most = reach if stretches(view, seat, bidder) else limit
                if answer := self._answer(seat, most, bid):
                    bid, bidder = answer, seat
            if bidder not in rounds:
                rounds[bidder] = self._round(hands, best_suit(hands[bidder]), bidder)
            chances.append(self._chance(bidder, bid, rounds[bidder]))
        return chances

    def calls(self, hands: list[int], suits: Sequence[int]) -> list[float]:
        rounds = [self._round(hands, suit, self._seen.seat) for suit in suits]
        return [self._chance(*self._contract, taken) for taken in rounds]

    def discards(self, hands: list[int], choices: Sequence[int]) -> list[float]:
        hands, chances = list(map(best_six, hands)), []
        for hands[self._seen.seat] in choices:
            taken = play_out(self._seen.options, hands[:], self._taken[:], self._contract[0])
            chances.append(self._chance(*self._contract, taken))
        return chances

    def plays(self, hands: list[int], cards: Sequence[int]) -> list[float]:
        options, me, chances = self._seen.options, self._seen.seat, []
        for card in cards:
            left, trick = hands[:], [*self._trick, card]
            left[me] ^= card
            taken = play_out(
                options, left, self._taken[:], self._leader, trick, self._unplayed, self._lacking
            )
            chances.append(self._chance(*self._contract, taken))
        return chances

    def _answer(self, seat: int, limit: int, bid: int) -> int:
        """Return what a seat with this limit says to the highest bid so far. 0 is a pass."""
        if seat != self._view.dealer:
            return limit if limit > bid else 0
        return max(bid, 1) if limit >= bid else 0

    def _round(self, hands: list[int], trump: int, bidder: int) -> Taken:
        ready = [with_trumps(hand, trump) for hand in hands]
        if self._seen.options.full_deal:
            ready = list(map(best_six, ready))
        return play_out(self._seen.options, ready, self._taken[:], bidder)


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
