"""Entering games in the public log. The entries follow from the event log, whoever enters them."""

from functools import cache, partial

import msgspec
from eventsourcing.persistence import Notification

from tailcut_domain.table.events import GameEnded, GameStarted
from tailcut_domain.table.notes import NO_NOTES
from tailcut_projections.transparency.statements import (
    ENDED,
    IMPORTED,
    RESTORED,
    STARTED,
    VOIDED,
    LogEntry,
    concealed,
)
from tailcut_service.followers.follower import Batch, Effect, Follower
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store import rows
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.rulings import Case, Cases
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG, Addition, add_entries


class Sequencer(Follower):
    """The follower that adds games' starts, ends and rulings to the Merkle tree, and none twice."""

    name = PUBLIC_LOG
    subject = "Entries in the public log"
    topics = (GameStarted.__name__, GameEnded.__name__, Case.Ruled.TOPIC)
    batch_size = 500

    def effect(self, store: Store, batch: Batch) -> Effect:
        first_rows = store.log.first_rows([str(it.originator_id) for it in batch.notifications])
        cases = cache(partial(Cases, store.recorder))
        additions: list[Addition] = []
        for notification in batch.notifications:
            if notification.topic == Case.Ruled.TOPIC:
                additions += _of_ruling(store, cases().ruling(notification), additions)
                continue
            with setting_aside(), as_damage(game_id := str(notification.originator_id)):
                additions += _of_record(game_id, notification, first_rows[game_id])
        return partial(add_entries, additions)


class _Setup(msgspec.Struct):
    """The one field that is needed of `GameCreated`, to which a later release may add others."""

    visibility: str


def _of_record(game_id: str, notification: Notification, first_row: bytes) -> list[Addition]:
    """Return the entry for a start or an end, or none for the start of an imported game."""
    first, row = rows.parse([first_row, notification.state])
    is_public = msgspec.json.decode(first.event, type=_Setup).visibility == "public"
    imported = (first.notes or NO_NOTES).imported
    if (is_start := notification.topic == GameStarted.__name__) and imported:
        return []
    kind = STARTED if is_start else IMPORTED if imported else ENDED
    name = game_id if is_public else concealed(game_id)
    entry = LogEntry.read(LogEntry(kind, name, notification.originator_version, row.hash).line)
    return [Addition(name, entry.version, entry)]


def _of_ruling(store: Store, ruling: Case.Ruled, pending: list[Addition]) -> list[Addition]:
    """Return the entry for a ruling on a game, which repeats that of the game's end.

    The game's rows are not read, so no damage to them can keep the ruling out of the log.
    """
    if ruling.type not in (VOIDED, RESTORED):
        return []
    in_batch = (it.entry for it in pending if it.stream == ruling.public_subject)
    ending = store.tree.ending_of(ruling.subject) or next((e for e in in_batch if e.is_last), None)
    if ending is None:  # The end was set aside as damaged, and a rebuild enters both.
        return []
    entry = ending._replace(kind=ruling.type)
    return [Addition(ruling.originator_id, ruling.originator_version, entry)]
