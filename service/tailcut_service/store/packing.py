"""An ended game's rows, packed into one value. docs/archive.md specifies the format.

Unpacking is plain work on text and hashes. It runs no rules and no bots, so that no later change to
them can alter a game's history.
"""

import hmac
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import accumulate, pairwise

import msgspec
from msgspec import Struct

from tailcut_service.store import rows

KEPT_TOPICS = ("GameCreated", "GameStarted", "GameEnded")
"""The types of the rows that stay in the log, for followers and cursors."""
MALFORMED = (ValueError, LookupError, OverflowError, RecursionError, zlib.error)
"""What `pack` and `unpack` raise for input that is not in their form."""

_KEY_BYTES, _REQUEST_BYTES = 16, 8
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_HASHED = b'%b{"at":"%b","event":%b,"version":%d}'
_ROW = b'{"version":%d,"at":"%b","event":%b,"hash":"%b"}'
_KEYED_ROW = b'%b,"key":"%b","request":"%b"}'


class _Columns(Struct, array_like=True):
    """The records between a game's first and last. Each field but `keys` is compressed."""

    events: bytes
    steps: bytes
    keyed: bytes
    requests: bytes
    keys: bytes


def pack(stored: Sequence[bytes]) -> bytes:
    """Return the packed form of all a game's rows but the first and the last."""
    first, *middle, _ = rows.parse(stored)
    times = [_milliseconds(row.at) for row in (first, *middle)]
    columns = _Columns(
        events=_compress(b"\n".join([bytes(row.event) for row in middle])),
        steps=_compress(msgspec.msgpack.encode([b - a for a, b in pairwise(times)])),
        keyed=_compress(bytes([row.key is not None for row in middle])),
        requests=_compress(bytes.fromhex("".join([row.request or "" for row in middle]))),
        keys=bytes.fromhex("".join([row.key or "" for row in middle])),
    )
    body = msgspec.msgpack.encode(columns)
    return zlib.crc32(body).to_bytes(4) + body


def unpack(first_row: bytes, packed: bytes) -> list[bytes]:
    """Return all a game's rows but the last, with their hashes worked out anew."""
    if zlib.crc32(body := packed[4:]).to_bytes(4) != packed[:4]:
        raise ValueError("the checksum does not match")
    columns, (first,) = msgspec.msgpack.decode(body, type=_Columns), rows.parse([first_row])
    steps = msgspec.msgpack.decode(zlib.decompress(columns.steps), type=list[int])
    _, *times = accumulate(steps, initial=_milliseconds(first.at))
    events = zlib.decompress(columns.events).splitlines()
    with_seed = hmac.new(bytes.fromhex(first.seed or ""), digestmod="sha256")
    stored, previous = [first_row], first.hash.encode()
    for version, (time, event) in enumerate(zip(times, events, strict=True), 2):
        at = _minute(time // 60_000) % divmod(time % 60_000, 1_000)
        link = with_seed.copy()
        link.update(_HASHED % (previous, at, event, version))
        previous = link.hexdigest().encode()
        stored.append(_ROW % (version, at, event, previous))
    keyed = [index for index, flag in enumerate(zlib.decompress(columns.keyed), 1) if flag]
    keys = _hex_pieces(columns.keys, _KEY_BYTES)
    requests = _hex_pieces(zlib.decompress(columns.requests), _REQUEST_BYTES)
    for index, key, request in zip(keyed, keys, requests, strict=True):
        stored[index] = _KEYED_ROW % (stored[index][:-1], key, request)
    return stored


def pack_exactly(stored: Sequence[bytes]) -> bytes | None:
    """Return what `pack` does, or None if the rows would not come back byte for byte."""
    try:
        packed = pack(stored)
        return packed if unpack(stored[0], packed) == list(stored[:-1]) else None
    except MALFORMED:
        return None


def _compress(column: bytes) -> bytes:
    return zlib.compress(column, 9)


def _milliseconds(at: str) -> int:
    return (datetime.fromisoformat(at).replace(tzinfo=UTC) - _EPOCH) // _MILLISECOND


@lru_cache(maxsize=256)
def _minute(minutes: int) -> bytes:
    """Return the text of a time in this minute from 1970, with gaps for the seconds."""
    start = _EPOCH + timedelta(minutes=minutes)
    return start.isoformat()[:17].encode() + b"%02d.%03dZ"


def _hex_pieces(column: bytes, size: int) -> list[bytes]:
    return column.hex(" ", -size).encode().split()
