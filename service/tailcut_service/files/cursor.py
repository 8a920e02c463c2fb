"""A place in a stream of JSON text, of which only the part in hand is in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tailcut_service.files import strict
from tailcut_service.files.text import Damaged

# Files that were joined with `cat` have a byte-order mark between their games.
_NOT_BLANK = re.compile("[^ \t\r\n\ufeff]")
_LEAST_READ = 1 << 20
_LONGEST_WORD = 16  # A number or a literal that ends this near the text's end may go on.


class Unreadable(Exception):
    """A file cannot be read on. The message has the file, the place and the cause."""


class Cursor:
    def __init__(self, name: str, pieces: Iterator[str]) -> None:
        self._name = name
        self._pieces = pieces
        self._text = ""
        self._index = 0
        self._dropped = 0
        self._counted, self._line, self._line_start = 0, 1, 0
        self._exhausted = False
        self._damage: str | None = None
        self._limit, self._past_limit = 0, ""

    def allow(self, characters: int, or_else: str) -> None:
        """Read at most this much further, and then fail with this message."""
        self._limit, self._past_limit = self.offset + characters, or_else

    @property
    def offset(self) -> int:
        return self._dropped + self._index

    @property
    def place(self) -> str:
        self._count_lines()
        return f"{self._name}, line {self._line}, column {self.offset - self._line_start + 1}"

    def error(self, problem: str) -> Unreadable:
        return Unreadable(f"{self.place}: {problem}")

    def peek(self) -> str:
        """The next character that is not blank; nothing at the file's proper end."""
        while True:
            found = _NOT_BLANK.search(self._text, self._index)
            self._move_to(found.start() if found else len(self._text))
            if found:
                return found[0]
            if not self._read_on():
                if self._damage:
                    raise self.error(self._damage)
                return ""

    def take(self, *choices: str) -> str:
        """Step over one of these punctuation marks."""
        if (found := self.peek()) not in choices:
            raise self.unexpected(" or ".join(map(repr, choices)))
        self._move_to(self._index + 1)
        return found

    def unexpected(self, expected: str) -> Unreadable:
        if found := self.peek():
            return self.error(f"this is not an export: expected {expected}, but found {found!r}.")
        return self._cut_short()

    def value(self) -> Any:
        """Step over one JSON value."""
        self.peek()
        while True:
            try:
                value, end = strict.parse(self._text, self._index)
            except strict.Ambiguous as error:
                self._index = error.index
                raise self.error(str(error)) from None
            except json.JSONDecodeError as error:
                if error.msg.startswith("Unterminated") or self._near_end(error.pos):
                    if self._read_on():
                        continue
                    if self._damage or _is_beginning(error):
                        raise self._cut_short() from None
                self._index = error.pos
                problem = error.msg.removesuffix(" at")
                raise self.error(f"this is not JSON: {problem[0].lower()}{problem[1:]}.") from None
            if not (self._near_end(end) and self._read_on()):
                self._move_to(end)
                return value

    def _count_lines(self) -> None:
        if breaks := self._text.count("\n", self._counted, self._index):
            self._line += breaks
            self._line_start = self._dropped + self._text.rindex("\n", 0, self._index) + 1
        self._counted = self._index

    def _near_end(self, index: int) -> bool:
        return index + _LONGEST_WORD > len(self._text)

    def _move_to(self, index: int) -> None:
        self._index = index
        if self.offset > self._limit:
            raise Unreadable(self._past_limit)

    def _cut_short(self) -> Unreadable:
        self._index = len(self._text)
        return self.error(self._damage or "the text stops short: the file is truncated.")

    def _read_on(self) -> bool:
        """Drop what has been read and double the rest, so that parsing again costs linear time."""
        if self._exhausted:
            return False
        room = self._limit + _LONGEST_WORD - self._dropped - len(self._text)
        if room <= 0:
            raise Unreadable(self._past_limit)
        self._count_lines()
        kept = [self._text[self._index :]]
        self._dropped, self._index, self._counted = self.offset, 0, 0
        wanted = min(max(len(kept[0]), _LEAST_READ), room)
        try:
            while wanted > 0:
                kept.append(next(self._pieces))
                wanted -= len(kept[-1])
        except StopIteration:
            self._exhausted = True
        except Damaged as damage:
            self._exhausted, self._damage = True, str(damage)
        self._text = "".join(kept)
        return True


def _is_beginning(error: json.JSONDecodeError) -> bool:
    """Whether the text is sound as far as it goes."""
    rest = error.doc[error.pos :].rstrip()
    return error.msg.startswith(("Unterminated", "Invalid \\u")) or any(
        word.startswith(rest) for word in ("true", "false", "null", "-")
    )
