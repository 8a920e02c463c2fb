"""From bytes to text: compression and encodings are recognised by content, never by name."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterator
from typing import IO

_CHUNK_BYTES = 1 << 20
_GZIP = b"\x1f\x8b"
_FOREIGN = {
    b"SQLite format 3\0": "this is a database, not an export. `tailcut export` reads it.",
    b"PK\3\4": "this is a zip archive. Unpack it first.",
    b"BZh": "this is compressed with bzip2. Unpack it first; only gzip is read.",
    b"\xfd7zXZ\0": "this is compressed with xz. Unpack it first; only gzip is read.",
    b"\x28\xb5\x2f\xfd": "this is compressed with zstd. Unpack it first; only gzip is read.",
    _GZIP: "this is compressed twice. Unpack it once first.",
}
_HEAD_BYTES = max(map(len, _FOREIGN))


class Damaged(Exception):
    """No more text can be had, though the file has not properly ended."""


def text_of(stream: IO[bytes]) -> Iterator[str]:
    """The stream's text, a piece at a time. All that is sound comes before any Damaged."""
    try:
        head, read = stream.read(_HEAD_BYTES), stream.read
        if head.startswith(_GZIP):
            unpacked = gzip.GzipFile(fileobj=_Rewound(head, stream))
            head, read = unpacked.read(_HEAD_BYTES), unpacked.read1
        yield from _decoded(head, read)
    except EOFError:
        raise Damaged("the gzip data stops short: the file is truncated.") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise Damaged(f"the gzip data is damaged: {error}.") from None
    except OSError as error:
        raise Damaged(f"cannot be read: {error.strerror or error}.") from None


def _decoded(head: bytes, read: Callable[[int], bytes]) -> Iterator[str]:
    for magic, problem in _FOREIGN.items():
        if head.startswith(magic):
            raise Damaged(problem)
    encoding = _encoding(head)
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        yield decoder.decode(head).removeprefix("\ufeff")
        while chunk := read(_CHUNK_BYTES):
            yield decoder.decode(chunk)
    except UnicodeDecodeError as error:
        yield error.object[: error.start].decode(encoding)
        problem = f"this is not {encoding.upper()} text. If it is an export, save it as UTF-8."
        raise Damaged(problem) from None
    if decoder.getstate()[0]:
        raise Damaged("the text stops inside a character: the file is truncated.")


def _encoding(head: bytes) -> str:
    """One with a fixed byte order, so that any piece of the file can be decoded alone."""
    found = json.detect_encoding(head)
    if found in ("utf-16", "utf-32"):
        return f"{found}-le" if head.startswith(codecs.BOM_LE) else f"{found}-be"
    return found.removesuffix("-sig")


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def read(self, size: int = -1) -> bytes:
        return self._head.read(size) or self._rest.read(size)
