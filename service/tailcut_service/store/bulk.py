"""Storing games in bulk."""

from tailcut_service.store.log import Log
from tailcut_service.store.writes import Write

_ROWS_PER_COMMIT = 600  # A commit holds the log's write lock, and a server may be waiting.


class BulkAppender:
    """Stores whole games, which are usually packed, many to a commit."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._waiting: list[Write] = []
        self._new = 0

    def add(self, game: Write) -> None:
        self._waiting.append(game)
        if sum(len(write.rows) for write in self._waiting) >= _ROWS_PER_COMMIT:
            self.finish()

    def finish(self) -> int:
        """Store what is waiting, and count the games so far that were not there already."""
        self._new += len(self._waiting) - len(self._log.append(self._waiting).lost)
        self._waiting = []
        return self._new
