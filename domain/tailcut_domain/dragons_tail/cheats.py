"""The three ways in which a Dragon lays several cards at once."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from tailcut_domain.cards import JOKER, Card, Cards
from tailcut_domain.dragons_tail.options import DragonsTailOptions
from tailcut_domain.dragons_tail.values import value

Cheat = Literal["low_cards", "four_of_a_kind", "joker"]


def cheat_of(cards: Cards, hand: Cards, tail: Cards, options: DragonsTailOptions) -> Cheat | None:
    """The first cheat that fits these cards from the hand. A single card is none."""
    if len(cards) < 2:
        return None
    if not tail and sorted(cards) == sorted(_low_cards(hand, options)):
        return "low_cards"
    if len(cards) == 4 and JOKER not in cards and len({card[0] for card in cards}) == 1:
        return "four_of_a_kind"
    if set(cards[:-1]) == {JOKER}:
        return "joker"
    return None


def cheats_in(hand: Cards, tail: Cards, options: DragonsTailOptions) -> list[Cards]:
    """Every cheat that the hand holds, in one spelling each."""
    plays = dict.fromkeys(_candidates(hand, options))
    return [cards for cards in plays if cheat_of(cards, hand, tail, options)]


def _candidates(hand: Cards, options: DragonsTailOptions) -> Iterator[Cards]:
    yield _low_cards(hand, options)
    by_rank: dict[str, list[Card]] = defaultdict(list)
    for card in sorted(hand):
        if card != JOKER:
            by_rank[card[0]].append(card)
    yield from (tuple(cards[:4]) for cards in by_rank.values() if len(cards) >= 4)
    for jokers in range(1, hand.count(JOKER) + 1):
        yield (JOKER,) * jokers
        yield from ((JOKER,) * jokers + (card,) for card in hand if card != JOKER)


def _low_cards(hand: Cards, options: DragonsTailOptions) -> Cards:
    low = [card for card in hand if value(card, options) < 5]
    return tuple(sorted(low, key=lambda card: (value(card, options), card)))
