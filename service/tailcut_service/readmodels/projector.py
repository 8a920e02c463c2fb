"""Feeding a read model from the log, and building it anew."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from eventsourcing.persistence import Notification, Tracking

from tailcut_service.followers.follower import Batch, Effect, Follower, catch_up, is_ahead
from tailcut_service.readmodels.cleaner import drop_retired
from tailcut_service.readmodels.generations import (
    Generation,
    ReadModel,
    current_generations,
    generations,
)
from tailcut_service.runtime import metrics
from tailcut_service.store.errors import StoreError
from tailcut_service.store.sql import Sql, Statement
from tailcut_service.store.store import Store

RECORDS_PER_BATCH = 6_000

_LIGHT_RECORDS = 200


class Projector(Follower):
    """The follower that feeds a read model: its generation in use, unless another is given."""

    def __init__(self, model: ReadModel, generation: Generation | None = None) -> None:
        self.name = model.name
        self.subject = f"Updates to the {model.name} tables"
        self.topics = model.topics
        self.batch_size = model.batch_size
        self._model = model
        self._generation = generation

    def tracking(self, store: Store) -> Tracking:
        while not (found := current_generations(store.database, self._model)):
            _create(store, self._model, Generation(self._model.series, 1), beside=[])
        generation = self._generation or next(iter(found))
        if generation not in found:
            raise StoreError(f"Another process discarded {generation.name}. Rebuild again.")
        return Tracking(generation.name, found[generation])

    def fitting(
        self, store: Store, notifications: Sequence[Notification]
    ) -> Sequence[Notification]:
        totals = accumulate(map(self._model.records_read, notifications))
        return notifications[: max(1, sum(total <= RECORDS_PER_BATCH for total in totals))]

    def is_light(self, batch: Batch, is_far_behind: bool) -> bool:
        is_short = sum(map(self._model.records_read, batch.notifications)) <= _LIGHT_RECORDS
        return is_short and not is_far_behind

    def effect(self, store: Store, batch: Batch) -> Effect:
        generation = Generation.named(batch.start.application_name)
        return partial(_run, self._model.project(store, generation, batch.notifications))

    def report_lag(self, positions: int) -> None:
        super().report_lag(positions)
        metrics.READ_MODEL_LAG.labels(self.name).set(positions)


def rebuild(store: Store, model: ReadModel) -> Iterator[int]:
    """Build a new generation beside the one in use, if there is one, and put it in its place.

    It yields each log position reached. A rebuild that was interrupted carries on from where it is.
    """
    found = list(current_generations(store.database, model))
    new = Generation(model.series, found[0].number + 1 if found else 1)
    _create(store, model, new, beside=found[:1])
    yield from catch_up(store, Projector(model, new))
    store.database.analyze(map(new.table, model.tables))
    while found and not _retire(store, found[0], max(catch_up(store, Projector(model, new)))):
        pass
    drop_retired(store.database)


def _run(statements: Sequence[Statement], sql: Sql) -> None:
    for statement in statements:
        sql.run(*statement)


def _retire(store: Store, old: Generation, reached: int) -> bool:
    """Retire the old generation unless it has passed the new one: readers must not go back."""
    with store.database.transaction(lock=old.name) as sql:
        position = sql.tracked().get(old.name, 0)
        if position > reached and not is_ahead(sql, position):
            return False
        sql.untrack(old.name)
    return True


def _create(store: Store, model: ReadModel, new: Generation, beside: list[Generation]) -> None:
    """Create a generation's tables, unless the others are no longer as the caller saw them."""
    with store.database.transaction(lock=new.name) as sql:
        if list(generations(sql, model)) != beside:
            return
        for name, layout in model.tables.items():
            sql.run(f"DROP TABLE IF EXISTS {new.table(name)}")
            for statement in layout.statements(sql.dialect, new.table(name)):
                sql.run(statement)
        sql.track(Tracking(new.name, 0))
