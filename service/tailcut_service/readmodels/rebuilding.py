"""Filling a read model's newest generation beside the one in use, and putting it in its place."""

from collections.abc import Iterator, Sequence

from tailcut_service.followers.follower import catch_up, is_ahead
from tailcut_service.followers.runner import Followers
from tailcut_service.readmodels.cleaner import drop_retired
from tailcut_service.readmodels.generations import (
    Generation,
    ReadModel,
    add_generation,
    current_generations,
    generations,
)
from tailcut_service.readmodels.projector import Projector
from tailcut_service.store.store import Store


def rebuild(store: Store, model: ReadModel) -> Iterator[int]:
    """Build a model anew, or carry on with a rebuild that has begun, and yield each position."""
    with store.database.transaction(lock=model.series) as sql:
        *older, newest = generations(sql, model) or [None]
        new = newest if older and newest else add_generation(sql, model)
    return finish(store, model, new)


def finish(store: Store, model: ReadModel, new: Generation) -> Iterator[int]:
    """Fill a generation in this thread and put it in use, and yield each position reached."""
    projector, reached = Projector(model, new), 0
    while True:
        for reached in catch_up(store, projector):
            yield reached
        if _put_in_use(store, model, new, reached):
            return


class Successors:
    """Finishes in a server the rebuilds that have been left, as by a command that was killed."""

    def __init__(self, store: Store, models: Sequence[ReadModel], followers: Followers) -> None:
        self._store = store
        self._models = models
        self._followers = followers
        self._seen: dict[Generation, int] = {}

    async def finish_idle(self) -> None:
        """Finish each generation that waits to be used, and has not moved since the last call."""
        threads = self._followers.threads
        seen, self._seen = self._seen, await threads.run(self._waiting)
        for model in self._models:
            for new, position in self._seen.items():
                if new.series == model.series and seen.get(new) == position:
                    reached = await self._followers.feed(Projector(model, new))
                    await threads.run(_put_in_use, self._store, model, new, reached)

    def _waiting(self) -> dict[Generation, int]:
        found = (current_generations(self._store.database, model) for model in self._models)
        return dict(its.popitem() for its in found if len(its) > 1)


def _put_in_use(store: Store, model: ReadModel, new: Generation, reached: int) -> bool:
    """Retire the older generations, unless one has passed the new: readers must not go back."""
    with store.database.transaction(lock=model.series) as sql:
        if new in generations(sql, model):
            sql.analyze(map(new.table, model.tables))
        for old in generations(sql, model):
            if old.number < new.number:
                sql.lock(old.name)
        older = {old: at for old, at in generations(sql, model).items() if old.number < new.number}
        if any(at > reached and not is_ahead(sql, at) for at in older.values()):
            return False
        for old in older:
            sql.untrack(old.name)
    drop_retired(store.database)
    return True
