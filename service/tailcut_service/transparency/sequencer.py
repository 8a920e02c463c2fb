"""Entering games in the public log. The entries follow from the event log, whoever enters them."""

from functools import partial

import msgspec
from eventsourcing.persistence import Notification

from tailcut_domain.table.events import GameEnded, GameStarted
from tailcut_domain.table.notes import NO_NOTES
from tailcut_projections.transparency.statements import (
    ENDED,
    IMPORTED,
    STARTED,
    LogEntry,
    concealed,
)
from tailcut_service.followers.follower import Batch, Effect, Follower
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store import rows
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG, add_entries


class Sequencer(Follower):
    """The follower that adds each game's start and end to the Merkle tree, and neither twice."""

    name = PUBLIC_LOG
    subject = "Entries in the public log"
    topics = (GameStarted.__name__, GameEnded.__name__)
    batch_size = 500

    def effect(self, store: Store, batch: Batch) -> Effect:
        first_rows = store.log.first_rows([str(it.originator_id) for it in batch.notifications])
        entries: list[LogEntry] = []
        for notification in batch.notifications:
            with setting_aside(), as_damage(game_id := str(notification.originator_id)):
                entries += _entries(game_id, notification, first_rows[game_id])
        return partial(add_entries, entries)


class _Setup(msgspec.Struct):
    """The one field that is needed of `GameCreated`, to which a later release may add others."""

    visibility: str


def _entries(game_id: str, notification: Notification, first_row: bytes) -> list[LogEntry]:
    """Return the entry for a start or an end, or none for the start of an imported game."""
    first, row = rows.parse([first_row, notification.state])
    is_public = msgspec.json.decode(first.event, type=_Setup).visibility == "public"
    imported = (first.notes or NO_NOTES).imported
    if (is_start := notification.topic == GameStarted.__name__) and imported:
        return []
    kind = STARTED if is_start else IMPORTED if imported else ENDED
    name = game_id if is_public else concealed(game_id)
    return [LogEntry.read(LogEntry(kind, name, notification.originator_version, row.hash).line)]
