"""Reading JSON a piece at a time, and refusing repeated keys so that a file has one meaning."""

import gzip
import io
import json
import zlib
from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import IO, Any, cast

import ijson  # type: ignore[import-untyped]

MOST_DEPTH = 32

_PIECE = 1 << 16
_GZIP = b"\x1f\x8b"
_NOT_JSON = "this is not JSON in UTF-8, UTF-16 or UTF-32, plain or with gzip"

Event = tuple[str, Any]


class Unreadable(Exception):
    """The error for a file that cannot be read further. The message has file, place and cause."""


class JsonStream:
    """A file of JSON, plain or gzipped, as parser events with limits on size and depth."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self._name = name
        self._line = 1
        self._limit, self._past_limit = 0, ""
        self.number = 1
        """The number of the game being read, which locates an error in a file of one long line."""
        self.offset = 0
        """The offset, in characters, of the end of the piece that is being read."""
        self.events = self._parse(stream)

    @property
    def place(self) -> str:
        return f"{self._name}, line {self._line} (game {self.number})"

    def error(self, problem: str) -> Unreadable:
        return Unreadable(f"{self.place}: {problem}")

    def allow(self, offset: int, or_else: str) -> None:
        """Set the offset, in characters, past which reading fails with the message `or_else`."""
        self._limit, self._past_limit = offset, or_else

    def require_depth(self, depth: int) -> None:
        if depth >= MOST_DEPTH:
            raise self.error(f"this is nested past the limit of {MOST_DEPTH} levels.")

    def keys(self, earlier: Container[str]) -> Iterator[str]:
        """Yield the keys of the object that has begun. The caller reads each key's value."""
        for event, key in self.events:
            if event == "end_map":
                return
            if key in earlier:
                raise self.error(f"the key {key[:40]!r} appears twice, so it has no one value.")
            yield key

    def value(self, event: str, value: Any, depth: int = 0) -> Any:
        """Read and return the whole value that begins with this event."""
        if event == "start_map":
            self.require_depth(depth)
            members: dict[str, Any] = {}
            for key in self.keys(members):
                event, value = next(self.events)
                members[key] = value if event == "string" else self.value(event, value, depth + 1)
            return members
        if event == "start_array":
            self.require_depth(depth)
            items: list[Any] = []
            for event, value in self.events:
                if event == "end_array":
                    return items
                items.append(value if event == "string" else self.value(event, value, depth + 1))
        return value

    def _parse(self, stream: IO[bytes]) -> Iterator[Event]:
        found, empty = ijson.sendable_list(), True
        # Numbers are read as floats, so that the parser itself refuses one that is too large.
        parser = ijson.basic_parse_coro(found, multiple_values=True, use_float=True)
        for piece in self._pieces(stream):
            failure = None
            try:
                # Files that were joined with `cat` have a byte-order mark between their games.
                parser.send(piece.replace("\ufeff", " ").encode(errors="surrogateescape"))
            except (ijson.JSONError, UnicodeError) as error:
                failure = error
            empty = empty and not found
            yield from found
            found.clear()
            if failure:
                raise self.error(f"{_NOT_JSON} ({_first_line(failure)}).")
        try:
            parser.close()
        except ijson.JSONError:
            problem = (
                "the file is empty." if empty else "the text stops short: the file is truncated."
            )
            raise self.error(problem) from None
        yield from found

    def _pieces(self, stream: IO[bytes]) -> Iterator[str]:
        """Yield the text in pieces that never span lines, so that each event's line is known."""
        try:
            with _as_text(stream) as text:
                while piece := text.readline(_PIECE):
                    if self.offset > self._limit:
                        raise self.error(self._past_limit)
                    self.offset += len(piece)
                    yield piece
                    self._line += piece.endswith("\n")
        except EOFError:
            raise self.error("the gzip data stops short: the file is truncated.") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self.error(f"the gzip data is damaged: {error}.") from None
        except UnicodeError as error:
            raise self.error(f"{_NOT_JSON} ({error}).") from None
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}.") from None


@contextmanager
def _as_text(stream: IO[bytes]) -> Iterator[IO[str]]:
    packed = io.BufferedReader(cast(io.RawIOBase, stream))
    try:
        source = gzip.GzipFile(fileobj=packed) if packed.peek(2).startswith(_GZIP) else packed
        # Bytes that are not text pass through, so that the parser refuses them at their own line.
        encoding = json.detect_encoding(source.peek(4)[:4])
        yield io.TextIOWrapper(source, encoding, "surrogateescape", newline="")
    finally:
        if not packed.closed:
            packed.detach()  # The caller owns the stream, and closes it.


def _first_line(error: Exception) -> str:
    reason = error.args[0] if error.args else error
    text = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
    return text.partition("\n")[0].rstrip(".")[:100]
