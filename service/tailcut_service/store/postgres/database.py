"""The database on a server."""

import inspect
import secrets
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec
import psycopg
from eventsourcing.persistence import Tracking
from eventsourcing.postgres import (
    PostgresApplicationRecorder,
    PostgresDatastore,
    PostgresTrackingRecorder,
)
from psycopg.rows import DictRow, dict_row, tuple_row
from psycopg_pool import ConnectionPool

from tailcut_service.store.database import LOG_LOCK, Database, HeadReader, Listener, Topic
from tailcut_service.store.errors import InUse, StoreError
from tailcut_service.store.postgres.address import TIMEOUT_SECONDS, Address
from tailcut_service.store.postgres.watching import News, PostgresHeadReader, PostgresListener
from tailcut_service.store.sql import Dialect, Row, Sql
from tailcut_service.store.writes import Write

POSTGRESQL = Dialect(
    name="postgresql",
    position="notification_id",
    tracking_table="notification_tracking",
    integer="BIGINT",
    real="DOUBLE PRECISION",
    text='TEXT COLLATE "C"',
    as_in_the_log='COLLATE "default"',
    clustered="",
    skip_locked="FOR UPDATE SKIP LOCKED",
    last_position="SELECT pg_sequence_last_value("
    "pg_get_serial_sequence('stored_events', 'notification_id'))",
    first_of_month="{0} + 1 - date_part('day', DATE '0001-01-01' + ({0} - 1)::int)::int",
)

_MOST_CONNECTIONS = 11  # One for each thread of a server that may want one, so that none waits.
_SERVER_LOOKS_WITHIN_SECONDS = 1.2
_encode = msgspec.json.Encoder().encode

Connection = psycopg.Connection[DictRow]


class _Datastore(PostgresDatastore):
    def register_type_adapters(self) -> None:
        """Register none: appends need none, and the library leaves the schema unquoted."""


class _Recorder(PostgresApplicationRecorder):
    """The library's recorder without its ten blind retries, which make an outage a long wait."""

    select_events = inspect.unwrap(PostgresApplicationRecorder.select_events)
    select_notifications = inspect.unwrap(PostgresApplicationRecorder.select_notifications)
    max_notification_id = inspect.unwrap(PostgresApplicationRecorder.max_notification_id)


class _Sql(Sql):
    dialect = POSTGRESQL

    def __init__(self, connection: Connection, tracker: PostgresTrackingRecorder) -> None:
        self._connection = connection
        self._tracker = tracker

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        # psycopg's own placeholders are parsed in Python, which is slow for an insert of many rows.
        first, *rest = statement.split("?")
        numbered = first + "".join([f"${place}{part}" for place, part in enumerate(rest, 1)])
        with psycopg.RawCursor(self._connection, row_factory=tuple_row) as cursor:
            # Unprepared, since the best plan depends on the values.
            cursor.execute(numbered, parameters or None, prepare=False, binary=True)
            return [] if cursor.rownumber is None else cursor.fetchall()

    def pages(self, statement: str, size: int) -> Iterator[list[Row]]:
        self.run(f"DECLARE pages NO SCROLL CURSOR FOR {statement}")
        while page := self.run(f"FETCH {size} FROM pages"):
            yield page
        self.run("CLOSE pages")

    def track(self, tracking: Tracking) -> None:
        self._connection.execute(self._tracker.insert_tracking_statement, vars(tracking))

    def lock(self, name: str) -> None:
        if name == LOG_LOCK:  # These are the keys that `tailcut_append` uses.
            self.run("SELECT pg_advisory_xact_lock('stored_events'::regclass::oid::integer, 0)")
        else:  # Each schema has locks of its own.
            self.run(
                "SELECT pg_advisory_xact_lock(oid::integer, ?::integer) FROM pg_namespace "
                "WHERE nspname = current_schema()",
                [zlib.crc32(name.encode()) >> 1],
            )

    def analyze(self, tables: Iterable[str]) -> None:
        self.run(f"ANALYZE {', '.join(tables)}")

    def table_names(self) -> set[str]:
        found = self.run("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return {name for (name,) in found}


class PostgresDatabase(Database):
    """A schema in PostgreSQL, reached through a pool of connections."""

    dialect = POSTGRESQL
    driver_error = psycopg.Error

    recorder: _Recorder

    def __init__(self, url: str) -> None:
        self._address = Address(url)
        self.label = self._address.label
        self._datastore = _Datastore("", "", "", "", "", originator_id_type="text")
        # The library's own pool takes no URL.
        self._pool = self._datastore.pool = ConnectionPool(  # type: ignore[assignment]
            self._address.conninfo,
            connection_class=Connection,
            kwargs={"row_factory": dict_row, "autocommit": True},
            configure=self._configure,
            min_size=1,
            max_size=_MOST_CONNECTIONS,
            num_workers=2,
            timeout=TIMEOUT_SECONDS * self._address.hosts,
            reconnect_timeout=TIMEOUT_SECONDS,  # Backing off for longer would delay recovery.
            open=False,
        )
        with self.guarded(), self._connect() as connection:  # A pool would hide why it cannot.
            (found,) = connection.execute("SELECT current_schema()")
        if found["current_schema"] is None:
            raise StoreError(f"Cannot use {self.label}: its search_path names no schema.")
        self._datastore.schema = found["current_schema"]
        self._news = News(found["current_schema"])
        self.recorder = _Recorder(self._datastore)
        self._tracker = PostgresTrackingRecorder(self._datastore)

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        conninfo = self._address.conninfo()
        with Connection.connect(conninfo, autocommit=True, row_factory=dict_row) as connection:
            self._configure(connection)
            yield connection

    def _configure(self, connection: Connection) -> None:
        self._address.prefer(connection.info)
        for statement, parameters in self._address.session():
            connection.execute(statement, parameters)
        with suppress(psycopg.DataError, psycopg.ProgrammingError):  # Not every server can.
            # A query then stops when the process that wanted it has been ended.
            connection.execute("SET client_connection_check_interval = '1s'")

    def append(self, writes: Sequence[Write]) -> int:
        topics = [Topic("game", write.game) for write in writes]
        topics += [Topic("player", player) for write in writes for player in write.players]
        batch = {
            "news": [self._news.notification(topic) for topic in topics],
            "invitations": [fate for write in writes for fate in write.invitations],
            "packed": [(write.game, write.packed) for write in writes if write.packed],
            "games": [write.game for write in writes],
            "ended": [write.game for write in writes if not write.live],
            "live": [write.live for write in writes if write.live],
            "turns": [turn for write in writes for turn in write.turns],
            "reseated": [write.game for write in writes if write.members is not None],
            "members": [member for write in writes for member in write.members or ()],
            "told": [notice for write in writes for notice in write.notices],
            "rows": [
                (row.originator_id, row.originator_version, row.topic, row.state)
                for write in writes
                for row in write.rows
            ],
        }
        with self.guarded(), self._datastore.get_connection() as connection:
            cursor = psycopg.RawCursor(connection, row_factory=tuple_row)
            cursor.execute("SELECT tailcut_append($1)", [_encode(batch).decode()], prepare=True)
            return int(cursor.fetchall()[0][0])

    def probe(self) -> None:
        self.append([])
        with self.transaction(lock="probe") as sql:
            numbering = "pg_get_serial_sequence('stored_events', 'notification_id')"
            if sql.run(f"SELECT has_sequence_privilege({numbering}, 'USAGE, UPDATE')") != [(True,)]:
                raise StoreError(f"Cannot use {self.label}: permission denied for its sequence")
            sql.run("DELETE FROM tailcut_meta WHERE name = 'probe'")
            sql.insert("tailcut_meta", [("probe", secrets.token_hex(16))])

    @contextmanager
    def reading(self) -> Iterator[Sql]:
        with self.guarded(), self._datastore.get_connection() as connection:
            yield _Sql(connection, self._tracker)

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[Sql]:
        with self.guarded(), self._datastore.transaction(commit=True) as cursor:
            sql = _Sql(cursor.connection, self._tracker)
            if lock is not None:
                sql.lock(lock)
            yield sql

    @contextmanager
    def snapshot(self) -> Iterator[Sql]:
        with self.guarded(), self._datastore.transaction() as cursor:
            cursor.execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; "
                "SET LOCAL idle_in_transaction_session_timeout = 0"
            )
            yield _Sql(cursor.connection, self._tracker)

    @contextmanager
    def inspection(self) -> Iterator[Sql]:
        with self.transaction() as sql:
            for limit in ("statement", "lock", "idle_in_transaction_session"):
                sql.run(f"SET LOCAL {limit}_timeout = 0")
            sql.lock("schema")
            yield sql

    @contextmanager
    def migration(self) -> Iterator[Sql]:
        """Lock tailcut_meta, and raise InUse if a server shows itself by waiting to read it."""
        with self.inspection() as sql:
            if "tailcut_meta" in sql.table_names():
                sql.run(f"SET LOCAL lock_timeout = '{TIMEOUT_SECONDS}s'")
                try:
                    sql.run("LOCK TABLE tailcut_meta")
                except psycopg.errors.LockNotAvailable:
                    raise InUse(self.label) from None
                until = time.monotonic() + _SERVER_LOOKS_WITHIN_SECONDS
                while time.monotonic() < until:
                    time.sleep(0.02)
                    if sql.run(
                        "SELECT 1 FROM pg_locks WHERE relation = 'tailcut_meta'::regclass "
                        "AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
                    ):
                        raise InUse(self.label)
            yield sql

    def recorder_statements(self) -> list[str]:
        statements = (*self.recorder.sql_create_statements, *self._tracker.sql_create_statements)
        return [it.as_string() for it in statements if "IF NOT EXISTS" in it.as_string()]

    def prepare_for_writing(self) -> None:
        ((encoding,),) = self.query("SHOW server_encoding")
        if encoding != "UTF8":
            raise StoreError(
                f"{self.label} has the encoding {encoding}, and names need UTF8. Make a database "
                "with createdb -E UTF8 -T template0; tailcut copy moves games to it."
            )
        # A pooler that shares backends gives two sessions the same one, or one session several.
        with self.guarded(), self._connect() as one, self._connect() as other:
            ask = "SELECT pg_backend_pid()"
            backends = [
                (it is one, it.execute(ask, prepare=False).fetchall()[0]["pg_backend_pid"])
                for it in (one, one, other, other) * 5
            ]
        if len(set(backends)) != 2 or len({pid for _, pid in backends}) != 2:
            raise StoreError(f"{self.label} is behind a pooler that must be in session mode.")

    def head_reader(self) -> HeadReader:
        return PostgresHeadReader(self, self._address)

    def listener(self) -> Listener:
        return PostgresListener(self, self._address, self._news)

    def close(self) -> None:
        self._pool.close(timeout=0.5)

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
        if not self._pool.closed:
            self._pool.drain()
