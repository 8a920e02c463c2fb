"""Names, cards and lists as they are said at a table."""

import re
from collections.abc import Iterable, Sequence

from tailcut_domain.cards import HIDDEN, JOKER, RANKS, SUITS, Cards

_LONGEST_NAME = 40

# Spaces, joiners, marks of direction that reorder nothing around them, the tags in flags, and the
# emoji that are newer than this Python's tables.
_is_part_of_writing = re.compile(
    "[\u00a0\u0600-\u0605\u061c\u06dd\u180e\u2000-\u200f\u202f\u2060\u3000"
    "\U0001f000-\U0001faff\U000e0020-\U000e007f]"
).fullmatch


def printable(text: str) -> str:
    """The text with every control character spelt out, so that none reaches a terminal."""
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


def shown(cards: Cards) -> str:
    """The cards, or only how many if the viewer cannot see them."""
    if not cards or HIDDEN in cards:
        return "a card" if len(cards) == 1 else counted(len(cards), "card")
    return " ".join(cards)


def hands_held(hands: Sequence[Cards], seats: Sequence[str]) -> list[str]:
    """A line for each hand that the viewer sees, sorted as a player would hold it."""
    return [
        f"{name} holds {shown(tuple(sorted(hand, key=_place_in_hand)))}."
        for name, hand in zip(seats, hands, strict=True)
        if HIDDEN not in hand
    ]


def _place_in_hand(card: str) -> tuple[int, int]:
    return (-1, 0) if card == JOKER else (SUITS.index(card[1]), RANKS.index(card[0]))
