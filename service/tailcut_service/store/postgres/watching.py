"""Noticing other processes' writes, on the event loop's own connections, which reopen."""

import asyncio
import secrets
import time
import zlib
from collections.abc import Collection, Sequence
from contextlib import suppress

import msgspec
import psycopg

from tailcut_service.store.database import Database, HeadReader, Heads, Listener, Topic
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.postgres.address import Address
from tailcut_service.store.sql import Row

_LINGER_SECONDS = 10
_CHANNELS = 256

_HEADS = """
SELECT value,
    (SELECT COALESCE(json_object_agg(id, (
        SELECT COALESCE(MAX(originator_version), 0) FROM stored_events WHERE originator_id = id
    )), '{}')::text FROM json_array_elements_text($1) AS id),
    (SELECT COALESCE(json_object_agg(id, revision), '{}')::text FROM players WHERE revision > $2),
    (SELECT COALESCE(MAX(id), 0) FROM rulings),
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


class News:
    """How one process spells its notifications, and reads those of the others.

    PostgreSQL scans all of a listener's channels for every notification, so topics share a fixed
    number of channels, and the payload names the topic.
    """

    def __init__(self, schema: str) -> None:
        self._prefix = f"tailcut_{zlib.crc32(schema.encode()):08x}"
        self._origin = secrets.token_hex(8)

    def channel(self, topic: Topic) -> str:
        return f"{self._prefix}_{zlib.crc32(topic.id.encode()) % _CHANNELS}"

    def notification(self, topic: Topic) -> tuple[str, str]:
        """Return the channel and the payload that tell the others of news of a topic."""
        return self.channel(topic), f"{self._origin} {topic.kind} {topic.id}"

    def topic_of(self, payload: str) -> Topic | None:
        """Return the topic of a notification, or None if this process sent it."""
        match payload.split():
            case [origin, "game" | "player" as kind, id_] if origin != self._origin:
                return Topic(kind, id_)
        return None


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
    """Listens on the channels of the topics that are wanted, and passes over any other topic."""

    def __init__(self, database: Database, address: Address, news: News) -> None:
        self._database = database
        self._address = address
        self._news = news
        self._connection: Connection | None = None
        self._topics: set[Topic] = set()
        self._added: set[Topic] = set()
        self._listening: set[str] = set()
        self._tidied_at = time.monotonic()
        self._stirred = asyncio.Event()

    def add(self, topic: Topic) -> None:
        self._topics.add(topic)
        self._added.add(topic)
        self._stirred.set()

    def remove(self, topic: Topic) -> None:
        self._topics.remove(topic)

    async def changed(self) -> Collection[Topic]:
        try:
            with self._database.guarded():
                while not (changed := await self._hear() & self._topics):
                    pass
                return changed
        except StoreError:
            await self.close()
            raise

    async def _hear(self) -> set[Topic]:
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
        await self._tune(connection, set(map(self._news.channel, heard)))
        async for notice in connection.notifies(timeout=0):
            if topic := self._news.topic_of(notice.payload):
                heard.add(topic)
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
            unused = self._listening - set(map(self._news.channel, self._topics))
            commands += [f"UNLISTEN {name}" for name in unused]
            self._listening -= unused
        if commands:
            await connection.execute("; ".join(commands), prepare=False)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()
