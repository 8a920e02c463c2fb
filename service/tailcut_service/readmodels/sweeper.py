"""Clearing away the editions that nobody feeds: an older release's, or a killed rebuild's."""

import re

from tailcut_service.readmodels.editions import ReadModel, editions, positions
from tailcut_service.store.database import Database, Sql

QUIET_ROWS = 2_000
"""An edition that is being fed never rests further behind the log than this."""

_EDITION = re.compile(r"(tailcut_[a-z]+_[0-9a-f]{8}_[0-9]+)(_[a-z0-9_]+)?")


class Sweeper:
    def __init__(self, database: Database, model: ReadModel) -> None:
        self._database = database
        self._model = model
        self._behind: dict[str, int] = {}

    def sweep(self, head: int) -> None:
        """Drop the model's other editions that were behind at the last sweep and have not moved."""
        database = self._database
        in_use = [edition.name for edition in editions(database, self._model)][:1]
        behind = {
            name: position
            for name, position in positions(database).items()
            if name.startswith(f"tailcut_{self._model.name}_")
            and name not in in_use
            and head - position >= QUIET_ROWS
        }
        for name, position in behind.items() & self._behind.items():
            with database.transaction(lock=name) as sql:
                if positions(database, sql).get(name) == position:
                    retire(database, sql, name)
        self._behind = behind
        drop_retired(database)


def retire(database: Database, sql: Sql, edition: str) -> None:
    sql.run(f"DELETE FROM {database.tracking_table} WHERE application_name = ?", [edition])


def drop_retired(database: Database) -> None:
    """One table to a transaction, so that no lock is held for long."""
    tables, kept = database.table_names(), positions(database)
    for table in tables:
        if (match := _EDITION.fullmatch(table)) and match[1] not in kept:
            with database.transaction(lock=match[1]) as sql:
                if match[1] not in positions(database, sql):
                    sql.run(f"DROP TABLE IF EXISTS {table}")
