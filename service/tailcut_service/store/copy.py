"""Copying all that cannot be rebuilt into an empty database, of the same kind or the other."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from tailcut_service.store.database import Database, Row, Sql
from tailcut_service.store.errors import StoreError
from tailcut_service.store.schema import TABLES
from tailcut_service.store.sqlite import SqliteDatabase
from tailcut_service.store.store import connect

_PAGE = 1_000

OnGame = Callable[[int], None]
"""Told of each game as it is reached, with the log positions passed since the one before."""


class Copied(NamedTuple):
    target: str
    """Its label, which holds no password."""
    players: int
    games: int
    records: int


def copy(source: Database, location: str, on_game: OnGame) -> Copied:
    """Copy the source as it stood at one moment, though others go on writing to it.

    All rows go in one transaction, with the table that marks a Tailcut database. So what an
    interrupted copy leaves is refused by every command, except that copying may begin again.
    """
    with closing(connect(location, create=True)) as target:
        _require_empty(target)
        target.create_recorder_tables()
        with target.transaction(lock="schema") as sql, closing(_read(source, on_game)) as pages:
            for statement in TABLES:
                sql.run(statement)
            into = {
                "tailcut_meta": "tailcut_meta",
                "players": "players",
                "stored_events": f"stored_events ({_log_columns(target)})",
            }
            for table, rows in pages:
                sql.insert(into[table], rows)
            (counts,) = sql.run(
                "SELECT (SELECT COUNT(*) FROM players), "
                "COUNT(*) FILTER (WHERE originator_version = 1), COUNT(*) FROM stored_events"
            )
            if not isinstance(target, SqliteDatabase):
                sql.run(
                    "SELECT setval(pg_get_serial_sequence('stored_events', 'notification_id'), "
                    "MAX(notification_id)) FROM stored_events"
                )
        if isinstance(target, SqliteDatabase):
            # A backup is one file. Closing would do this too, but would not report a full disk.
            target.query("PRAGMA wal_checkpoint(TRUNCATE)")
        return Copied(target.label, *counts)


def _require_empty(target: Database) -> None:
    """Even a Tailcut database with no games will not do: a server may be using its secret."""
    tables = target.table_names()
    left_by_a_failed_copy = {"stored_events", target.tracking_table}
    if tables - left_by_a_failed_copy or (
        "stored_events" in tables and target.query("SELECT 1 FROM stored_events LIMIT 1")
    ):
        raise StoreError(
            f"{target.label} is not empty. Copy to a new file, or to a database with no tables."
        )


def _log_columns(database: Database) -> str:
    """Positions are kept, since the cursors that clients hold are made of them."""
    return f"{database.position_column}, originator_id, originator_version, topic, state"


def _read(source: Database, on_game: OnGame) -> Generator[tuple[str, list[Row]], None, None]:
    """A generator, so that an error is blamed on the database that raised it."""
    with source.snapshot() as sql:
        yield "tailcut_meta", sql.run("SELECT name, value FROM tailcut_meta WHERE name <> 'probe'")
        for page in _pages(sql, "SELECT * FROM players", "id", ""):
            yield "players", page
        reported = 0
        select = f"SELECT {_log_columns(source)} FROM stored_events"
        for page in _pages(sql, select, source.position_column, 0):
            yield "stored_events", page
            for position, _, version, *_ in page:
                if version == 1:
                    on_game(position - reported)
                    reported = position


def _pages(sql: Sql, select: str, first_column: str, after: object) -> Iterator[list[Row]]:
    statement = f"{select} WHERE {first_column} > ? ORDER BY {first_column} LIMIT {_PAGE}"
    while page := sql.run(statement, [after]):
        yield page
        after = page[-1][0]
