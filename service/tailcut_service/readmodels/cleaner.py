"""Clearing away the generations that an older release has left, and that nobody feeds."""

import re

from tailcut_service.followers.follower import QUIET_ROWS
from tailcut_service.readmodels.generations import ReadModel
from tailcut_service.store.database import Database

_NAME = re.compile(
    r"(?P<generation>tailcut_(?P<model>\w+)_r(?P<revision>\d+)_[0-9a-f]{8}_\d+)(_\w+)?"
)


class GenerationCleaner:
    """Drops a model's abandoned generations, but never a newer release's prepared ones."""

    def __init__(self, database: Database, model: ReadModel) -> None:
        self._database = database
        self._model = model
        self._behind: dict[str, int] = {}

    def clean(self, head: int) -> None:
        """Drop the generations that were far behind at the last call, and have not moved since."""
        with self._database.snapshot() as sql:
            behind = {
                name: position
                for name, position in sql.tracked().items()
                if self._is_older(name) and head - position >= QUIET_ROWS
            }
        for name, position in behind.items() & self._behind.items():
            with self._database.transaction(lock=name) as sql:
                if sql.tracked().get(name) == position:
                    sql.untrack(name)
        self._behind = behind
        drop_retired(self._database)

    def _is_older(self, name: str) -> bool:
        if not (parts := _NAME.fullmatch(name)) or parts["model"] != self._model.name:
            return False
        return int(parts["revision"]) < self._model.revision


def drop_retired(database: Database) -> None:
    """Drop the tables that have no tracking record, one at a time so that locks are brief."""
    with database.snapshot() as sql:
        tables, kept = sql.table_names(), sql.tracked()
    for table in tables:
        if (parts := _NAME.fullmatch(table)) and (generation := parts["generation"]) not in kept:
            with database.transaction(lock=generation) as sql:
                if generation not in sql.tracked():
                    sql.run(f"DROP TABLE IF EXISTS {table}")
