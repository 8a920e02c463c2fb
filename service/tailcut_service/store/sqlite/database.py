"""The database in a file."""

import logging
import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteTrackingRecorder

from tailcut_service.store.database import Database, HeadReader, Listener
from tailcut_service.store.errors import Conflict, InUse, StoreError, Unavailable
from tailcut_service.store.sql import Sql, marks
from tailcut_service.store.sqlite.connections import (
    BUSY_SECONDS,
    IMMUTABLE,
    SQLITE,
    SqliteSql,
    connect,
    datastore,
    uri,
)
from tailcut_service.store.sqlite.watching import OwnRows, SqliteHeadReader, SqliteListener
from tailcut_service.store.writes import Write, keep_entries

_MIGRATION_SECONDS = 3_600
_CHANGES_PER_CHECKPOINT = 1_000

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
    """A SQLite file, with one connection that writes and a pool of those that read."""

    dialect = SQLITE
    driver_error = sqlite3.Error

    recorder: SQLiteApplicationRecorder

    def __init__(
        self, location: str, *, create: bool, read_only: bool = False, label: str | None = None
    ) -> None:
        self.label = label or location
        path = Path(location).absolute()
        _require_file(path, self.label, create=create)
        self._uri = uri(path, read_only=read_only)
        self._unlocked = (path, path.stat().st_mtime_ns) if IMMUTABLE in self._uri else None
        self._readers = datastore(self._uri)
        self.recorder = SQLiteApplicationRecorder(self._readers)
        self._tracker = SQLiteTrackingRecorder(self._readers)
        self._writer: sqlite3.Connection | None = None
        self._writing = threading.Lock()
        self._checkpointed_at = 0
        self._own = OwnRows()

    def append(self, writes: Sequence[Write]) -> int:
        events = [
            (it.originator_id, it.originator_version, it.topic, it.state)
            for write in writes
            for it in write.rows
        ]
        with self.transaction() as sql:
            sql.insert("stored_events (originator_id, originator_version, topic, state)", events)
            games = [write.game for write in writes]
            packed = f"EXISTS (SELECT 1 FROM archive WHERE game IN ({marks(games)}))"
            ((last, is_packed),) = sql.run(f"SELECT last_insert_rowid(), {packed}", games)
            if is_packed:  # Its versions are taken, though their rows have left the unique key.
                raise Conflict(f"{self.label}: a game has been packed")
            sql.insert("archive", [(it.game, it.packed) for it in writes if it.packed])
            self._own.pending = range(last - len(events) + 1, last + 1)
            keep_entries(sql, writes)
            sql.insert("invitations", [fate for write in writes for fate in write.invitations])
            if notices := [notice for write in writes for notice in write.notices]:
                positions = dict(zip([it[:2] for it in events], self._own.pending, strict=True))
                sql.insert("notices", [(2 * positions[it[:2]], *it) for it in notices])
        return int(last)

    def probe(self) -> None:
        with self.transaction() as sql:  # Large enough to need room on the disk.
            sql.run("REPLACE INTO tailcut_meta VALUES ('probe', ?)", [secrets.token_hex(16_384)])

    @contextmanager
    def reading(self) -> Iterator[Sql]:
        with self.guarded(), self._readers.get_connection(commit=False) as connection:
            yield SqliteSql(connection.cursor().sqlite_cursor, self._tracker)

    @contextmanager
    def transaction(self, lock: str | None = None) -> Iterator[Sql]:
        """Take the file's one write lock, which stands for every named one."""
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise Unavailable(f"Cannot use {self.label}: database is locked")
        try:
            with self.guarded():
                writer = self._writer = self._writer or connect(self._uri)
                try:
                    yield SqliteSql(writer.execute("BEGIN IMMEDIATE"), self._tracker)
                    writer.commit()
                    self._own.confirm()
                finally:
                    self._own.pending = range(0)
                    writer.rollback()  # A commit that fails can leave its transaction open.
                if writer.total_changes - self._checkpointed_at >= _CHANGES_PER_CHECKPOINT:
                    self._checkpoint(writer)
        finally:
            self._writing.release()

    def _checkpoint(self, writer: sqlite3.Connection) -> None:
        """Make a checkpoint under the write lock, which SQLite's own checkpoints do not take.

        Before 3.51.3, a checkpoint that begins as another connection commits can lose commits.
        """
        self._checkpointed_at = writer.total_changes
        try:
            writer.execute("BEGIN IMMEDIATE")
            self.query("PRAGMA wal_checkpoint(PASSIVE)")
        except (sqlite3.Error, StoreError) as error:  # What was committed is safe where it is.
            logging.getLogger("tailcut").warning("A checkpoint is put off. %s", error)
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
                with closing(connect(self._uri, _MIGRATION_SECONDS)) as connection:
                    yield SqliteSql(connection.execute("BEGIN"), self._tracker)
            except sqlite3.DatabaseError as error:
                if _code(error) != sqlite3.SQLITE_NOTADB:
                    raise
                raise StoreError(f"{self.label} is not a Tailcut database: {error}.") from None

    @contextmanager
    def migration(self) -> Iterator[Sql]:
        """Lock the file exclusively, which with a write-ahead log any open connection prevents."""
        with self.guarded():
            try:
                with closing(connect(self._uri, busy_seconds=0)) as connection:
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
        """Turn on the write-ahead log, which a copy lacks, so that no reader blocks writes."""
        give_up = time.monotonic() + BUSY_SECONDS
        with self.guarded(), closing(connect(self._uri)) as connection:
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
            return SqliteHeadReader(self, connect(self._uri))

    def listener(self) -> Listener:
        with self.guarded():
            return SqliteListener(self, connect(self._uri), self._own)

    def close(self) -> None:
        self._readers.close()
        if self._writer is not None and self._writing.acquire(timeout=0.5):
            self._writer.close()
            self._writing.release()
        if self._unlocked and self._unlocked[0].stat().st_mtime_ns != self._unlocked[1]:
            raise StoreError(f"{self.label} changed while it was read with no lock. Try again.")

    def _is_outage(self, error: BaseException) -> bool:
        return _code(error) in _OUTAGES

    def _is_conflict(self, error: BaseException) -> bool:
        taken = sqlite3.SQLITE_CONSTRAINT_UNIQUE, sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
        return getattr(error, "sqlite_errorcode", 0) in taken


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
