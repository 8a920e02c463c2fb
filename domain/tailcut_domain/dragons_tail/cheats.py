"""The three ways in which a Dragon lays several cards at once."""

from typing import Literal

from tailcut_domain.cards import JOKER, RANKS, Cards
from tailcut_domain.dragons_tail.options import DragonsTailOptions
from tailcut_domain.dragons_tail.values import VALUES

Cheat = Literal["low_cards", "four_of_a_kind", "joker"]


def cheat_of(cards: Cards, hand: Cards, tail: Cards, options: DragonsTailOptions) -> Cheat | None:
    """Return the first cheat that laying `cards` would be, or None, as for a single card."""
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
    """Return every cheat that the hand holds, each in one order of its cards."""
    plays = _fours(hand)
    if not tail and len(low := _low_cards(hand, options)) > 1 and low not in plays:
        plays.append(low)
    for jokers in range(1, hand.count(JOKER) + 1):
        run = (JOKER,) * jokers
        plays += [(*run, card) for card in dict.fromkeys(hand) if card != JOKER]
        if jokers > 1:
            plays.append(run)
    return plays


def _fours(hand: Cards) -> list[Cards]:
    ranks = "".join(hand).replace(JOKER, "")[::2]
    fours = []
    if len(ranks) - len(set(ranks)) >= 3:  # Most hands have too few repeats to need a search.
        for rank in RANKS:
            if ranks.count(rank) >= 4:
                same = [card for card in hand if card[0] == rank and card != JOKER]
                fours.append(tuple(sorted(same)[:4]))
    return fours


def _low_cards(hand: Cards, options: DragonsTailOptions) -> Cards:
    """Return the hand's cards that are worth less than 5, lowest first."""
    worth = VALUES[options.ace_high]
    low = sorted([card for card in hand if worth[card] < 5])
    return tuple(sorted(low, key=worth.__getitem__))
