"""Sets of cards as ints, for the search's inner loops.

Each suit has 14 bits: one for the joker, and then from the 2 up to the Ace. The suit in the lowest
bits counts as trumps and holds the joker. `bits` puts spades there, and `with_trumps` any suit.
"""

from collections.abc import Iterable
from functools import cache

from tailcut_domain.cards import DECK, JOKER, RANKS, SUITS, Card, Cards
from tailcut_domain.snoozer.tricks import HAND_SIZE, POINTS

SPAN = 14
TRUMPS = (1 << SPAN) - 1
_WIDTH = len(SUITS) * SPAN
_SUITED = (1 << _WIDTH) - 2
_EACH_SIDE_SUIT = 1 << SPAN | 1 << 2 * SPAN | 1 << 3 * SPAN

BIT = {JOKER: 1} | {
    card: 1 << SUITS.index(card[1]) * SPAN + len(RANKS) - RANKS.index(card[0]) for card in DECK
}
SUIT_OF = {1 << place: TRUMPS << place // SPAN * SPAN for place in range(_WIDTH)}
_SPADES = {bit: card for card, bit in BIT.items() if bit <= TRUMPS}
_POINTS = {bit: POINTS[SUITS[0]].get(card, 0) for bit, card in _SPADES.items()}
SCORING = sum(bit for bit, points in _POINTS.items() if points)


def bits(cards: Iterable[Card]) -> int:
    return sum([BIT[card] for card in cards])


def with_trumps(cards: int, suit: int) -> int:
    """Rotate a set of cards so that the suit with this number in `SUITS` is lowest."""
    shift, suited = suit * SPAN, cards & _SUITED
    return (suited >> shift | suited << _WIDTH - shift) & _SUITED | cards & 1


def as_spades(trumps: int) -> Cards:
    """Name a set of trumps as if spades had been called."""
    return tuple(card for bit, card in _SPADES.items() if bit & trumps)


@cache
def by_worth(trumps: int) -> list[int]:
    """Split a set of trumps into single cards, the cheapest to lose first."""
    return sorted((bit for bit in _SPADES if bit & trumps), key=lambda bit: (_POINTS[bit], bit))


@cache
def points_of(trumps: int) -> int:
    return sum(points for bit, points in _POINTS.items() if bit & trumps)


def cheapest(cards: int) -> int:
    """Return the lowest plain card of a set, or the cheapest trump if the set has only trumps."""
    if cards <= TRUMPS:
        return by_worth(cards)[0]
    ranks = (cards >> SPAN | cards >> 2 * SPAN | cards >> 3 * SPAN) & TRUMPS
    lowest = cards & (ranks & -ranks) * _EACH_SIDE_SUIT
    return lowest & -lowest


def highest_plain(cards: int) -> int:
    """Return the highest plain card of a set, or 0 if the set has only trumps."""
    ranks = (cards >> SPAN | cards >> 2 * SPAN | cards >> 3 * SPAN) & TRUMPS
    highest = cards & (1 << ranks.bit_length() >> 1) * _EACH_SIDE_SUIT
    return highest & -highest


def best_six(hand: int) -> int:
    for _ in range(hand.bit_count() - HAND_SIZE):
        hand ^= cheapest(hand)
    return hand
