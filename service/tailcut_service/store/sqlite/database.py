"""The database in a file."""

import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteTrackingRecorder

from tailcut_service.store.database import Database, HeadReader, Listener
from tailcut_service.store.errors import InUse, StoreError, Unavailable
from tailcut_service.store.sql import Row, Sql
from tailcut_service.store.sqlite.beside_the_log import KEEP_BESIDE_THE_LOG, SET_UP, beside_as_json
from tailcut_service.store.sqlite.connections import (
    BUSY_SECONDS,
    SQLITE,
    SqliteSql,
    connect,
    datastore,
)
from tailcut_service.store.sqlite.watching import OwnRows, SqliteHeadReader, SqliteListener
from tailcut_service.store.writes import Write

_MIGRATION_SECONDS = 3_600
_CHANGES_PER_CHECKPOINT = 1_000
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


class SqliteDatabase(Database):
    dialect = SQLITE
    driver_error = sqlite3.Error

    recorder: SQLiteApplicationRecorder

    def __init__(self, location: str, *, create: bool, label: str | None = None) -> None:
        self.label = label or location
        path = Path(location).expanduser().absolute()
        self._path = str(path)
        _require_file(path, self.label, create=create)
        self._readers = datastore(self._path)
        self.recorder = SQLiteApplicationRecorder(self._readers)
        self._tracker = SQLiteTrackingRecorder(self._readers)
        self._writer: sqlite3.Connection | None = None
        self._writing = threading.Lock()
        self._checkpointed_at = 0
        self._own = OwnRows()

    def append(self, writes: Sequence[Write]) -> int:
        events = [row for write in writes for row in write.rows]
        with self._write() as cursor:
            # The recorder would go row by row, and each row would wait for the interpreter lock.
            for start in range(0, len(events), _ROWS_PER_INSERT):
                some, values = events[start : start + _ROWS_PER_INSERT], list[object]()
                for it in some:
                    values += it.originator_id, it.originator_version, it.topic, it.state
                more = ",(?,?,?,?)" * (len(some) - 1)
                cursor.execute(self.recorder.insert_events_statement + more, values)
            last = cursor.lastrowid or 0
            self._own.pending = range(last - len(events) + 1, last + 1)
            cursor.execute(KEEP_BESIDE_THE_LOG, beside_as_json(writes))
        return last

    def probe(self) -> None:
        with self.transaction() as sql:  # Large enough to need room on the disk.
            sql.run("REPLACE INTO tailcut_meta VALUES ('probe', ?)", [secrets.token_hex(16_384)])

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        with self.guarded(), self._readers.get_connection(commit=False) as connection:
            cursor = connection.cursor().sqlite_cursor
            return SqliteSql(cursor, self._tracker).run(statement, parameters)

    def states(self, statement: str, parameters: Sequence[object]) -> list[bytes]:
        # As one value, or on a busy server each row would wait for the interpreter lock.
        joined = (
            f"SELECT CAST(group_concat(IFNULL(state, ''), char(30)) AS BLOB) FROM ({statement})"
        )
        ((lines,),) = self.query(joined, parameters)
        return [] if lines is None else bytes(lines).split(b"\x1e")

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[Sql]:
        with self._write() as cursor:  # The file's one write lock stands for every named one.
            yield SqliteSql(cursor, self._tracker)

    @contextmanager
    def _write(self) -> Iterator[sqlite3.Cursor]:
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise Unavailable(f"Cannot use {self.label}: database is locked")
        try:
            with self.guarded():
                writer = self._writer = self._writer or self._connect_writer()
                try:
                    yield writer.execute("BEGIN IMMEDIATE")
                    writer.commit()
                    self._own.confirm()
                finally:
                    self._own.pending = range(0)
                    writer.rollback()  # A commit that fails can leave its transaction open.
                if writer.total_changes - self._checkpointed_at >= _CHANGES_PER_CHECKPOINT:
                    self._checkpoint(writer)
        finally:
            self._writing.release()

    def _connect_writer(self) -> sqlite3.Connection:
        connection = connect(self._path)
        connection.executescript(SET_UP)
        return connection

    def _checkpoint(self, writer: sqlite3.Connection) -> None:
        """Under the write lock, which SQLite's own checkpoints do not take.

        Before 3.51.3, a checkpoint that begins as another connection commits can lose commits.
        """
        self._checkpointed_at = writer.total_changes
        with suppress(sqlite3.Error, StoreError):  # What was committed is safe where it is.
            try:
                writer.execute("BEGIN IMMEDIATE")
                self.query("PRAGMA wal_checkpoint(PASSIVE)")
            finally:
                writer.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[Sql]:
        with self.guarded(), self._readers.transaction(commit=False) as cursor:
            yield SqliteSql(cursor.sqlite_cursor, self._tracker)

    @contextmanager
    def inspection(self) -> Iterator[Sql]:
        with self.guarded():
            try:
                with closing(connect(self._path, _MIGRATION_SECONDS)) as connection:
                    yield SqliteSql(connection.execute("BEGIN"), self._tracker)
            except sqlite3.DatabaseError as error:
                if _code(error) != sqlite3.SQLITE_NOTADB:
                    raise
                raise StoreError(f"{self.label} is not a Tailcut database: {error}.") from None

    @contextmanager
    def migration(self) -> Iterator[Sql]:
        """With a write-ahead log, every open connection stands in the way of an exclusive one."""
        with self.guarded():
            try:
                with closing(connect(self._path, busy_seconds=0)) as connection:
                    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                    yield SqliteSql(connection.execute("BEGIN EXCLUSIVE"), self._tracker)
                    connection.commit()
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY:
                    raise
                raise InUse(self.label) from None

    def recorder_statements(self) -> list[str]:
        return [*self.recorder.create_table_statements, *self._tracker.create_table_statements]

    def prepare_for_writing(self) -> None:
        """A copy or a restored file has no write-ahead log, and then a reader blocks writes."""
        give_up = time.monotonic() + BUSY_SECONDS
        with self.guarded(), closing(connect(self._path)) as connection:
            while True:
                try:
                    ((mode,),) = connection.execute("PRAGMA journal_mode = WAL")
                    break
                except sqlite3.OperationalError:  # The switch may not wait for a lock.
                    if time.monotonic() > give_up:
                        raise
                    time.sleep(0.01)
        if mode != "wal":
            raise StoreError(f"{self.label} cannot have a write-ahead log. Use a local disk.")

    def head_reader(self) -> HeadReader:
        with self.guarded():
            return SqliteHeadReader(self, connect(self._path))

    def listener(self) -> Listener:
        with self.guarded():
            return SqliteListener(self, connect(self._path), self._own)

    def close(self) -> None:
        self._readers.close()
        if self._writer is not None and self._writing.acquire(timeout=0.5):
            self._writer.close()
            self._writing.release()

    def _is_outage(self, error: BaseException) -> bool:
        return _code(error) in _OUTAGES

    def _is_conflict(self, error: BaseException) -> bool:
        return isinstance(error, sqlite3.IntegrityError)


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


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
