"""Likely deals: those that the play allows, weighted by how they explain what others did."""

import math

from tailcut_domain.cards import SUITS
from tailcut_domain.chance import Dice
from tailcut_domain.snoozer.bot import Seen, caution
from tailcut_domain.snoozer.hints import unlikely_trumps
from tailcut_domain.snoozer.rollout import BIT, TRUMPS, bits, promises, with_trumps
from tailcut_domain.snoozer.sample import Knowledge

_WARM_UP = 12
"""The number of exchanges per unseen card that are tried before the first deal is taken."""
_EXCHANGES_PER_DEAL = 16
_BID_SPREAD = 1.2
_ANYTHING = 0.003
"""The least likelihood of any bid or pass, since people bid in all sorts of ways."""
_OTHER_TRUMP = 0.1
_DISCARDED_TRUMP = 0.01
_AGAINST_A_HINT = 0.04
_ODDS = [math.exp(-miss / _BID_SPREAD) + _ANYTHING for miss in range(64)]


class Beliefs:
    """A source of likely deals: a Metropolis walk whose steps exchange two unseen cards."""

    def __init__(self, seen: Seen, dice: Dice) -> None:
        view, known = seen.view, Knowledge(seen.options, seen.events)
        allowed, cards = known.dealt(dice)
        self._dice = dice
        self._caution = caution(seen.options)
        self._trump = SUITS.index(view.trump) if view.trump else None
        self._bidder = view.contract.bidder if view.contract else None
        self._allowed = list(map({it: bits(it) for it in set(allowed)}.__getitem__, allowed))
        self._cards = [BIT[card] for card in cards]
        # A seat's hand is the pile of its own number, its discards follow, and last is the stock.
        seats = self._seats = len(view.hands)
        self._places = [seat + seats * (not is_held) for seat, is_held in known.places()]
        self._movable = len(self._places)
        self._places += [2 * seats] * (len(cards) - len(self._places))
        self._piles = [0] * (2 * seats + 1)
        self._piles[seen.seat] = bits(view.hands[seen.seat])
        for place, card in zip(self._places, self._cards, strict=True):
            self._piles[place] |= card
        self._played = list(map(bits, known.played))
        self._unlikely = unlikely_trumps(view)
        self._limits, standing = [(-64, 64)] * seats, 0
        for spoken in view.bids:
            is_dealer = spoken.seat == view.dealer
            if spoken.points is None:
                self._limits[spoken.seat] = -64, standing - is_dealer
            else:  # The dealer bids no more than it takes, and may have had to.
                self._limits[spoken.seat] = spoken.points, 64 if is_dealer else spoken.points
                standing = spoken.points
        self._weights = [self._weight(seat) for seat in range(seats)]
        self._walk(_WARM_UP * len(cards))

    def hands(self) -> list[int]:
        """Walk on to the next deal, and return each seat's hand as a set of bits."""
        self._walk(_EXCHANGES_PER_DEAL)
        return self._piles[: self._seats]

    def _weight(self, seat: int) -> float:
        kept, discards = self._piles[seat] | self._played[seat], self._piles[seat + self._seats]
        by_suit = promises(kept | discards)
        limit, (least, most) = int(max(by_suit) * self._caution), self._limits[seat]
        weight = _ODDS[least - limit if limit < least else limit - most if limit > most else 0]
        if (trump := self._trump) is None:
            return weight
        if seat == self._bidder and by_suit[trump] < max(by_suit):
            weight *= _OTHER_TRUMP
        if unlikely := self._unlikely[seat] & with_trumps(self._piles[seat], trump):
            weight *= _AGAINST_A_HINT ** unlikely.bit_count()
        if discards and with_trumps(kept, trump) > TRUMPS:
            weight *= _DISCARDED_TRUMP ** (with_trumps(discards, trump) & TRUMPS).bit_count()
        return weight

    def _walk(self, steps: int) -> None:
        cards, places, piles, allowed = self._cards, self._places, self._piles, self._allowed
        weights, seats, stock = self._weights, self._seats, 2 * self._seats
        for _ in range(steps if self._movable else 0):
            word = self._dice.word()
            one, other = (word & 1023) % self._movable, (word >> 10 & 1023) % len(cards)
            here, there = places[one], places[other]
            if here == there or not (cards[one] & allowed[other] and cards[other] & allowed[one]):
                continue
            both = cards[one] | cards[other]
            piles[here] ^= both
            piles[there] ^= both
            first, second = here % seats, there % seats
            second = first if there == stock else second
            weight = self._weight(first)
            its = weight if second == first else self._weight(second)
            odds = weight / weights[first] * (1 if second == first else its / weights[second])
            if odds * 4096 > word >> 20:
                cards[one], cards[other] = cards[other], cards[one]
                weights[first], weights[second] = weight, its
            else:
                piles[here] ^= both
                piles[there] ^= both
