"""Putting one ended game right from another copy of it, if the public log vouches for that copy."""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import msgspec
from eventsourcing.persistence import StoredEvent
from msgspec.structs import replace

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import GameEnded
from tailcut_projections.audit import audit
from tailcut_projections.export import UnverifiedExport, records_of, ruleset_of
from tailcut_projections.transparency.statements import IMPORTED, LogEntry
from tailcut_service.exports.imports import notes_of
from tailcut_service.store import rows
from tailcut_service.store.database import LOG_LOCK
from tailcut_service.store.packing import MALFORMED
from tailcut_service.store.sql import marks
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write, keep_entries


def rows_from_export(store: Store, export: UnverifiedExport) -> list[bytes]:
    """Return the rows for an export, with whatever notes and keys the stored rows still have."""
    if not (report := audit(export, store.registry)).valid:
        raise invalid(f"That export fails its audit. {report.checks[0].detail}")
    records = records_of(export, ruleset_of(export, store.registry))
    seed = bytes.fromhex(cast(GameEnded, records[-1].event).seed)
    notes = notes_of(export, imported=_ending(store, export.id).kind == IMPORTED)
    fresh = rows.parse([row.state for row in rows.encode(export.id, records, seed, notes=notes)])
    by_hash = {}
    for stored in store.log.read(export.id):
        with suppress(*MALFORMED):  # This is the damage that is being repaired.
            (row,) = rows.parse([stored])
            by_hash[row.hash] = row
    return [
        msgspec.json.encode(replace(row, notes=old.notes, key=old.key, request=old.request))
        for row in fresh
        for old in [by_hash.get(row.hash, row)]
    ]


def repair(store: Store, game_id: str, sound: Sequence[bytes]) -> bool:
    """Store these rows in place of a game's own, and return False if it had them already.

    Rows that are still in the log keep their positions, so that every cursor stays good.
    """
    game, logged = store.log.decode(game_id, sound), _ending(store, game_id)
    if (len(game.records), game.records[-1].hash) != (logged.version, logged.hash):
        raise invalid(
            f"That is not the game that the public log has, which ends at record {logged.version} "
            f"with the hash {logged.hash}. Nothing has changed."
        )
    if list(store.log.read(game_id)) == list(sound):
        return False
    events = [
        StoredEvent(game_id, record.version, type(record.event).__name__, state)
        for record, state in zip(game.records, sound, strict=True)
    ]
    _replace(store, Write(game_id, events).as_packed())
    return True


def _ending(store: Store, game_id: str) -> LogEntry:
    if entry := store.tree.ending_of(game_id):
        return entry
    raise invalid(f"The public log has no end of {game_id}, so it can vouch for no copy of it.")


def _replace(store: Store, write: Write) -> None:
    of_the_game = "FROM stored_events WHERE originator_id = ?"
    versions = [row.originator_version for row in write.rows]
    with store.database.transaction(LOG_LOCK) as sql:
        others = f"{of_the_game} AND originator_version NOT IN ({marks(versions)})"
        sql.run(f"DELETE {others}", [write.game, *versions])
        sql.insert(
            "stored_events (originator_id, originator_version, topic, state)",
            [(write.game, row.originator_version, row.topic, row.state) for row in write.rows],
            "ON CONFLICT (originator_id, originator_version) "
            "DO UPDATE SET topic = excluded.topic, state = excluded.state",
        )
        sql.run("DELETE FROM archive WHERE game = ?", [write.game])
        sql.insert("archive", [(write.game, write.packed)] if write.packed else [])
        keep_entries(sql, [write])
