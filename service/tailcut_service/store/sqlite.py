"""SQLite: one file, synced before each commit returns."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from eventsourcing.persistence import StoredEvent, Tracking
from eventsourcing.sqlite import (
    SQLiteApplicationRecorder,
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteCursor,
    SQLiteDatastore,
    SQLiteTrackingRecorder,
)

from tailcut_service.store.database import Database, Head, Pulse, Row, Sql, head_query
from tailcut_service.store.errors import StoreError, Unavailable

_BUSY_SECONDS = 3
_POLL_SECONDS = 0.01
_ROWS_PER_INSERT = 64  # The driver keeps a prepared statement for each length.
_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    # FULL syncs each commit, and macOS needs fullfsync for that to reach the disk.
    # secure_delete keeps an erased name from lingering in a free page.
    for pragma in ("synchronous = FULL", "fullfsync = ON", "secure_delete = FAST"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


class _Pool(SQLiteConnectionPool):
    """The library's pool leaves syncing to the build, and reads the path as a URI."""

    def _create_connection(self) -> SQLiteConnection:
        connection = _connect(self.db_name)
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)

    def put_connection(self, conn: SQLiteConnection) -> None:
        try:
            conn.rollback()  # A commit that fails can leave its transaction open.
        finally:
            super().put_connection(conn)


class _Appender(SQLiteApplicationRecorder):
    """The library inserts row by row, and each row would wait for the interpreter lock."""

    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **_: object
    ) -> Sequence[int]:
        for start in range(0, len(stored_events), _ROWS_PER_INSERT):
            some = stored_events[start : start + _ROWS_PER_INSERT]
            values: list[object] = []
            for event in some:
                values += event.originator_id, event.originator_version, event.topic, event.state
            c.execute(self.insert_events_statement + ",(?,?,?,?)" * (len(some) - 1), values)
        last = c.sqlite_cursor.lastrowid or 0
        return range(last - len(stored_events) + 1, last + 1)


def _datastore(path: str, connections: int) -> SQLiteDatastore:
    datastore = SQLiteDatastore(path, originator_id_type="text")
    datastore.pool = _Pool(db_name=path, pool_size=connections, pool_timeout=_BUSY_SECONDS)
    return datastore


class _Sql(Sql):
    def __init__(self, cursor: SQLiteCursor, tracker: SQLiteTrackingRecorder) -> None:
        self._cursor = cursor
        self._tracker = tracker
        cursor.sqlite_cursor.row_factory = None

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self._cursor.sqlite_cursor.execute(statement, parameters).fetchall()

    def track(self, name: str, position: int) -> None:
        self._tracker._insert_tracking(self._cursor, Tracking(name, position))


class SqliteDatabase(Database):
    position_column = "rowid"
    tracking_table = "tracking"
    driver_error = sqlite3.Error

    appender: _Appender
    tracker: SQLiteTrackingRecorder

    def __init__(self, location: str, *, create: bool) -> None:
        self.label = location
        path = Path(location).expanduser().absolute()
        self._path = str(path)
        _require_file(path, location, create=create)
        # In the library's pool a waiting writer holds up readers, so each kind has its own.
        self._writes = _datastore(self._path, connections=1)
        self._reads = _datastore(self._path, connections=8)
        self.appender = _Appender(self._writes)
        self.reader = SQLiteApplicationRecorder(self._reads)
        self.tracker = SQLiteTrackingRecorder(self._reads)

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.guarded(), self._reads.get_connection(commit=False) as connection:
            return _Sql(connection.cursor(), self.tracker).run(statement, parameters)

    def states(self, statement: str, parameters: Sequence[object]) -> list[bytes]:
        # As one value, or on a busy server each row would wait for the interpreter lock.
        joined = f"SELECT CAST(group_concat(state, char(10)) AS BLOB) FROM ({statement})"
        ((lines,),) = self.query(joined, parameters)
        return bytes(lines).split(b"\n") if lines else []

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[Sql]:
        with self.guarded(), self._writes.get_connection(commit=True) as connection:
            sql = _Sql(connection.cursor(), self.tracker)
            sql.run("BEGIN IMMEDIATE")  # The file's one write lock stands for every named one.
            yield sql
            connection.commit()

    @contextmanager
    def snapshot(self) -> Iterator[Sql]:
        with self.guarded(), self._reads.transaction(commit=False) as cursor:
            yield _Sql(cursor, self.tracker)

    def table_names(self) -> set[str]:
        try:
            rows = self.query("SELECT name FROM sqlite_master WHERE type = 'table'")
        except Unavailable:
            raise
        except StoreError as error:
            raise StoreError(
                f"{self.label} is not a Tailcut database: {error.__cause__}."
            ) from None
        return {name for (name,) in rows}

    def is_foreign(self, tables: set[str]) -> bool:
        return bool(tables)

    def create_recorder_tables(self) -> None:
        self._use_write_ahead_log()
        with self.transaction() as sql:
            for recorder in (self.appender, self.tracker):
                for statement in recorder.create_table_statements:
                    sql.run(statement)

    def _use_write_ahead_log(self) -> None:
        # This switch does not wait for a lock, so processes that start together must try again.
        give_up = time.monotonic() + _BUSY_SECONDS
        with self.guarded(), closing(_connect(self._path)) as connection:
            while True:
                try:
                    connection.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError:
                    if time.monotonic() > give_up:
                        raise
                    time.sleep(_POLL_SECONDS)

    def pulse(self) -> Pulse:
        with self.guarded():
            return _Pulse(self, _connect(self._path))

    def close(self) -> None:
        self._reads.close()
        self._writes.close()

    def _is_outage(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES

    def _is_conflict(self, error: BaseException) -> bool:
        return isinstance(error, sqlite3.IntegrityError)


def _require_file(path: Path, label: str, *, create: bool) -> None:
    if path.is_dir():
        raise StoreError(f"{label} is a folder. Give the path of a database file.")
    if not create and not path.exists():
        raise StoreError(f"There is no database at {label}. Check --database.")
    try:
        # The file holds the seeds of live games, so only its owner may read it.
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        pass
    except OSError as error:
        raise StoreError(f"Cannot create {label}: {error.strerror}.") from None


class _Pulse(Pulse):
    """Polls on the event loop itself: a write-ahead log's reader takes microseconds and no lock."""

    _QUERY = head_query(SqliteDatabase.position_column)

    def __init__(self, database: SqliteDatabase, connection: sqlite3.Connection) -> None:
        self._database = database
        self._connection = connection

    async def head(self) -> Head:
        with self._database.guarded():
            return Head(*self._connection.execute(self._QUERY).fetchall()[0])

    async def changed(self) -> None:
        await asyncio.sleep(_POLL_SECONDS)

    async def close(self) -> None:
        self._connection.close()
