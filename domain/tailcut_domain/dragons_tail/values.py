"""The pack, what its cards are worth, and what cuts what."""

from tailcut_domain.cards import DECK, JOKER, Card, Cards
from tailcut_domain.dragons_tail.options import DragonsTailOptions

HAND_SIZE = 4
"""A Dragon's least, and a Peasant's most."""

_ACE_LOW = {card: "A23456789TJQK".index(card[0]) + 1 for card in DECK} | {JOKER: 5}
_ACE_HIGH = {card: 14 if value == 1 else value for card, value in _ACE_LOW.items()}


def pack(options: DragonsTailOptions) -> Cards:
    """Every shuffle starts from this order, so it is part of the audit format."""
    return ((*DECK, JOKER, JOKER) if options.jokers else DECK) * options.decks


def value(card: Card, options: DragonsTailOptions) -> int:
    return (_ACE_HIGH if options.ace_high else _ACE_LOW)[card]


def slays(card: Card) -> bool:
    return card[0] in "KA"


def cuts(card: Card, exposed: Card, options: DragonsTailOptions) -> bool:
    return value(card, options) >= value(exposed, options) or (card[0], exposed[0]) == ("A", "K")
