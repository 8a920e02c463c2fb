"""Noticing other processes' writes, on the event loop itself.

With a write-ahead log, a read takes microseconds and waits for no lock.
"""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Collection, Sequence

import msgspec

from tailcut_service.store.database import Database, HeadReader, Heads, Listener, Topic

_POLL_SECONDS = 0.01
_MOST_ROWS = 2_000

_HEADS = """
SELECT value,
    (SELECT json_group_object(value, (
        SELECT IFNULL(MAX(originator_version), 0) FROM stored_events WHERE originator_id = value
    )) FROM json_each(CAST(? AS TEXT))),
    (SELECT json_group_object(id, revision) FROM players WHERE revision > ?),
    (SELECT IFNULL(MAX(id), 0) FROM rulings),
    last.*
FROM tailcut_meta LEFT JOIN (
    SELECT rowid, originator_id, originator_version, IFNULL(CAST(state AS BLOB), x'')
    FROM stored_events ORDER BY rowid DESC LIMIT 1
) AS last WHERE name = 'format'
"""
_CHANGED = """
WITH changed AS (
    SELECT DISTINCT originator_id FROM stored_events WHERE rowid > :after AND rowid <= :upto
)
SELECT (SELECT json_group_array(originator_id) FROM changed),
    (SELECT json_group_array(player) FROM (
        SELECT player FROM turns WHERE game IN changed
        UNION SELECT player FROM notices WHERE id > 2 * :after AND id <= 2 * :upto
    ))
"""
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode


class SqliteHeadReader(HeadReader):
    """Reads the heads from the file directly, without leaving the event loop."""

    def __init__(self, database: Database, connection: sqlite3.Connection) -> None:
        self._database = database
        self._connection = connection

    async def read(self, game_ids: Sequence[str], players_revision: int) -> Heads:
        with self._database.guarded():
            (found,) = self._connection.execute(_HEADS, (_encode(game_ids), players_revision))
        return Heads.of(found)

    async def close(self) -> None:
        self._connection.close()


class OwnRows:
    """The positions of this process's latest appends, which are no news to it."""

    def __init__(self) -> None:
        self.pending = range(0)
        """The positions of the rows whose commit is under way."""
        self.committed: deque[range] = deque(maxlen=1_000)

    def confirm(self) -> None:
        if self.pending:
            self.committed.append(self.pending)

    def skip(self, position: int) -> int:
        """Return the end of the unbroken run of this process's rows that follows a position."""
        while self.committed and self.committed[0].start <= position + 1:
            position = max(position, self.committed.popleft()[-1])
        return position


class SqliteListener(Listener):
    """Polls the log for other processes' rows, for as long as there is a topic to listen for."""

    def __init__(self, database: Database, connection: sqlite3.Connection, own: OwnRows) -> None:
        self._database = database
        self._connection = connection
        self._own = own
        self._topics: set[Topic] = set()
        self._added: set[Topic] = set()
        self._wanted = asyncio.Event()
        self._position: int | None = None

    def add(self, topic: Topic) -> None:
        self._topics.add(topic)
        self._added.add(topic)
        self._wanted.set()

    def remove(self, topic: Topic) -> None:
        self._topics.remove(topic)
        self._added.discard(topic)
        if not self._topics:
            self._wanted.clear()
            self._position = None

    async def changed(self) -> Collection[Topic]:
        while True:
            await self._wanted.wait()
            await asyncio.sleep(_POLL_SECONDS)
            with self._database.guarded():
                changed = self._poll() | self._added
            self._added = set()
            if changed:
                return changed

    def _poll(self) -> set[Topic]:
        if not self._topics:
            return set()
        ((head,),) = self._connection.execute("SELECT IFNULL(MAX(rowid), 0) FROM stored_events")
        after = self._position = self._own.skip(head if self._position is None else self._position)
        if head <= after or after + 1 in self._own.pending:
            return set()
        upto = min(head, after + _MOST_ROWS)
        ((games, players),) = self._connection.execute(_CHANGED, {"after": after, "upto": upto})
        self._position = upto
        changed = [Topic("game", game_id) for game_id in _decode(games)]
        changed += [Topic("player", player) for player in _decode(players)]
        return self._topics.intersection(changed)

    async def close(self) -> None:
        self._connection.close()
