import re
from itertools import product

import msgspec
import pytest

from tailcut_domain.cards import DECK, Card, TypedCard, TypedSuit, read_card, read_suit

LETTERS = [*"AKQJT9876543210SHDCakqjtshdc♠♥♦♣♡?x \n\ufe0f\u017f\u212a", "10", ""]
TEXTS = {
    *map("".join, product(LETTERS, repeat=2)),
    *map("".join, product(["A", "t", "10", "J", "1"], LETTERS, LETTERS)),
    *map("".join, product(*zip("joker", "JOKER", strict=True))),
    *["jo\u212aer", "jokers", "joke"],
}


def accepted_by_schema(kind):
    return set(filter(re.compile(msgspec.json.schema(kind)["pattern"]).fullmatch, TEXTS))


def reads(read, text):
    try:
        return bool(read(text))
    except ValueError:
        return False


@pytest.mark.parametrize(("kind", "read"), [(TypedCard, read_card), (TypedSuit, read_suit)])
def test_the_schema_accepts_exactly_what_is_read(kind, read):
    assert accepted_by_schema(kind) == {text for text in TEXTS if reads(read, text)}


def test_responses_have_one_spelling():
    assert accepted_by_schema(Card) == {*DECK, "JK", "??"}
    assert set(map(read_card, accepted_by_schema(TypedCard))) == {*DECK, "JK"}


def test_spellings():
    assert {read_card(text) for text in ("TH", "th", "10H", "10♥", "t♥\ufe0f")} == {"TH"}
    assert {read_card(text) for text in ("jk", "Joker")} == {"JK"}
    assert [read_suit(text) for text in "♠♥♦♣shdc"] == [*"SHDC"] * 2
