"""Auditing games where they are stored, taking no row on trust."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from tailcut_projections.audit import Audit, audit
from tailcut_projections.export import Claim
from tailcut_service.store.log import no_such_game
from tailcut_service.store.store import Store

_BATCH = 500
_BESIDE_THE_RECORD = ("seed", "key", "request")


class StoredClaim(NamedTuple):
    claim: Claim
    seed: object
    """Whatever the first row holds as the seed."""

    @property
    def ended(self) -> bool:
        match self.claim.records[-1]:
            case {"event": {"type": "GameEnded"}}:
                return True
        return False

    def audit(self, store: Store) -> Audit:
        return audit(self.claim, store.registry, self.seed)


def stored_claim(store: Store, game_id: str) -> StoredClaim:
    records = [_read(row) for row in store.log.read(game_id)]
    if not records:
        raise no_such_game()
    seed = records[0].get("seed") if isinstance(records[0], dict) else None
    for record in records:
        if isinstance(record, dict):
            for secret in _BESIDE_THE_RECORD:
                record.pop(secret, None)
    return StoredClaim(Claim(game_id, {}, records), seed)


def every_game(store: Store) -> Iterator[str]:
    """The id of every stream in the log, even of one that has lost its first row."""
    last = ""
    while batch := store.database.query(
        "SELECT DISTINCT originator_id FROM stored_events WHERE originator_id > ? "
        "ORDER BY originator_id LIMIT ?",
        [last, _BATCH],
    ):
        yield from (game_id for (game_id,) in batch)
        (last,) = batch[-1]


def _read(row: bytes) -> Any:
    try:
        return msgspec.json.decode(row)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return "a row that is not JSON"  # Not its text, which may hold a seed.
