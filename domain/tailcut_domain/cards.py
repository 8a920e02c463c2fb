"""Cards as two-letter strings, and the spellings that a client may use for them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from msgspec import Meta

RANKS = "AKQJT98765432"
SUITS = "SHDC"
SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
JOKER = "JK"
HIDDEN = "??"

# Every shuffle starts from this order, so it is part of the audit format.
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)

Card = Annotated[
    str,
    Meta(
        description="Rank then suit, `JK` for a joker, or `??` if it is hidden from the viewer.",
        examples=["TH"],
        extra_json_schema={"pattern": r"^([AKQJT2-9][SHDC]|JK|\?\?)$"},
    ),
]
Cards = tuple[Card, ...]
Suit = Annotated[
    str,
    Meta(
        description="Spades, hearts, diamonds or clubs.",
        examples=["H"],
        extra_json_schema={"pattern": "^[SHDC]$"},
    ),
]

_EMOJI_STYLE = "\ufe0f"  # Phone keyboards put this after a suit's symbol.
_SUIT_PATTERN = f"([SHDCshdc]|[♠♥♦♣]{_EMOJI_STYLE}?)"
_SUIT_SPELLINGS = {
    spelling: suit
    for suit, symbol in zip(SUITS, "♠♥♦♣", strict=True)
    for spelling in (suit, suit.lower(), symbol, symbol + _EMOJI_STYLE)
}
_CARD_SPELLINGS = {
    written + spelling: rank + suit
    for rank in RANKS
    for written in (rank, rank.lower(), rank.replace("T", "10"))
    for spelling, suit in _SUIT_SPELLINGS.items()
}

TypedCard = Annotated[
    str,
    Meta(
        description="A card in any letter case: `TH`, `10h`, `10♥`, `JK` or `joker`.",
        examples=["TH"],
        extra_json_schema={
            "pattern": f"^(([AKQJTakqjt2-9]|10){_SUIT_PATTERN}|[Jj][Kk]|[Jj][Oo][Kk][Ee][Rr])$"
        },
    ),
]
TypedSuit = Annotated[
    str,
    Meta(
        description="A suit in any letter case, or its symbol: `H`, `h` or `♥`.",
        examples=["H"],
        extra_json_schema={"pattern": f"^{_SUIT_PATTERN}$"},
    ),
]


def read_card(text: str) -> Card:
    """Return a card's canonical spelling, such as `TH` for `10h`, or raise ValueError."""
    if text in _CARD_SPELLINGS:
        return _CARD_SPELLINGS[text]
    if text.isascii() and text.upper() in (JOKER, "JOKER"):
        return JOKER
    raise ValueError(f"{text[:20]!r} is not a card; write rank then suit, as in TH, or JK")


def read_suit(text: str) -> Suit:
    """Return a suit's canonical letter, such as `H` for `♥`, or raise ValueError."""
    if text in _SUIT_SPELLINGS:
        return _SUIT_SPELLINGS[text]
    raise ValueError(f"{text[:20]!r} is not a suit; write S, H, D or C")


def rank_of(card: Card) -> str:
    return card if card == JOKER else card[0]


def read_rank(text: str) -> str:
    """Return a typed rank as `rank_of` spells ranks, or raise ValueError."""
    for card in (text, f"{text}S"):
        with suppress(ValueError):
            if (rank := rank_of(read_card(card))) == JOKER or card != text:
                return rank
    raise ValueError(f"{text[:20]!r} is not a rank; write A, K, Q, J, T, 9 to 2, or JK")


def face_down(cards: Cards) -> Cards:
    return (HIDDEN,) * len(cards)


def without(cards: Cards, removed: Iterable[Card]) -> Cards:
    """Return `cards` less one copy of each removed card. Raise ValueError if one is missing."""
    kept = list(cards)
    for card in removed:
        kept.remove(card)
    return tuple(kept)
