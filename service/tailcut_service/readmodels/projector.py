"""Feeding a read model from the log."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from eventsourcing.persistence import Notification, Tracking

from tailcut_service.followers.follower import Batch, Effect, Follower
from tailcut_service.readmodels.generations import (
    Generation,
    ReadModel,
    add_generation,
    current_generations,
    generations,
)
from tailcut_service.runtime import metrics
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
            with store.database.transaction(lock=self._model.series) as sql:
                if not generations(sql, self._model):
                    add_generation(sql, self._model)
        generation = self._generation or next(iter(found))
        if generation not in found:
            generation = next(iter(found))  # A still newer one has taken its place.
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


def _run(statements: Sequence[Statement], sql: Sql) -> None:
    for statement in statements:
        sql.run(*statement)
