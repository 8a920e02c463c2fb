"""Playing a game out fast, by rules of thumb that look at no hidden card.

Suits play no part, so a card is a number, which is higher the more a Peasant wants the card.
"""

from bisect import insort
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from tailcut_domain.cards import DECK, JOKER, Card
from tailcut_domain.dragons_tail.values import CUTTERS, HAND_SIZE, VALUES

RANK = {card: "23456789TJQAK".index(card[0]) for card in DECK} | {JOKER: 13}
_ACE, _KING, _JOKER = RANK["AS"], RANK["KS"], RANK[JOKER]
_JACK = RANK["JS"]
_LAYING = [
    [order.index(rank) for rank in "23456789TJQAK*"].__getitem__
    for order in ("QJKT98765432A*", "JQT9876K5432A*", "9T8765JQ432KA*")
]
"""Per length of the tail, a sort key for the card that a Dragon prefers to lay. A Dragon saves its
best for when the head is near, and a King or a joker in the tail may return to the stock.
"""
_LOW_STOCK = 12
_WORTHWHILE_CHEAT = 5
_WASTE = 4
"""The gap in value at which a Peasant saves a high card from a cut, unless the hand is full."""
_SLAYER_IN_A_PILE = 4
"""The worth of a King or an Ace in a pile to reshuffle, counted in extra cards."""


def ranks(cards: Iterable[Card]) -> list[int]:
    return [RANK[card] for card in cards]


class Rules(NamedTuple):
    """The cards' values and what cuts what, indexed by a rollout's card numbers."""

    value: list[int]
    cutters: list[frozenset[int]]
    """Per exposed card, the cards that cut it."""


@cache
def rules(ace_high: bool) -> Rules:
    cards = sorted({rank: card for card, rank in RANK.items()}.values(), key=RANK.__getitem__)
    cutters = [frozenset(ranks(CUTTERS[ace_high][card])) for card in cards]
    return Rules([VALUES[ace_high][card] for card in cards], cutters)


class Position:
    """A mutable copy of the cards for one rollout. Hands are sorted; the stock's top is last."""

    __slots__ = ("dice", "hands", "piles", "stock", "tail")

    def __init__(
        self,
        hands: list[list[int]],
        piles: list[list[int]],
        tail: list[int],
        stock: list[int],
        dice: int,
    ) -> None:
        self.hands = [*map(list.copy, hands)]
        self.piles = [*map(list.copy, piles)]
        self.tail = tail[:]
        self.stock = stock[:]
        self.dice = dice
        """The state of a small random generator, copied so that every course has equal luck."""

    def reshuffle(self, seat: int, pile: int) -> None:
        """Put a joker and a pile at random places in the stock, which is already shuffled."""
        self.hands[seat].remove(_JOKER)
        for card in (*self.piles[pile], _JOKER):
            self.dice = self.dice * 48_271 % 2_147_483_647
            self.stock.insert(self.dice % (len(self.stock) + 1), card)
        self.piles[pile] = []


def dragons_win(
    position: Position, rules: Rules, order: list[int], dragons: tuple[int, ...], turns: int
) -> bool:
    """Play `position` out in place for at most `turns` turns; return whether Dragons win.

    `order` lists the seats that still take turns, starting with the next.
    """
    hands, piles, tail, stock = position.hands, position.piles, position.tail, position.stock
    (value, cutters), size = rules, len(order)
    for turn in range(turns):
        seat = order[turn % size]
        hand = hands[seat]
        insort(hand, stock.pop())
        if not stock:
            return True
        if seat in dragons:
            if len(hand) > HAND_SIZE:
                _grow(hand, tail, len(stock), value)
            continue
        if not tail and (_KING in hand or _ACE in hand):
            return False
        if hand[-1] == _JOKER and len(stock) <= size:  # By now the piles are at their largest.
            worth = [
                len(pile) + _SLAYER_IN_A_PILE * (pile.count(_KING) + pile.count(_ACE))
                for pile in piles
            ]
            position.reshuffle(seat, worth.index(max(worth)) if max(worth) else seat)
            continue
        is_full = len(hand) > HAND_SIZE
        for card in hand if tail else ():
            if card in cutters[tail[-1]] and card != _JOKER:
                if is_full or card < _JACK or value[card] - value[tail[-1]] < _WASTE:
                    hand.remove(card)
                    piles[seat] += tail.pop(), card
                    is_full = False
                break
        if is_full:
            insort(hands[dragons[0]], hand.pop(0))
    return True


def _grow(hand: list[int], tail: list[int], stock: int, value: list[int]) -> None:
    laid = [min(hand, key=_LAYING[min(len(tail), 2)])]
    if not tail:
        if len(low := [card for card in hand if value[card] < 5]) >= _WORTHWHILE_CHEAT:
            laid = sorted(low, key=value.__getitem__)
        elif stock <= _LOW_STOCK and laid != [_JOKER]:
            laid = [_JOKER] * hand.count(_JOKER) + laid
    for card in laid:
        hand.remove(card)
    tail += laid
