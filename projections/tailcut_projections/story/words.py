"""Names, cards and lists as they are said at a table."""

import re
from collections.abc import Iterable, Iterator
from typing import cast

from tailcut_domain.cards import HIDDEN, JOKER, RANKS, SUITS, Card
from tailcut_domain.messages import Dealt, Move
from tailcut_projections.moments import Moment
from tailcut_projections.story.lines import Sentence

MARK = "\x1f"
"""The character around a person, a seat or cards in a sentence. It never encloses user text."""

_LONGEST_NAME = 40

# Spaces, joiners, marks of direction that reorder nothing around them, the tags in flags, and the
# emoji that are newer than this Python's tables.
_is_part_of_writing = re.compile(
    "[\u00a0\u0600-\u0605\u061c\u06dd\u180e\u2000-\u200f\u202f\u2060\u3000"
    "\U0001f000-\U0001faff\U000e0020-\U000e007f]"
).fullmatch


def printable(text: str) -> str:
    """Return the text with every control character spelt out, so that none reaches a terminal."""
    return "".join(
        char if char.isprintable() or _is_part_of_writing(char) else ascii(char)[1:-1]
        for char in text
    )


def safe_name(name: str) -> str:
    return printable(name[:_LONGEST_NAME])


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _mark(kind: str, value: object) -> str:
    return f"{MARK}{kind} {value}{MARK}"


def who(seat: int) -> str:
    return _mark("occupant", seat)


def person(player: str) -> str:
    """Mark a player by id, for a sentence about somebody who may have no seat."""
    return _mark("player", player)


def place(seat: int) -> str:
    return _mark("seat", seat)


def seat_alone(seat: int) -> str:
    """Mark a seat as the maker of a move that a fork has inherited, whoever sits there now."""
    return _mark("bare_seat", seat)


def mover(moment: Moment) -> str:
    seat = cast(Move, moment.event).seat
    return f"A bot for {who(seat)}" if moment.by_bot else who(seat)


def shown(*cards: Card) -> str:
    """Mark the cards for a sentence, or give only their number if the viewer cannot see them."""
    if not cards or HIDDEN in cards:
        return "a card" if len(cards) == 1 else counted(len(cards), "card")
    return _mark("cards", " ".join(cards))


def the_deal(deal: Dealt) -> Iterator[Sentence]:
    """Tell the deal, and recap each hand that the viewer sees, sorted as a player holds it."""
    yield Sentence("The cards are dealt.", detail="step")
    for seat, hand in enumerate(deal.hands):
        if HIDDEN not in hand:
            held = shown(*sorted(hand, key=_place_in_hand))
            yield Sentence(f"{who(seat)} holds {held}.", detail="recap")


def _place_in_hand(card: str) -> tuple[int, int]:
    return (-1, 0) if card == JOKER else (SUITS.index(card[1]), RANKS.index(card[0]))
