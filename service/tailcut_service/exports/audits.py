"""Auditing games where they are stored, taking no row on trust."""

from typing import Any, NamedTuple

import msgspec

from tailcut_projections.audit import Audit, Check, audit
from tailcut_projections.export import FORMATS, UnverifiedExport
from tailcut_service.runtime import damage
from tailcut_service.store import rows
from tailcut_service.store.errors import Damaged
from tailcut_service.store.log import no_such_game, not_over
from tailcut_service.store.store import Store


class StoredExport(NamedTuple):
    export: UnverifiedExport
    seed: object
    """Whatever the first row holds as the seed."""

    @property
    def ended(self) -> bool:
        match self.export.records[-1]:
            case {"event": {"type": "GameEnded"}}:
                return True
        return False

    def audit(self, store: Store) -> Audit:
        return audit(self.export, store.registry, self.seed)


def stored_export(store: Store, game_id: str, *, secrets_are_out: bool = False) -> StoredExport:
    """A game's rows as plain values, whatever state they are in."""
    records = [_read(row, secrets_are_out) for row in store.log.read(game_id)]
    if not records:
        raise no_such_game()
    seed = records[0].get("seed") if isinstance(records[0], dict) else None
    for record in records:
        if isinstance(record, dict):
            for secret in rows.SECRETS:
                record.pop(secret, None)
    return StoredExport(UnverifiedExport(game_id, {}, records, FORMATS[-1]), seed)


def report_on(store: Store, game_id: str) -> Audit:
    """For anybody to read. A game in play has none, unless it is damaged."""
    try:
        if not store.log.game(game_id).folded().ended:
            raise not_over()
    except Damaged as found:
        damage.report(found)
        if store.live_games.has(game_id):
            first = stored_export(store, game_id).audit(store).checks[0]
            detail = f"This game is damaged: {found.cause}. The details would show hidden cards."
            return Audit(False, [Check(first.name, False, detail, first.version)])
    return stored_export(store, game_id).audit(store)


def _read(row: bytes, secrets_are_out: bool) -> Any:
    try:
        return msgspec.json.decode(row)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return row.decode(errors="replace") if secrets_are_out else "a row that is not JSON"
