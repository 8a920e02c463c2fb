"""Feeding a read model from the log exactly once."""

from collections.abc import Callable

from tailcut_service.readmodels.dialects import brief_planner
from tailcut_service.readmodels.editions import Edition, ReadModel, editions
from tailcut_service.readmodels.sweeper import QUIET_ROWS, drop_retired, retire
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.store import Store


class Projector:
    """Any number of processes may run one for the same model: each page is applied by one."""

    def __init__(self, store: Store, model: ReadModel) -> None:
        self.model = model
        self.database = store.database
        self._store = store

    def step(self, head: int) -> int:
        """Apply at most one page, and return the position up to which the model is complete."""
        for edition, tracked in editions(self.database, self.model).items():
            return self._apply(edition, tracked, head)
        self._create(Edition(self.model.series, 1), beside=[])
        return -1

    def rebuild(self, on_progress: Callable[[int], None] = lambda position: None) -> None:
        """Build a new edition beside the one in use, if there is one, and then put it in its place.

        A rebuild that was interrupted, or that is still running, is carried on from where it is.
        """
        found = list(editions(self.database, self.model))
        new = Edition(self.model.series, found[0].number + 1 if found else 1)
        self._create(new, beside=found[:1])
        brief_planner(self.database, ["stored_events"])
        self._fill(new, on_progress)
        brief_planner(self.database, map(new.table, self.model.tables))
        while found and not self._replace(found[0], self._fill(new, on_progress)):
            pass
        drop_retired(self.database)

    def _fill(self, edition: Edition, on_progress: Callable[[int], None]) -> int:
        head, reached = self._store.log.head(), -1
        while reached < head:
            tracked = editions(self.database, self.model).get(edition)
            if tracked is None:
                raise StoreError(f"Another process discarded {edition.name}. Rebuild again.")
            reached = self._apply(edition, tracked, head)
            on_progress(reached)
        return reached

    def _replace(self, old: Edition, reached: int) -> bool:
        """Retire the old edition unless it is ahead of the new, since readers must not go back."""
        with self.database.transaction(lock=old.name) as sql:
            if editions(self.database, self.model, sql).get(old, 0) > reached:
                return False
            retire(self.database, sql, old.name)
        return True

    def _apply(self, edition: Edition, tracked: int, head: int) -> int:
        if tracked >= head:
            return tracked
        model = self.model
        page = self._store.log.tail(tracked, model.page, upto=head, topics=model.topics)
        if not page and head - tracked < QUIET_ROWS:
            return head  # Looking through these rows again is cheaper than a commit.
        reached = page[-1].id if len(page) == model.page else head
        try:
            write = model.project(self._store, edition, page) if page else None
        except StoreError as error:
            if isinstance(error, Unavailable) or edition in editions(self.database, model):
                raise
            return tracked  # A rebuild took the tables away while they were being read.
        with self.database.transaction(lock=edition.name) as sql:
            # Tracking rejects a repeat but accepts a jump, so it alone would let pages overlap.
            if editions(self.database, model, sql).get(edition) != tracked:
                return tracked
            if write:
                write(sql)
            sql.track(edition.name, reached)
        return reached

    def _create(self, edition: Edition, beside: list[Edition]) -> None:
        """Does nothing if another process has changed the editions since the caller looked."""
        with self.database.transaction(lock=edition.name) as sql:
            if list(editions(self.database, self.model, sql)) != beside:
                return
            for name, layout in self.model.tables.items():
                sql.run(f"DROP TABLE IF EXISTS {edition.table(name)}")
                for statement in layout.statements(self.database, edition.table(name)):
                    sql.run(statement)
            sql.track(edition.name, 0)
