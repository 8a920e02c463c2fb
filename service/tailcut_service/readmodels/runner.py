"""Keeping the read models up with the log while the service runs."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from tailcut_service.readmodels.cleaner import GenerationCleaner
from tailcut_service.readmodels.generations import ReadModel
from tailcut_service.readmodels.projector import Page, Projector
from tailcut_service.runtime import metrics
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.sql import Statement
from tailcut_service.store.store import Store

_TICK_SECONDS = 1
_TIMEOUT_SECONDS = 10
_LEFT_TO_OTHERS_SECONDS = 5
_CLEAN_SECONDS = 600
_FAR_BEHIND = 50_000

Position = Callable[[], int]


class ProjectionRunner:
    """It projects what this process writes and what its clients ask for.

    What others write is theirs to project, unless they leave it for some seconds.
    """

    def __init__(
        self,
        store: Store,
        model: ReadModel,
        threads: ThreadPool,
        bulk: FairQueue,
        head: Position,
        written: Position,
    ) -> None:
        self._store = store
        self._projector = Projector(store, model)
        self._cleaner = GenerationCleaner(store.database, model)
        self._threads = threads
        self._bulk = bulk
        self._head = head
        self._written = written
        self._lag = metrics.READ_MODEL_LAG.labels(model.name)
        self._reached = -1
        self._wanted = 0
        self._asked = asyncio.Event()
        self._stepped = asyncio.Condition()
        self._failure: Exception | None = None

    async def catch_up(self) -> None:
        """Return once the model covers all that this process has heard of the log."""
        if self._reached >= (target := self._head()):
            return
        self._wanted = max(self._wanted, target)
        self._asked.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT_SECONDS), self._stepped:
                await self._stepped.wait()
                await self._stepped.wait_for(lambda: self._reached >= target or self._failure)
        if self._reached < target:
            raise Unavailable(f"The {self._projector.model.name} tables are behind the log.")

    async def run(self) -> None:
        time = asyncio.get_running_loop().time
        seen, seen_at, cleaned_at = self._head(), float("-inf"), time()
        while True:
            if time() - seen_at > _LEFT_TO_OTHERS_SECONDS:
                self._wanted, seen, seen_at = max(self._wanted, seen), self._head(), time()
            self._wanted = max(self._wanted, self._written())
            self._asked.clear()
            try:
                while self._reached < self._wanted:
                    self._reached, self._failure = await self._step(self._wanted), None
                    await self._announce()
                if time() - cleaned_at > _CLEAN_SECONDS:
                    cleaned_at = time()
                    await self._threads.run(self._cleaner.clean, self._reached)
            except Exception as error:
                self._report(error)
                await self._announce()
                await asyncio.sleep(_TICK_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._asked.wait(), _TICK_SECONDS)

    async def _step(self, head: int) -> int:
        page = await self._threads.run(self._projector.next_page, head)
        try:
            changes = await self._project(page, head) if page.entries else []
        except StoreError as error:
            await self._threads.run(self._projector.raise_unless_replaced, page, error)
            changes = []
        return await self._threads.run(self._projector.commit, page, changes)

    async def _project(self, page: Page, head: int) -> list[Statement]:
        model = self._projector.model
        if model.is_small(page.entries) and head - page.reached < _FAR_BEHIND:
            return await self._threads.run(
                model.project, self._store, page.generation, page.entries
            )
        return await self._bulk.run(model.project, page.generation, page.entries)

    async def _announce(self) -> None:
        self._lag.set(max(0, self._wanted - self._reached))
        async with self._stepped:
            self._stepped.notify_all()

    def _report(self, error: Exception) -> None:
        """Once, until it changes. Outages are reported by others."""
        if str(error) != str(self._failure) and not isinstance(error, Unavailable):
            cause = error if isinstance(error, StoreError) else ""
            name = self._projector.model.name
            log.error("The %s tables are stuck. %s", name, cause, exc_info=error)
        self._failure = error


class Projections:
    def __init__(
        self,
        store: Store,
        models: Iterable[ReadModel],
        bulk: FairQueue,
        head: Position,
        written: Position,
    ) -> None:
        self._threads = ThreadPool("projections", threads=2, timeout_seconds=120)
        self._runners = {
            model.name: ProjectionRunner(store, model, self._threads, bulk, head, written)
            for model in models
        }

    async def catch_up(self, model: ReadModel) -> None:
        """Return once the model covers every write that was acknowledged before this request."""
        await self._runners[model.name].catch_up()

    async def run(self) -> None:
        try:
            await asyncio.gather(*(runner.run() for runner in self._runners.values()))
        finally:
            self._threads.close()
