"""The pack, what its cards are worth, and what cuts what."""

from tailcut_domain.cards import DECK, JOKER, Card, Cards
from tailcut_domain.dragons_tail.options import DragonsTailOptions

HAND_SIZE = 4
"""The fewest cards that a Dragon needs to keep, and the most that a Peasant may keep."""

_ACE_LOW = {card: "A23456789TJQK".index(card[0]) + 1 for card in DECK} | {JOKER: 5}
_ACE_HIGH = {card: 14 if value == 1 else value for card, value in _ACE_LOW.items()}


def _cutters(exposed: Card, values: dict[Card, int]) -> frozenset[Card]:
    return frozenset(
        card
        for card in values
        if values[card] >= values[exposed] or (card[0], exposed[0]) == ("A", "K")
    )


VALUES = {False: _ACE_LOW, True: _ACE_HIGH}
"""Every card's value, keyed by the option `ace_high` and then by the card."""

CUTTERS = {
    ace_high: {exposed: _cutters(exposed, values) for exposed in values}
    for ace_high, values in VALUES.items()
}
"""The cards that cut an exposed card, keyed by the option `ace_high` and then by that card."""

SLAYERS = frozenset(card for card in DECK if card[0] in "KA")


def pack(options: DragonsTailOptions) -> Cards:
    """Return the pack in the order that shuffles start from, which the audit format fixes."""
    return ((*DECK, JOKER, JOKER) if options.jokers else DECK) * options.decks


def value(card: Card, options: DragonsTailOptions) -> int:
    return VALUES[options.ace_high][card]
