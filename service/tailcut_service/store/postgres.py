"""PostgreSQL, reached by any URL that libpq accepts."""

import asyncio
import inspect
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import psycopg
from eventsourcing.persistence import Tracking
from eventsourcing.postgres import (
    ConnectionPool,
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresTrackingRecorder,
)
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row, tuple_row

from tailcut_service.store.database import Database, Head, Pulse, Row, Sql, head_query
from tailcut_service.store.errors import StoreError, Unavailable

_PATIENCE_SECONDS = 2
_MOST_CONNECTIONS = 10
_QUIET_SECONDS = 0.5

# A host that vanishes without closing its sockets is noticed within seconds. The URL overrides.
_DEFAULTS = {
    "fallback_application_name": "tailcut",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "2",
    "tcp_user_timeout": "9000",
}


class _Recorder(PostgresApplicationRecorder):
    """Without the library's ten blind retries, which turn an outage into a long wait."""

    insert_events = inspect.unwrap(PostgresApplicationRecorder.insert_events)
    select_notifications = inspect.unwrap(PostgresApplicationRecorder.select_notifications)
    max_notification_id = inspect.unwrap(PostgresApplicationRecorder.max_notification_id)


class _Tracker(PostgresTrackingRecorder):
    max_tracking_id = inspect.unwrap(PostgresTrackingRecorder.max_tracking_id)


class _Sql(Sql):
    def __init__(self, connection: psycopg.Connection[DictRow], tracker: _Tracker) -> None:
        self._connection = connection
        self._tracker = tracker

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        # psycopg's own placeholders are parsed in Python, which is slow for an insert of many rows.
        first, *rest = statement.split("?")
        numbered = first + "".join([f"${place}{part}" for place, part in enumerate(rest, 1)])
        with psycopg.RawCursor(self._connection, row_factory=tuple_row) as cursor:
            # Unprepared, since the best plan depends on the values.
            cursor.execute(numbered, parameters or None, prepare=False, binary=True)
            return cursor.fetchall() if cursor.description else []

    def track(self, name: str, position: int) -> None:
        self._tracker._insert_tracking(self._connection.cursor(), Tracking(name, position))


class PostgresDatabase(Database):
    position_column = "notification_id"
    tracking_table = "notification_tracking"
    driver_error = psycopg.Error

    appender: _Recorder
    tracker: _Tracker

    def __init__(self, url: str) -> None:
        self._conninfo, self.label = _read_url(url)
        self._backends: WeakValueDictionary[int, psycopg.Connection[DictRow]] = (
            WeakValueDictionary()
        )
        self._datastore = PostgresDatastore(
            "", "", "", "", "", lock_timeout=_PATIENCE_SECONDS, originator_id_type="text"
        )
        # The library's own pool takes no URL.
        self._datastore.pool = ConnectionPool(
            self._conninfo,
            connection_class=psycopg.Connection[DictRow],
            kwargs={"row_factory": dict_row, "autocommit": True},
            configure=self._configure,
            min_size=1,
            max_size=_MOST_CONNECTIONS,
            timeout=_PATIENCE_SECONDS,
            reconnect_timeout=_PATIENCE_SECONDS,  # Backing off for longer would delay recovery.
            open=False,
        )
        with self.guarded():
            # A pool would hide why it cannot connect.
            with psycopg.connect(self._conninfo) as connection:
                (schema,) = connection.execute("SELECT current_schema()").fetchall()[0]
            if schema is None:
                raise StoreError(f"Cannot use {self.label}: its search_path names no schema.")
            self._datastore.schema = schema
            self.appender = self.reader = _Recorder(self._datastore)
            self.tracker = _Tracker(self._datastore)

    def _configure(self, connection: psycopg.Connection[DictRow]) -> None:
        # A stalled process must not keep the log's lock, and a commit must mean that it is on disk.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'")
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
        self._backends[connection.info.backend_pid] = connection

    def is_own(self, notice: psycopg.Notify) -> bool:
        """Whether it announces a commit that was made through this object."""
        sender = self._backends.get(notice.pid)
        return sender is not None and not sender.closed

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.guarded(), self._datastore.get_connection() as connection:
            return _Sql(connection, self.tracker).run(statement, parameters)

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[Sql]:
        with self.guarded(), self._datastore.transaction(commit=True) as cursor:
            sql = _Sql(cursor.connection, self.tracker)
            if lock is not None:
                sql.run("SELECT pg_advisory_xact_lock(?)", [zlib.crc32(f"tailcut {lock}".encode())])
            yield sql

    @contextmanager
    def snapshot(self) -> Iterator[Sql]:
        with self.transaction() as sql:
            sql.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            sql.run("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield sql

    def table_names(self) -> set[str]:
        rows = self.query("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return {name for (name,) in rows}

    def is_foreign(self, tables: set[str]) -> bool:
        return not tables.isdisjoint({"players", "stored_events", self.tracking_table})

    def create_recorder_tables(self) -> None:
        with self.transaction(lock="schema"):
            existing = self.table_names()
            if self.appender.events_table_name not in existing:
                self.appender.create_table()
            if self.tracking_table not in existing:
                self.tracker.create_table()
            self._datastore.register_type_adapters()

    def pulse(self) -> Pulse:
        return _Pulse(self, self._conninfo, self.appender.channel_name)

    def close(self) -> None:
        self._datastore.pool.close(timeout=0.5)

    def _is_outage(self, error: BaseException) -> bool:
        return isinstance(
            error,
            psycopg.OperationalError
            | psycopg.InterfaceError
            | psycopg.errors.ReadOnlySqlTransaction
            | psycopg.errors.IdleInTransactionSessionTimeout,
        )

    def _is_conflict(self, error: BaseException) -> bool:
        return isinstance(error, psycopg.errors.UniqueViolation)

    def _after_outage(self) -> None:
        if not self._datastore.pool.closed:
            self._datastore.pool.drain()


def _read_url(url: str) -> tuple[str, str]:
    """The connection string, and a name for it that leaves out the password."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        # libpq's own message may quote the password.
        raise StoreError(
            "The database URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with libpq's parameters and with special characters percent-encoded."
        ) from None
    # libpq would read part of a password as the host or the name, which messages show.
    place_and_name = re.sub(r"^\w+://([^@/]*@)?", "", url).partition("?")[0]
    if "@" in place_and_name:
        raise StoreError("The database URL has a stray @. Percent-encode the password.")
    if "=" in place_and_name:
        raise StoreError("The database URL has a stray =. Begin its parameters with ?.")
    if not set(str(given.get("port", ""))) <= set("0123456789,"):
        raise StoreError("The database URL's port is not a number. Percent-encode the password.")
    defaults: dict[str, Any] = dict(_DEFAULTS)
    if "PGCONNECT_TIMEOUT" not in os.environ:
        defaults["connect_timeout"] = _PATIENCE_SECONDS
    place = ":".join(str(given[part]) for part in ("host", "port") if part in given)
    label = (
        f"PostgreSQL database {given.get('dbname', '(default)')} at {place or 'the default host'}"
    )
    return make_conninfo("", **(defaults | given)), label


class _Pulse(Pulse):
    """Two connections that reopen themselves: one asks for the head, and one listens."""

    _QUERY = head_query(PostgresDatabase.position_column)

    def __init__(self, database: PostgresDatabase, conninfo: str, channel: str) -> None:
        self._database = database
        self._conninfo = conninfo
        self._channel = channel
        self._asker: psycopg.AsyncConnection[Row] | None = None
        self._listener: psycopg.AsyncConnection[Row] | None = None

    async def head(self) -> Head:
        if self._asker is not None:
            with suppress(Unavailable):  # The server may have restarted since the last time.
                return await self._ask(self._asker)
        self._asker = await self._connect()
        return (await self._ask(self._asker))._replace(reconnected=True)

    async def _ask(self, connection: psycopg.AsyncConnection[Row]) -> Head:
        try:
            with self._database.guarded():
                cursor = await connection.execute(self._QUERY, prepare=True)
                return Head(*(await cursor.fetchall())[0])
        except StoreError:
            self._asker = None
            await connection.close()
            raise

    async def changed(self) -> None:
        try:
            with self._database.guarded():
                if self._listener is None:
                    self._listener = await self._connect()
                    await self._listener.execute(f"LISTEN {self._channel}")
                    return
                async with aclosing(self._listener.notifies(timeout=_QUIET_SECONDS)) as notices:
                    async for notice in notices:
                        if not self._database.is_own(notice):
                            return
        except StoreError:
            if self._listener is not None:
                await self._listener.close()
            self._listener = None
            await asyncio.sleep(_QUIET_SECONDS)

    async def _connect(self) -> psycopg.AsyncConnection[Row]:
        with self._database.guarded():
            return await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True)

    async def close(self) -> None:
        for connection in (self._asker, self._listener):
            if connection is not None:
                await connection.close()
