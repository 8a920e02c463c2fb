"""JSON that can be read in only one way: no key twice, no NaN, and no bottomless nesting."""

import json
import math
import re
from typing import Any, NoReturn

MOST_DEPTH = 32
TOO_DEEP = f"this is nested past the limit of {MOST_DEPTH} levels."
_MOST_DIGITS = 640  # What Python converts however it is set up.
_TOKEN = re.compile(
    r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[\[\]{}]|NaN|-?Infinity|\d++(?:\.\d+)?(?:[eE][+-]?\d+)?'
)


class Ambiguous(Exception):
    """Text that some JSON parsers accept and this one does not."""

    def __init__(self, problem: str, index: int) -> None:
        super().__init__(problem)
        self.index = index


def parse(text: str, start: int) -> tuple[Any, int]:
    """The value that begins at `start`, and its end. Raises JSONDecodeError or Ambiguous."""
    try:
        value, end = _decoder.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except (ValueError, RecursionError):
        raise _first_ambiguity(text, start) from None
    if _too_deep(value):
        raise _first_ambiguity(text, start)
    return value, end


def repeated(key: str) -> str:
    return f"the key {key[:40]!r} appears twice in one object, so it has no one value."


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _finite(written: str) -> float:
    """1e999 would be read as infinity, which is written back, and so hashed, as null."""
    if math.isinf(number := float(written)):
        raise ValueError(written)
    return number


# The standard library's, because msgspec can neither see a repeated key nor stop after a value.
_decoder = json.JSONDecoder(object_pairs_hook=_unique, parse_constant=_refuse, parse_float=_finite)


def _too_deep(value: Any) -> bool:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(MOST_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return False
    return True


def _first_ambiguity(text: str, start: int) -> Ambiguous:
    """The decoder does not say where it gave up, so go over the text again, slowly."""
    keys: list[set[str]] = []
    for token in _TOKEN.finditer(text, start):
        written, index = token[0], token.start()
        if written in "[{":
            keys.append(set())
            if len(keys) > MOST_DEPTH:
                return Ambiguous(TOO_DEEP, index)
        elif written in "]}":
            keys.pop()
        elif token[2]:
            if (key := json.loads(token[1])) in keys[-1]:
                return Ambiguous(repeated(key), index)
            keys[-1].add(key)
        elif written[0].isdigit():
            if len(written) > _MOST_DIGITS if written.isdigit() else math.isinf(float(written)):
                return Ambiguous("this number is too long to be part of a game.", index)
        elif not token[1]:
            return Ambiguous(f"this is not JSON, which has no {written}.", index)
    # The nesting was within the limit, so the interpreter itself was short of stack.
    return Ambiguous("this is nested too deeply to be read.", start)
