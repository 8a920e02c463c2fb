"""Records and their hash chain. docs/audit.md specifies the format."""

import hmac
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.messages import Event
from tailcut_domain.table.events import TABLE_EVENTS

Instant = Annotated[
    str,
    Meta(
        description="RFC 3339, in UTC, with three decimals.",
        examples=["2026-12-25T10:00:00.000Z"],
        extra_json_schema={"format": "date-time"},
    ),
]
"""A time in the one spelling that is hashed. Such texts sort in time order."""

Version = Annotated[int, Meta(description="A record's place in its game, from 1.", examples=[17])]
Hash = Annotated[
    str, Meta(description="The chain's hex HMAC-SHA-256: a receipt for all history so far.")
]

# Events hold only ASCII text, booleans, null and small integers, for which this is RFC 8785.
canonical = msgspec.json.Encoder(order="sorted").encode


class Record(Struct, frozen=True, gc=False):
    """An event as a game's stream stores it, with its version, its time and its chained hash."""

    version: Version
    at: Instant
    event: Event
    hash: Hash


def ruleset_events(records: Iterable[Record]) -> list[Event]:
    """Return the records' events without the table's own, such as joins and time-outs."""
    return [record.event for record in records if type(record.event) not in TABLE_EVENTS]


def link(seed: bytes, previous: str, version: int, at: str, event: object) -> str:
    """Return a record's hash. `previous` is the preceding hash, or at first the game's id."""
    content = canonical({"at": at, "event": event, "version": version})
    # hmac.digest would give up the interpreter lock, and beside a busy thread wait to get it back.
    return hmac.new(seed, previous.encode() + content, "sha256").hexdigest()


def instant(moment: datetime) -> Instant:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


@lru_cache(maxsize=1024)  # Each viewer of a move asks for the same deadline.
def later(at: Instant, seconds: float) -> Instant:
    return instant(datetime.fromisoformat(at) + timedelta(seconds=seconds))
