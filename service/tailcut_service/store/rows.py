"""The stored row: a record as JSON, and beside it the secrets that are no part of the record.

    {"version": 1, "at": "…", "event": {…}, "hash": "…", "seed": "…", "key": "…", "request": "…"}

`seed` and any `notes` are on a game's first row. `key` and `request` are on the last row of a
keyed request.
"""

from collections.abc import Sequence
from functools import cache
from sys import intern

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from tailcut_domain.messages import Dealt, Event
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import any_event
from tailcut_domain.table.notes import NO_NOTES, Notes
from tailcut_domain.table.records import Record, canonical, link

SECRETS = ("seed", "notes", "key", "request")


class IdempotencyKey(Struct, frozen=True, gc=False):
    """Digests of a key, with its player, and of the request that first used it."""

    key: str
    request: str


class RecordRow(Struct, omit_defaults=True, gc=False):
    """A game's record as the log stores it in JSON, with the event not yet decoded."""

    version: int
    at: str
    event: Raw
    hash: str
    seed: str | None = None
    notes: Notes | None = None
    key: str | None = None
    request: str | None = None


_encode = msgspec.json.Encoder().encode
_decode_rows = msgspec.json.Decoder(list[RecordRow]).decode


def encode(
    game_id: str,
    records: Sequence[Record],
    seed: bytes,
    key: IdempotencyKey | None = None,
    notes: Notes = NO_NOTES,
) -> list[StoredEvent]:
    """Return the rows that store these records of a game."""
    stored = []
    for record in records:
        row = RecordRow(record.version, record.at, Raw(canonical(record.event)), record.hash)
        if record.version == 1:
            row.seed, row.notes = seed.hex(), None if notes == NO_NOTES else notes
        if key and record is records[-1]:
            row.key, row.request = key.key, key.request
        topic = type(record.event).__name__
        stored.append(StoredEvent(game_id, record.version, topic, _encode(row)))
    return stored


def parse(stored: Sequence[bytes]) -> list[RecordRow]:
    return _decode_rows(_as_array(stored))


def decode(ruleset: AnyRuleset, stored: Sequence[bytes]) -> list[Record]:
    """Return the records of some rows, without the secrets that share those rows."""
    records = _decoder(ruleset.events).decode(_as_array(stored))
    if deal := next((it.event for it in reversed(records) if type(it.event) is Dealt), None):
        # These cards live on in a cached game, and unshared they would be half of its size.
        force_setattr(deal, "hands", tuple(tuple(map(intern, hand)) for hand in deal.hands))
        force_setattr(deal, "stock", tuple(map(intern, deal.stock)))
    return records


def first_break(rows: Sequence[RecordRow], seed: bytes, after: int, previous: str) -> int | None:
    """Return the first version that does not follow record `after`, whose hash is `previous`."""
    for version, row in enumerate(rows, after + 1):
        # A stored event is canonical as it stands, so it is hashed without being decoded.
        if row.version != version or row.hash != link(seed, previous, version, row.at, row.event):
            return version
        previous = row.hash
    return None


def keys(rows: Sequence[RecordRow]) -> dict[IdempotencyKey, int]:
    """Return the keyed requests among the rows, each with the version that answered it."""
    return {IdempotencyKey(row.key, row.request or ""): row.version for row in rows if row.key}


def _as_array(stored: Sequence[bytes]) -> bytes:
    return b"[%b]" % b",".join(stored)


@cache
def _decoder(events: tuple[type[Event], ...]) -> msgspec.json.Decoder[list[Record]]:
    """Return a ruleset's own decoder, so that two games may have events of the same name."""
    typed = msgspec.defstruct("Record", [("event", any_event(events))], bases=(Record,))
    return msgspec.json.Decoder(list[typed])  # type: ignore[valid-type]
