"""All chance, derived from a game's committed seed. docs/audit.md specifies the algorithm."""

import hashlib
import hmac
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")

SEED_BYTES = 32
_WORDS = 1 << 32
_unpack_words = struct.Struct(">8I").unpack


def commitment(seed: bytes) -> str:
    return hashlib.sha256(seed).hexdigest()


def practice_seed(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


class Dice:
    """A sequence of unbiased random draws, which `Chance.dice` derives from a label."""

    __slots__ = ("_words",)

    def __init__(self, words: Iterator[int]) -> None:
        self._words = words

    def below(self, bound: int) -> int:
        """Return a random whole number from 0 to `bound` - 1."""
        return self._reduce(next(self._words), bound)

    def word(self) -> int:
        """Return 32 random bits, for a caller that needs speed and can bear a slight bias."""
        return next(self._words)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.below(len(choices))]

    def draw(self, items: Sequence[T], how_many: int) -> tuple[T, ...]:
        """Return the first `how_many` items of a Fisher-Yates shuffle that runs front first."""
        pile = list(items)
        size = len(pile)
        never_skipped = _WORDS - size
        for place, word in zip(range(how_many), self._words, strict=False):
            bound = size - place
            other = place + (word % bound if word < never_skipped else self._reduce(word, bound))
            pile[place], pile[other] = pile[other], pile[place]
        return tuple(pile[:how_many])

    def shuffle(self, items: Sequence[T]) -> tuple[T, ...]:
        return self.draw(items, len(items))

    def _reduce(self, word: int, bound: int) -> int:
        # Words past the last whole multiple of `bound` would favour the low results.
        while word >= _WORDS - _WORDS % bound:
            word = next(self._words)
        return word % bound


class Chance(Struct, frozen=True, gc=False):
    """The source of a game's dice: its seed, and its seats' entropy in seat order."""

    seed: bytes
    entropy: tuple[str, ...] = ()

    def dice(self, label: str) -> Dice:
        """Return the dice for a label. Their draws do not depend on any other label's."""
        return Dice(chain.from_iterable(self._blocks(label)))

    def _blocks(self, label: str) -> Iterator[tuple[int, ...]]:
        # A block's input ends in a digit and a record's in "}", so the two never collide.
        prefix = f"chance:{','.join(self.entropy)}:{label}:"
        begun = hmac.new(self.seed, prefix.encode(), "sha256")
        for block in count():
            mac = begun.copy()
            mac.update(b"%d" % block)
            yield _unpack_words(mac.digest())

    def __repr__(self) -> str:
        return "Chance(<secret>)"
