"""The little that read models must say differently to SQLite and to PostgreSQL."""

from collections.abc import Iterable
from dataclasses import dataclass

from tailcut_service.store.database import Database
from tailcut_service.store.sqlite import SqliteDatabase

# Text must sort by its bytes on both. SQLite stores rows by their key only if that is an INTEGER.
_SQLITE_TYPES = {int: "INTEGER", float: "REAL", str: "TEXT"}
_POSTGRES_TYPES = {int: "BIGINT", float: "DOUBLE PRECISION", str: 'TEXT COLLATE "C"'}


@dataclass(frozen=True)
class Layout:
    """The shape of a table."""

    columns: dict[str, type]
    key: tuple[str, ...]
    indexes: tuple[str, ...] = ()
    """Each is a list of columns, as SQL."""

    def statements(self, database: Database, table: str) -> list[str]:
        sqlite = isinstance(database, SqliteDatabase)
        types = _SQLITE_TYPES if sqlite else _POSTGRES_TYPES
        columns = ", ".join(f"{name} {types[kind]}" for name, kind in self.columns.items())
        storage = " WITHOUT ROWID" if sqlite and len(self.key) > 1 else ""
        return [
            f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({', '.join(self.key)})){storage}",
            *(f"CREATE INDEX {table}_i{n} ON {table} ({it})" for n, it in enumerate(self.indexes)),
        ]


def brief_planner(database: Database, tables: Iterable[str]) -> None:
    """PostgreSQL would plan blindly until its next round of upkeep. SQLite needs no figures."""
    if not isinstance(database, SqliteDatabase):
        for table in tables:
            with database.transaction() as sql:
                sql.run(f"ANALYZE {table}")
