"""A game's rows as plain values for the audit, which takes no row on trust."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from tailcut_projections.audit import Audit, audit
from tailcut_projections.export import FORMATS, UnverifiedExport
from tailcut_service.store import rows
from tailcut_service.store.errors import Damaged, StoreError
from tailcut_service.store.log import no_such_game
from tailcut_service.store.store import Store


class StoredExport(NamedTuple):
    """A stored game in the form of an export that has not been checked."""

    export: UnverifiedExport
    seed: object
    """Whatever the game's first row holds as the seed."""

    @property
    def ended(self) -> bool:
        match self.export.records[-1]:
            case {"event": {"type": "GameEnded"}}:
                return True
        return False

    def audit(self, store: Store) -> Audit:
        return audit(self.export, store.registry, self.seed)


def stored_export(store: Store, game_id: str, *, secrets_are_out: bool = False) -> StoredExport:
    """Return a game's rows as plain values, whatever state they are in."""
    records = [_read(row, secrets_are_out) for row in store.log.read(game_id)]
    if not records:
        raise no_such_game()
    seed = records[0].get("seed") if isinstance(records[0], dict) else None
    for record in records:
        if isinstance(record, dict):
            for secret in rows.SECRETS:
                record.pop(secret, None)
    return StoredExport(UnverifiedExport(game_id, {}, records, FORMATS[-1]), seed)


@contextmanager
def audited_on_failure(store: Store, game_id: str) -> Iterator[None]:
    """Blame an error on a game only if the game fails its audit, for code that trusts its records.

    Nonsense that has been hashed anew decodes and folds, and then trips whatever reads it. The same
    error in a sound game is a fault of ours or of the machine, and passes through.
    """
    try:
        yield
    except (StoreError, MemoryError):
        raise
    except Exception as error:
        if (report := stored_export(store, game_id).audit(store)).valid:
            raise
        raise Damaged(
            game_id, f"it fails its audit at record {report.checks[0].version}"
        ) from error


def _read(row: bytes, secrets_are_out: bool) -> Any:
    try:
        return msgspec.json.decode(row)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return row.decode(errors="replace") if secrets_are_out else "a row that is not JSON"
