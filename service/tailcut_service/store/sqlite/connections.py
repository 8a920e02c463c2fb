"""Connections to the file, and transactions on them."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from eventsourcing.persistence import Tracking
from eventsourcing.sqlite import (
    SQLiteConnection,
    SQLiteConnectionPool,
    SQLiteDatastore,
    SQLiteTrackingRecorder,
)

from tailcut_service.store.sql import Dialect, Row, Sql

BUSY_SECONDS = 3
IMMUTABLE = "immutable=1"
"""The URI parameter for reading with no locks, where the files for them cannot be made."""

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
    last_position="SELECT MAX(seq) FROM sqlite_sequence WHERE name = 'stored_events'",
    first_of_month="{0} + 1 - CAST(strftime('%d', {0} + 1721425) AS INTEGER)",
)

_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # Without it, a sync on macOS need not reach the disk.
    "secure_delete = ON",  # An erased name must not linger in a free page.
    "wal_autocheckpoint = 0",  # See SqliteDatabase._checkpoint.
)


def uri(path: Path, *, read_only: bool) -> str:
    """Return the URI that opens a file. Opened `read_only`, its folder stays exactly as it is."""
    if not read_only:
        return path.as_uri()
    if Path(f"{path.resolve()}-wal").exists():  # A last connection that could write would empty it.
        return f"{path.as_uri()}?mode=ro"
    if os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK):
        return path.as_uri()  # With mode=ro, SQLite would leave its two working files behind.
    return f"{path.as_uri()}?{IMMUTABLE}"


def connect(file_uri: str, busy_seconds: float = BUSY_SECONDS) -> sqlite3.Connection:
    connection = sqlite3.connect(
        file_uri,
        uri=True,
        timeout=busy_seconds,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class _Pool(SQLiteConnectionPool):
    """The library's pool with our own connections, which always sync their commits."""

    def _create_connection(self) -> SQLiteConnection:
        connection = connect(self.db_name)
        connection.row_factory = sqlite3.Row
        return SQLiteConnection(connection, max_age=None)


def datastore(file_uri: str) -> SQLiteDatastore:
    """Return the pool for reading, which opens no connection until it is asked for one."""
    store = SQLiteDatastore(file_uri, originator_id_type="text")
    store.pool = _Pool(db_name=file_uri, pool_size=8, pool_timeout=BUSY_SECONDS)
    return store


class SqliteSql(Sql):
    """A transaction on SQLite."""

    dialect = SQLITE

    def __init__(self, cursor: sqlite3.Cursor, tracker: SQLiteTrackingRecorder) -> None:
        self._cursor = cursor
        self._tracker = tracker
        cursor.row_factory = None

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self._cursor.execute(statement, parameters).fetchall()

    def states(self, statement: str, parameters: Sequence[object]) -> list[bytes]:
        # As one value, or on a busy server each row would wait for the interpreter lock.
        joined = "CAST(group_concat(IFNULL(state, ''), char(30)) AS BLOB)"
        ((lines,),) = self.run(f"SELECT {joined} FROM ({statement})", parameters)
        return [] if lines is None else bytes(lines).split(b"\x1e")

    def pages(self, statement: str, size: int) -> Iterator[list[Row]]:
        self._cursor.execute(statement)
        while page := self._cursor.fetchmany(size):
            yield page

    def track(self, tracking: Tracking) -> None:
        self._cursor.execute(self._tracker.insert_tracking_statement, vars(tracking)).fetchall()

    def table_names(self) -> set[str]:
        found = self.run("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {name for (name,) in found if not name.startswith("sqlite_")}
