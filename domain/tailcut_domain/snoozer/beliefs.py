"""Likely deals: those that the play allows, weighted by how they explain what others did."""

import math
from functools import cache
from itertools import cycle, islice

from tailcut_domain.cards import SUITS
from tailcut_domain.chance import Dice
from tailcut_domain.snoozer.bot import Seen, caution
from tailcut_domain.snoozer.cardbits import BIT, SPAN, TRUMPS, bits, with_trumps
from tailcut_domain.snoozer.hints import unlikely_trumps
from tailcut_domain.snoozer.sample import Knowledge
from tailcut_domain.snoozer.styles import BOLD_SHARE, appraisals, stretches

_WARM_UP = 3
"""The number of exchanges per unseen card that are tried before the first deal is taken."""
_EXCHANGES_PER_DEAL = 18
_TURNS = 12
"""The number of turns in the walk's cycle. The joker is offered for exchange in every one."""
_OFFERS = {BIT[rank + SUITS[0]]: 6 if rank in "A9" else 3 for rank in "A9K53"}
"""The turns in which a rank is offered before the call. Afterwards trumps get twice as many."""
_OVERBID_SPREAD, _UNDERBID_SPREAD = 1.5, 2.5
"""The points by which a bid must miss a hand's limit to be e times less likely."""
_ANYTHING = 0.002
"""The least likelihood of any bid or pass, since people bid in all sorts of ways."""
_NO_LIMIT = 64
_OTHER_TRUMP = 0.15
_DISCARDED_TRUMP = 0.01
_AGAINST_A_HINT = 0.04


class Beliefs:
    """A source of likely deals: a Metropolis walk whose steps exchange two unseen cards.

    The cards that decide a round are offered for exchange most often, so that successive deals
    differ where it matters. Once trumps are called, all cards are `with_trumps` bits.
    """

    def __init__(self, seen: Seen, dice: Dice) -> None:
        view, known = seen.view, Knowledge(seen.options, seen.events)
        allowed, cards = known.dealt(dice)
        trump = SUITS.index(view.trump or SUITS[0])
        self._dice = dice
        self._caution = caution(seen.options)
        self._caller = view.contract.bidder if view.contract and view.trump else None
        as_bits = {it: with_trumps(bits(it), trump) for it in set(allowed)}
        self._allowed = [as_bits[it] for it in allowed]
        self._cards = [with_trumps(BIT[card], trump) for card in cards]
        # A seat's hand is the pile of its own number, its discards follow, and last is the stock.
        seats = self._seats = len(view.hands)
        self._places = [seat + seats * (not is_held) for seat, is_held in known.places()]
        self._places += [2 * seats] * (len(cards) - len(self._places))
        self._piles = [0] * (2 * seats + 1)
        self._piles[seen.seat] = with_trumps(bits(view.hands[seen.seat]), trump)
        for place, card in zip(self._places, self._cards, strict=True):
            self._piles[place] |= card
        self._played = [with_trumps(bits(its), trump) for its in known.played]
        self._unlikely = unlikely_trumps(view)
        self._bids: dict[int, tuple[list[float], bool]] = {}
        holder, standing = None, 0
        for spoken in view.bids:
            is_dealer = spoken.seat == view.dealer
            if spoken.points is None:
                odds = _odds(0, standing - is_dealer)
            elif is_dealer:  # The dealer bids no more than it takes, and may have had to.
                odds = _odds(standing and spoken.points, _NO_LIMIT)
            else:
                odds = _odds(spoken.points, spoken.points)
            self._bids[spoken.seat] = odds, stretches(view, spoken.seat, holder)
            if spoken.points:
                holder, standing = spoken.seat, spoken.points
        self._weights = [self._weight(seat) for seat in range(seats)]
        gaps = [_TURNS // _offers(card, bool(view.trump)) for card in self._cards]
        self._offered = cycle(
            [at for turn in range(_TURNS) for at, gap in enumerate(gaps) if not (turn + at) % gap]
        )
        self._walk(_WARM_UP * len(cards))

    def hands(self) -> list[int]:
        """Walk on to the next deal, and return each seat's hand as a set of bits."""
        self._walk(_EXCHANGES_PER_DEAL)
        return self._piles[: self._seats]

    def _weight(self, seat: int) -> float:
        """Return the likelihood of what a seat has done, given the cards that it now has."""
        if seat not in self._bids:
            return 1
        held, discards = self._piles[seat], self._piles[seat + self._seats]
        kept, (odds, is_stretching) = held | self._played[seat], self._bids[seat]
        by_suit = appraisals(kept | discards)
        timid, sure, reach = map(max, *by_suit)
        weight = (1 - BOLD_SHARE) * odds[int(timid * self._caution)]
        weight += BOLD_SHARE * odds[int((reach if is_stretching else sure) * self._caution)]
        if seat == self._caller and by_suit[0].timid < timid and by_suit[0].reach < reach:
            weight *= _OTHER_TRUMP
        if unlikely := self._unlikely[seat] & held:
            weight *= _AGAINST_A_HINT ** unlikely.bit_count()
        if discards and kept > TRUMPS:
            weight *= _DISCARDED_TRUMP ** (discards & TRUMPS).bit_count()
        return weight

    def _walk(self, steps: int) -> None:
        cards, places, piles, allowed = self._cards, self._places, self._piles, self._allowed
        weights, seats, stock = self._weights, self._seats, 2 * self._seats
        draw, unseen = self._dice.word, len(cards)
        for one in islice(self._offered, steps):
            word = draw()
            other = (word & 0xFFFF) % unseen
            here, there = places[one], places[other]
            if here == there or not (cards[one] & allowed[other] and cards[other] & allowed[one]):
                continue
            both = cards[one] | cards[other]
            piles[here] ^= both
            piles[there] ^= both
            first = (there if here == stock else here) % seats
            second = first if there == stock else there % seats
            weight = self._weight(first)
            its = weight if second == first else self._weight(second)
            odds = weight / weights[first] * (1 if second == first else its / weights[second])
            if odds * 0x10000 > word >> 16:
                places[one], places[other] = there, here
                allowed[one], allowed[other] = allowed[other], allowed[one]
                weights[first], weights[second] = weight, its
            else:
                piles[here] ^= both
                piles[there] ^= both


@cache
def _odds(least: int, most: int) -> list[float]:
    """Return, per limit of a hand, the likelihood of acting as if it were in this range."""
    misses = [
        max((least - limit) / _OVERBID_SPREAD, (limit - most) / _UNDERBID_SPREAD, 0)
        for limit in range(_NO_LIMIT)
    ]
    return [math.exp(-miss) + _ANYTHING for miss in misses]


def _offers(card: int, is_called: bool) -> int:
    """Return the number of turns of each cycle in which the walk offers a card for exchange."""
    if card == 1:
        return _TURNS
    if is_called:
        return 2 * _OFFERS.get(card, 3) if card <= TRUMPS else 1
    return _OFFERS.get(1 << (card.bit_length() - 1) % SPAN, 1)
