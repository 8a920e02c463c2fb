"""Feeding a read model from the log exactly once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tailcut_service.readmodels.cleaner import QUIET_ROWS, drop_retired, retire
from tailcut_service.readmodels.generations import Generation, ReadModel, generations
from tailcut_service.store.errors import StoreError, Unavailable, UnreadableGame
from tailcut_service.store.log import Entry
from tailcut_service.store.sql import Statement
from tailcut_service.store.store import Store


class Page(NamedTuple):
    """The rows that take a generation from one position of the log to another."""

    generation: Generation
    tracked: int
    entries: Sequence[Entry]
    reached: int


class Projector:
    """Any number of processes may run one for the same model: each page is applied by one."""

    def __init__(self, store: Store, model: ReadModel) -> None:
        self.model = model
        self.database = store.database
        self._store = store

    def next_page(self, head: int, generation: Generation | None = None) -> Page:
        """For the generation in use, unless another is given."""
        while not (found := generations(self.database, self.model)):
            self._create(Generation(self.model.series, 1), beside=[])
        generation = generation or next(iter(found))
        if (tracked := found.get(generation)) is None:
            raise StoreError(f"Another process discarded {generation.name}. Rebuild again.")
        entries = self.model.next_page(self._store.log, tracked, head) if tracked < head else ()
        return Page(generation, tracked, entries, entries[-1].position if entries else head)

    def commit(self, page: Page, changes: Sequence[Statement]) -> int:
        """Returns the position up to which the generation is now known to be complete."""
        if not page.entries and page.reached - page.tracked < QUIET_ROWS:
            return max(page.reached, page.tracked)  # Looking again is cheaper than a commit.
        with self.database.transaction(lock=page.generation.name) as sql:
            # Tracking would accept a jump, so it alone would let pages overlap.
            if generations(self.database, self.model, sql).get(page.generation) != page.tracked:
                return page.tracked
            for change in changes:
                sql.run(*change)
            sql.track(page.generation.name, page.reached)
        return page.reached

    def step(self, head: int, generation: Generation | None = None) -> int:
        """Apply one page in this thread."""
        page, changes = self.next_page(head, generation), []
        try:
            if page.entries:
                changes = self.model.project(self._store, page.generation, page.entries)
        except StoreError as error:
            self.raise_unless_replaced(page, error)
        return self.commit(page, changes)

    def raise_unless_replaced(self, page: Page, error: StoreError) -> None:
        """A rebuild may take the tables away while they are read. The commit then does nothing."""
        if isinstance(error, Unavailable | UnreadableGame):
            raise error
        if page.generation in generations(self.database, self.model):
            raise error

    def rebuild(self) -> Iterator[int]:
        """Build a new generation beside the one in use, if there is one, and put it in its place.

        It yields each position reached. One that was interrupted is carried on from where it is.
        """
        found = list(generations(self.database, self.model))
        new = Generation(self.model.series, found[0].number + 1 if found else 1)
        self._create(new, beside=found[:1])
        yield from self._fill(new)
        self.database.analyze(map(new.table, self.model.tables))
        while found and not self._replace(found[0], max(self._fill(new))):
            pass
        drop_retired(self.database)

    def _fill(self, generation: Generation) -> Iterator[int]:
        head, reached = self._store.log.head(), -1
        while reached < head:
            yield (reached := self.step(head, generation))

    def _replace(self, old: Generation, reached: int) -> bool:
        """Retire the old one unless it is ahead of the new, since readers must not go back."""
        with self.database.transaction(lock=old.name) as sql:
            if generations(self.database, self.model, sql).get(old, 0) > reached:
                return False
            retire(sql, old.name)
        return True

    def _create(self, generation: Generation, beside: list[Generation]) -> None:
        """Does nothing if another process has changed the generations since the caller looked."""
        with self.database.transaction(lock=generation.name) as sql:
            if list(generations(self.database, self.model, sql)) != beside:
                return
            for name, layout in self.model.tables.items():
                sql.run(f"DROP TABLE IF EXISTS {generation.table(name)}")
                for statement in layout.statements(sql.dialect, generation.table(name)):
                    sql.run(statement)
            sql.track(generation.name, 0)
