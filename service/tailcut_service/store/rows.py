"""The stored row: a record as JSON, and beside it the secrets that are no part of the record.

    {"version": 1, "at": "…", "event": {…}, "hash": "…", "seed": "…", "key": "…", "request": "…"}

`seed` is on a game's first row. `key` and `request` are on the last row of a keyed request.
"""

from collections.abc import Sequence
from functools import cache
from sys import intern

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from tailcut_domain.messages import Dealt, Event
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import GameCreated, any_event
from tailcut_domain.table.records import Record, canonical
from tailcut_domain.table.state import Table, initial


class Retry(Struct, frozen=True, gc=False):
    """Digests of an idempotency key, with its player, and of the request that first used it."""

    key: str
    request: str


class _Row(Struct, omit_defaults=True, gc=False):
    version: int
    at: str
    event: Raw
    hash: str
    seed: str | None = None
    key: str | None = None
    request: str | None = None


class _Keys(Struct, gc=False):
    version: int
    key: str = ""
    request: str = ""


class _FirstRow(Struct, gc=False):
    version: int
    at: str
    event: GameCreated
    hash: str
    seed: str


_encode = msgspec.json.Encoder().encode
_decode_keys = msgspec.json.Decoder(list[_Keys]).decode
_decode_first = msgspec.json.Decoder(_FirstRow).decode


def encode(
    game_id: str, records: Sequence[Record], seed: bytes, retry: Retry | None = None
) -> list[StoredEvent]:
    stored = []
    for record in records:
        row = _Row(record.version, record.at, Raw(canonical(record.event)), record.hash)
        if record.version == 1:
            row.seed = seed.hex()
        if retry and record is records[-1]:
            row.key, row.request = retry.key, retry.request
        topic = type(record.event).__name__
        stored.append(StoredEvent(game_id, record.version, topic, _encode(row)))
    return stored


def opening(game_id: str, first: bytes, registry: Registry) -> tuple[Table, bytes]:
    """The table after a game's first row, and the game's seed."""
    row = _decode_first(first)
    ruleset = registry.find(row.event.ruleset, row.event.rules_version)
    record = Record(row.version, row.at, row.event, row.hash)
    return initial(game_id, ruleset, record), bytes.fromhex(row.seed)


def as_json_array(rows: Sequence[bytes]) -> bytes:
    return b"[%b]" % b",".join(rows)


def decode(ruleset: AnyRuleset, rows: Sequence[bytes]) -> list[Record]:
    """The records alone. The secrets have no field to land in."""
    records = _decoder(ruleset.events).decode(as_json_array(rows))
    if deal := next((it.event for it in reversed(records) if type(it.event) is Dealt), None):
        # These cards live on in a cached game, and unshared they would be half of its size.
        force_setattr(deal, "hands", tuple(tuple(map(intern, hand)) for hand in deal.hands))
        force_setattr(deal, "stock", tuple(map(intern, deal.stock)))
    return records


def retries(rows: Sequence[bytes]) -> dict[Retry, int]:
    """The keyed requests among the rows, each with the version that it was answered at."""
    keyed = _decode_keys(as_json_array(rows))
    return {Retry(row.key, row.request): row.version for row in keyed if row.key}


@cache
def _decoder(events: tuple[type[Event], ...]) -> msgspec.json.Decoder[list[Record]]:
    """One per ruleset, so that two games may each have an event of the same name."""
    typed = msgspec.defstruct("Record", [("event", any_event(events))], bases=(Record,))
    return msgspec.json.Decoder(list[typed])  # type: ignore[valid-type]
