"""Finished games, for the read models that take each game once, when it ends."""

from collections.abc import Sequence
from itertools import accumulate
from threading import Lock
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from tailcut_projections.stats.finished import FinishedGame
from tailcut_service.store.log import Entry, Log

_GAMES_PER_PAGE = 25
_RECORDS_PER_PAGE = 6_000

# Several models want each game at about the same time, and folding it is most of their work.
_recent: WeakKeyDictionary[Log, LRUCache[Entry, FinishedGame | None]] = WeakKeyDictionary()
_lock = Lock()


def next_endings(log: Log, after: int, upto: int) -> Sequence[Entry]:
    endings = log.endings(after, _GAMES_PER_PAGE, upto)
    lengths = accumulate(ending.version for ending in endings)
    return endings[: max(1, sum(length <= _RECORDS_PER_PAGE for length in lengths))]


def finished_game(log: Log, ending: Entry) -> FinishedGame | None:
    """None if the game does not count."""
    with _lock:
        recent = _recent.setdefault(log, LRUCache(3 * _RECORDS_PER_PAGE, _size))
        if ending not in recent:
            stored = log.game(ending.game)
            # A row that only claims to be the end must not make its game count twice.
            is_last = len(stored.records) == ending.version
            recent[ending] = FinishedGame.of(stored.first, stored.records) if is_last else None
        return recent[ending]


def _size(game: FinishedGame | None) -> int:
    return min(len(game.records), _RECORDS_PER_PAGE) if game else 10
