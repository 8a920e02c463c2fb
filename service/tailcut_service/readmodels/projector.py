"""Feeding a read model from the log exactly once."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from eventsourcing.persistence import Notification

from tailcut_service.store.database import Sql
from tailcut_service.store.store import Store

_PAGE = 200
_QUIET_ROWS = 2_000


@dataclass(frozen=True, kw_only=True)
class ReadModel:
    name: str
    revision: int
    """Raise it when the same tables are to hold different rows."""
    tables: Mapping[str, Sequence[str]]
    """By name, the statements that create each table and its indexes."""
    topics: tuple[str, ...]
    """The types of event that it follows."""
    project: Callable[[Store, Sequence[Notification]], Callable[[Sql], None]]
    """Works out a page's changes and returns what writes them, so the lock is held briefly."""

    @property
    def tracking_name(self) -> str:
        """It changes with the schema, which is how a stale read model is noticed."""
        digest = hashlib.sha256(repr((self.revision, self.tables)).encode()).hexdigest()
        return f"{self.name}:{digest[:12]}"


class Projector:
    """Any number of processes may run one for the same model: each page is applied by one."""

    def __init__(self, store: Store, model: ReadModel) -> None:
        self.model = model
        self._store = store
        self._database = store.database

    def catch_up(self) -> None:
        head = self._store.log.head()
        while self.step(head) < head:
            pass

    def step(self, head: int) -> int:
        """Apply at most one page, and return the position up to which the model is complete."""
        with self._database.guarded():
            tracked = self._database.tracker.max_tracking_id(self.model.tracking_name)
        if tracked is None:
            self._create()
            return -1
        if tracked >= head:
            return tracked
        page = self._store.log.tail(tracked, _PAGE, upto=head, topics=self.model.topics)
        if not page and head - tracked < _QUIET_ROWS:
            return head  # Looking through these rows again is cheaper than a commit.
        reached = page[-1].id if len(page) == _PAGE else head
        write = self.model.project(self._store, page) if page else None
        with self._database.transaction(lock=self.model.name) as sql:
            # Tracking rejects a repeat but accepts a jump, so it alone would let pages overlap.
            if self._tracked(sql) != tracked:
                return tracked
            if write:
                write(sql)
            sql.track(self.model.tracking_name, reached)
        return reached

    def _tracked(self, sql: Sql) -> int | None:
        rows = sql.run(
            f"SELECT notification_id FROM {self._database.tracking_table} "
            "WHERE application_name = ?",
            [self.model.tracking_name],
        )
        return rows[0][0] if rows else None

    def _create(self) -> None:
        with self._database.transaction(lock=self.model.name) as sql:
            if self._tracked(sql) is not None:
                return
            sql.run(
                f"DELETE FROM {self._database.tracking_table} WHERE application_name LIKE ?",
                [f"{self.model.name}:%"],
            )
            for table, statements in self.model.tables.items():
                sql.run(f"DROP TABLE IF EXISTS {table}")
                for statement in statements:
                    sql.run(statement)
            sql.track(self.model.tracking_name, 0)
