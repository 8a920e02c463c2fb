"""Seats, who may see a seat's cards, and values kept per seat."""

import re
from typing import Annotated, Literal, TypeVar

from msgspec import Meta

from tailcut_domain.cards import HIDDEN, Card, Cards
from tailcut_domain.refusal import illegal

T = TypeVar("T")

Seat = Annotated[int, Meta(description="A seat, counted clockwise from 0.", examples=[0])]
Viewer = int | Literal["spectator", "all"]
VIEWER_PATTERN = "^([0-9]{1,2}|spectator|all)$"
Hands = tuple[Cards, ...]


def read_viewer(text: str) -> Viewer:
    """Parse a seat's number, `spectator` or `all`, or raise ValueError."""
    if text in ("spectator", "all"):
        return "all" if text == "all" else "spectator"
    if not re.fullmatch(VIEWER_PATTERN, text):
        raise ValueError("give a seat's number, spectator or all.")
    return int(text)


def sees(viewer: Viewer, seat: int) -> bool:
    """Tell whether the viewer may see what is private to the seat."""
    return viewer == seat or viewer == "all"


def as_seen_by(viewer: Viewer, hands: Hands) -> Hands:
    """Return the seats' piles, with those that the viewer may not see turned face down."""
    if viewer == "all":
        return hands
    seen = [(HIDDEN,) * len(hand) for hand in hands]
    if viewer != "spectator":
        seen[viewer] = hands[viewer]
    return tuple(seen)


def put(values: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    changed = list(values)
    changed[index] = value
    return tuple(changed)


def take(hands: Hands, seat: int, *cards: Card) -> Hands:
    changed, hand = list(hands), list(hands[seat])
    for card in cards:
        hand.remove(card)
    changed[seat] = tuple(hand)
    return tuple(changed)


def add(hands: Hands, seat: int, *cards: Card) -> Hands:
    changed = list(hands)
    changed[seat] += cards
    return tuple(changed)


def require_held(hand: Cards, *cards: Card) -> None:
    for card in cards:
        if cards.count(card) > hand.count(card):
            held = f"only {hand.count(card)} of" if card in hand else "no"
            raise illegal("card_not_in_hand", f"You hold {held} {card}. Use cards from your hand.")
