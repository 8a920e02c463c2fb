"""Connections to the file, and transactions on them."""

import sqlite3
from collections.abc import Iterator, Sequence

from eventsourcing.sqlite import (
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteDatastore,
    SQLiteTrackingRecorder,
)

from tailcut_service.store.sql import Dialect, Row, Sql

BUSY_SECONDS = 3

SQLITE = Dialect(
    name="sqlite",
    position="rowid",
    tracking_table="tracking",
    integer="INTEGER",
    real="REAL",
    text="TEXT",
    as_in_the_log="",
    clustered="WITHOUT ROWID",
    skip_locked="",
    first_of_month="{0} + 1 - CAST(strftime('%d', {0} + 1721425) AS INTEGER)",
)

_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # Without it, a sync on macOS need not reach the disk.
    "secure_delete = ON",  # An erased name must not linger in a free page.
    "wal_autocheckpoint = 0",  # See SqliteDatabase._checkpoint.
)


def connect(path: str, busy_seconds: float = BUSY_SECONDS) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path,
        timeout=busy_seconds,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,
    )
    try:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class _Pool(SQLiteConnectionPool):
    """The library's pool leaves syncing to the build, and reads the path as a URI."""

    def _create_connection(self) -> SQLiteConnection:
        connection = connect(self.db_name)
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)


def datastore(path: str) -> SQLiteDatastore:
    """For reading. It opens no connection until it is asked for one."""
    store = SQLiteDatastore(path, originator_id_type="text")
    store.pool = _Pool(db_name=path, pool_size=8, pool_timeout=BUSY_SECONDS)
    return store


class SqliteSql(Sql):
    dialect = SQLITE

    def __init__(self, cursor: sqlite3.Cursor, tracker: SQLiteTrackingRecorder) -> None:
        self._cursor = cursor
        self._tracker = tracker
        cursor.row_factory = None

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self._cursor.execute(statement, parameters).fetchall()

    def pages(self, statement: str, size: int) -> Iterator[list[Row]]:
        self._cursor.execute(statement)
        while page := self._cursor.fetchmany(size):
            yield page

    def track(self, name: str, position: int) -> None:
        tracking = {"application_name": name, "notification_id": position}
        self._cursor.execute(self._tracker.insert_tracking_statement, tracking).fetchall()

    def table_names(self) -> set[str]:
        return {name for (name,) in self.run("SELECT name FROM sqlite_master WHERE type = 'table'")}
