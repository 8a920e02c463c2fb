"""Finished games, for the read models that take each game once, when it ends."""

from collections.abc import Iterator, Sequence
from threading import Lock
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from eventsourcing.persistence import Notification
from msgspec.structs import replace

from tailcut_projections.stats.finished import FinishedGame
from tailcut_service.readmodels.projector import RECORDS_PER_BATCH
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.log import Log
from tailcut_service.store.store import Store

# Several models want each game at about the same time, and folding it is most of their work.
_recent: WeakKeyDictionary[Log, LRUCache[Notification, FinishedGame | None]] = WeakKeyDictionary()
_lock = Lock()


def finished_games(
    store: Store, endings: Sequence[Notification]
) -> Iterator[tuple[int, FinishedGame]]:
    """Yield each game that counts, with the position of its end. Void and damaged ones do not."""
    log = store.log
    for ending in endings:
        game = None
        with setting_aside(), _lock:
            recent = _recent.setdefault(log, LRUCache(3 * RECORDS_PER_BATCH, _size))
            if ending not in recent:
                recent[ending] = _fold(log, ending)
            game = recent[ending]
        if game and not (table := store.sanctions.applied_to(game.table)).notes.voided:
            yield ending.id, replace(game, table=table)


def _fold(log: Log, ending: Notification) -> FinishedGame | None:
    stored = log.game(str(ending.originator_id))
    if len(stored.records) != ending.originator_version:
        return None  # A row that only claims to be the end must not make its game count twice.
    with as_damage(stored.first.id):
        return FinishedGame.of(stored.first, stored.records)


def _size(game: FinishedGame | None) -> int:
    return min(len(game.records), RECORDS_PER_BATCH) if game else 10
