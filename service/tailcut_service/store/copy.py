"""Copying all that cannot be rebuilt into an empty database, of the same kind or the other."""

import os
import secrets
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from glob import escape
from pathlib import Path
from typing import NamedTuple

from tailcut_service.store import migrations
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError
from tailcut_service.store.sql import READ_MODEL_PREFIX, Dialect, Row, Sql
from tailcut_service.store.sqlite.database import SqliteDatabase
from tailcut_service.store.store import Store, connect, is_url
from tailcut_service.store.tree import COPIED

_PAGE = 1_000
_TRACKING = "tracking"

OnGame = Callable[[int], None]
"""A callback for each game that is reached, given the log positions passed since the last."""


class Copied(NamedTuple):
    """What a finished copy holds."""

    target: str
    """The target's label, which holds no password."""
    players: int
    games: int
    records: int


def copy(source: Store, location: str, on_game: OnGame) -> Copied:
    """Copy the source as it stood at one moment, though others go on writing to it.

    The target gets all of it or nothing, in the source's own format, and is marked as a copy.
    """
    if not is_url(location):
        return _copy_to_file(source, location, on_game)
    with closing(connect(location, create=True)) as target:
        target.prepare_for_writing()
        return _check(target, _fill(target, source, on_game))


def _copy_to_file(source: Store, location: str, on_game: OnGame) -> Copied:
    """Copy to a SQLite file, under another name until it is whole, synced and checked."""
    path = Path(location).resolve()
    partial = path.with_name(f"{path.name}.partial-{secrets.token_hex(4)}")
    try:
        _require_no_file(path, location)
        _remove(path.parent.glob(f"{escape(path.name)}.partial-????????*"))  # A killed copy's.
        with closing(SqliteDatabase(str(partial), create=True, label=location)) as target:
            written = _fill(target, source, on_game)
            if (verdict := target.query("PRAGMA integrity_check(1)")) != [("ok",)]:
                raise StoreError(f"The copy at {location} came out damaged: {verdict[0][0]}")
            copied = _check(target, written)
        _require_no_file(path, location)
        # SQLite would take a log that an earlier file of this name has left for the copy's own.
        _remove(path.with_name(f"{path.name}-{it}") for it in ("wal", "shm", "journal"))
        partial.replace(path)
        sync_folder(path.parent)
    except OSError as error:
        raise StoreError(f"Cannot write {location}: {error.strerror}.") from None
    finally:
        _remove(path.parent.glob(f"{escape(partial.name)}*"))
    return copied


def _fill(target: Database, source: Store, on_game: OnGame) -> Counter[str]:
    """Create and fill the target's tables, and return the number of rows written to each."""
    written = Counter[str]()
    with target.migration() as sql:
        if sql.table_names():  # Even with no games: a server may be using its secret.
            raise _not_empty(target.label)
        migrations.migrate(sql, target, 0, source.format)
        tables = sorted(durable_tables(sql))
        sql.run("DELETE FROM tailcut_meta")
        with closing(_read(source.database, tables, on_game)) as pages:
            for table, rows in pages:
                table = sql.dialect.tracking_table if table == _TRACKING else table
                columns = f"({_log_columns(sql.dialect)})" if table == "stored_events" else ""
                sql.insert(f"{table} {columns}", rows)
                written[table] += len(rows)
        sql.insert("tailcut_meta", [(COPIED, "unused")], "ON CONFLICT DO NOTHING")
        if sql.dialect.name == "postgresql":
            sql.run(
                "SELECT setval(pg_get_serial_sequence('stored_events', 'notification_id'), "
                "MAX(notification_id)) FROM stored_events"
            )
    return written


def durable_tables(freshly_migrated: Sql) -> set[str]:
    """Return the tables that a copy carries whole."""
    dialect = freshly_migrated.dialect
    return freshly_migrated.table_names() - migrations.TRANSIENT - {dialect.tracking_table}


def _check(target: Database, written: Counter[str]) -> Copied:
    for table, rows in written.items():
        if target.query(f"SELECT COUNT(*) FROM {table}")[0][0] < rows:
            raise StoreError(f"The copy at {target.label} came out with rows missing from {table}.")
    ((games, records),) = target.query(
        "SELECT COUNT(*), COALESCE(SUM(length), 0) FROM (SELECT MAX(originator_version) AS length "
        "FROM stored_events WHERE originator_id NOT LIKE '%/%' GROUP BY originator_id) AS games"
    )
    return Copied(target.label, written["players"], games, int(records))


def _read(
    source: Database, tables: Iterable[str], on_game: OnGame
) -> Generator[tuple[str, list[Row]], None, None]:
    """Yield pages of the source's rows. As a generator, it keeps the source's errors its own."""
    with source.snapshot() as sql:
        for table in tables:
            if table != "stored_events":
                yield from ((table, page) for page in sql.pages(f"SELECT * FROM {table}", _PAGE))
        # The tracking records of read models stay behind with their tables.
        tracked = sql.tracked().items()
        yield _TRACKING, [it for it in tracked if not it[0].startswith(READ_MODEL_PREFIX)]
        reported, columns = 0, _log_columns(sql.dialect)
        for page in sql.pages(f"SELECT {columns} FROM stored_events ORDER BY 1", _PAGE):
            yield "stored_events", page
            for position, _, version, *_ in page:
                if version == 1:
                    on_game(position - reported)
                    reported = position


def _log_columns(dialect: Dialect) -> str:
    """Return the log's columns with the position, of which clients' cursors are made."""
    return f"{dialect.position}, originator_id, originator_version, topic, state"


def _require_no_file(path: Path, label: str) -> None:
    if path.is_dir():
        raise StoreError(f"{label} is a folder. Give the path of a database file.")
    if path.exists() and (path.stat().st_size or not path.is_file()):
        raise _not_empty(label)


def _not_empty(label: str) -> StoreError:
    return StoreError(f"{label} is not empty. Copy to a new file, or to a database with no tables.")


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
