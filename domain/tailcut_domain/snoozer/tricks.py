"""Trumps: which cards are, what they beat and what they are worth."""

from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.cards import DECK, JOKER, RANKS, SUITS, Card, Cards, Suit
from tailcut_domain.seats import Seat

PACK = (*DECK, JOKER)
HAND_SIZE = 6
ALL_POINTS = 36

# Per trump suit, its point cards in the order in which they are counted out.
POINTS = {
    suit: {
        **{rank + suit: 1 for rank in "A2JT"},
        **{rank + suit: int(rank) for rank in "359"},
        JOKER: 15,
    }
    for suit in SUITS
}

SUIT = {suit: frozenset(card for card in DECK if card[1] == suit) for suit in SUITS}
TRUMPS = {suit: cards | {JOKER} for suit, cards in SUIT.items()}

_HEIGHT = {card: len(RANKS) - RANKS.index(card[0]) for card in DECK} | {JOKER: 0}
_TRUMP_BONUS = 100


class Trick(Struct, frozen=True, gc=False):
    """A finished trick."""

    leader: Seat
    cards: Annotated[Cards, Meta(description="In the order played, clockwise from the leader.")]
    winner: Seat
    points: int


def suit_of(card: Card, trump: Suit) -> Suit:
    """Return the card's suit. The joker belongs to trumps."""
    return trump if card == JOKER else card[1]


def trumps_in(cards: Cards, trump: Suit) -> list[Card]:
    return [card for card in cards if card in TRUMPS[trump]]


@cache
def strength(card: Card, led: Suit, trump: Suit) -> int:
    """Return a card's power to take the trick, which is 0 unless the card follows or trumps."""
    suit = suit_of(card, trump)
    if suit == trump:
        return _TRUMP_BONUS + _HEIGHT[card]
    return _HEIGHT[card] if suit == led else 0


def winning_place(cards: Cards, trump: Suit) -> int:
    """Return the index, counted from the lead, of the card that is winning the trick so far."""
    led = suit_of(cards[0], trump)
    strengths = [strength(card, led, trump) for card in cards]
    return strengths.index(max(strengths))


def points_in(cards: Cards, trump: Suit) -> int:
    points = POINTS[trump]
    return sum([points.get(card, 0) for card in cards])
