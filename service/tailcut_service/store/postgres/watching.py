"""Noticing other processes' writes, on the event loop's own connections, which reopen."""

import asyncio
import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

import msgspec
import psycopg

from tailcut_service.store.database import Database, HeadReader, Heads, Listener, Topic
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.postgres.address import Address
from tailcut_service.store.sql import Row

_LINGER_SECONDS = 10

_HEADS = """
SELECT value,
    (SELECT COALESCE(json_object_agg(id, (
        SELECT COALESCE(MAX(originator_version), 0) FROM stored_events WHERE originator_id = id
    )), '{}')::text FROM json_array_elements_text($1) AS id),
    (SELECT COALESCE(json_object_agg(id, revision), '{}')::text FROM players WHERE revision > $2),
    last.*
FROM tailcut_meta LEFT JOIN (
    SELECT notification_id, originator_id, originator_version, COALESCE(state, '')
    FROM stored_events ORDER BY notification_id DESC LIMIT 1
) AS last ON TRUE WHERE name = 'format'
"""
# The plan is made once, perhaps while the tables are still empty.
_PLAN_ONCE = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off"

_encode = msgspec.json.Encoder().encode

Connection = psycopg.AsyncConnection[Row]


def channel(topic: Topic) -> str:
    """Return a topic's channel. Ids are too long for a name, and a shared one only costs a look."""
    return f"tailcut_{topic.kind}_{zlib.crc32(topic.id.encode()):08x}"


async def _connect(address: Address) -> Connection:
    connection = await Connection.connect(
        address.conninfo(), autocommit=True, cursor_factory=psycopg.AsyncRawCursor
    )
    try:
        address.prefer(connection.info)
        for statement, parameters in address.session():
            await psycopg.AsyncCursor(connection).execute(statement, parameters)
        await connection.execute(_PLAN_ONCE)
    except BaseException:
        await connection.close()
        raise
    return connection


class PostgresHeadReader(HeadReader):
    """Reads the heads over one connection, which it opens again after a failure."""

    def __init__(self, database: Database, address: Address) -> None:
        self._database = database
        self._address = address
        self._connection: Connection | None = None

    async def read(self, game_ids: Sequence[str], players_revision: int) -> Heads:
        question = [_encode(game_ids).decode(), players_revision]
        if self._connection is not None:
            with suppress(Unavailable):  # The server may have restarted since the last time.
                return await self._ask(self._connection, question)
        with self._database.guarded():
            self._connection = await _connect(self._address)
        return (await self._ask(self._connection, question))._replace(reconnected=True)

    async def _ask(self, connection: Connection, question: Sequence[object]) -> Heads:
        try:
            with self._database.guarded():
                cursor = await connection.execute(_HEADS, question, prepare=True, binary=True)
                (found,) = await cursor.fetchall()
        except StoreError:
            await self.close()
            raise
        return Heads.of(found)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()


class PostgresListener(Listener):
    """Listens on a channel for each topic, so a server hears only what its clients wait for."""

    def __init__(self, database: Database, address: Address, origin: str) -> None:
        self._database = database
        self._address = address
        self._origin = origin
        self._connection: Connection | None = None
        self._topics: dict[str, set[Topic]] = defaultdict(set)
        self._added: set[str] = set()
        self._listening: set[str] = set()
        self._tidied_at = time.monotonic()
        self._stirred = asyncio.Event()

    def add(self, topic: Topic) -> None:
        self._topics[channel(topic)].add(topic)
        self._added.add(channel(topic))
        self._stirred.set()

    def remove(self, topic: Topic) -> None:
        name = channel(topic)
        self._topics[name].remove(topic)
        if not self._topics[name]:
            del self._topics[name]

    async def changed(self) -> Collection[Topic]:
        try:
            with self._database.guarded():
                while True:
                    names = await self._hear()
                    if changed := [it for name in names for it in self._topics.get(name, ())]:
                        return changed
        except StoreError:
            await self.close()
            raise

    async def _hear(self) -> set[str]:
        if self._connection is None:
            while not self._topics:
                self._stirred.clear()
                await self._stirred.wait()
            self._connection = await _connect(self._address)
            self._added, self._listening = set(self._topics), set()
        connection = self._connection
        if not self._added:
            await self._until_stirred(connection.fileno())
        heard, self._added = self._added, set()
        await self._tune(connection, heard)
        async for notice in connection.notifies(timeout=0):
            if notice.payload != self._origin:
                heard.add(notice.channel)
        return heard

    async def _until_stirred(self, socket: int) -> None:
        loop = asyncio.get_running_loop()
        self._stirred.clear()
        loop.add_reader(socket, self._stirred.set)
        try:
            await self._stirred.wait()
        finally:
            loop.remove_reader(socket)

    async def _tune(self, connection: Connection, wanted: set[str]) -> None:
        """Listen on new channels, and drop unused ones after a while, since long polls return."""
        commands = [f"LISTEN {name}" for name in wanted - self._listening]
        self._listening |= wanted
        if time.monotonic() - self._tidied_at > _LINGER_SECONDS:
            self._tidied_at = time.monotonic()
            commands += [f"UNLISTEN {name}" for name in self._listening - self._topics.keys()]
            self._listening &= self._topics.keys()
        if commands:
            await connection.execute("; ".join(commands), prepare=False)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()
