"""Group commit: one thread stores whatever has queued up, in one transaction."""

import asyncio
import time
from collections.abc import Callable
from contextvars import Context
from typing import NamedTuple

from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime import metrics
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.log import Log
from tailcut_service.store.writes import Write

_MOST_BATCH = 1_000


class _Queued(NamedTuple):
    write: Write
    publish: Callable[[], None]
    stored: asyncio.Future[bool]


class Writer:
    def __init__(self, log: Log, heads: HeadWatcher, health: StoreHealth, capacity: int) -> None:
        self._log = log
        self._thread = ThreadPool("writer", threads=1, timeout_seconds=5)
        self._heads = heads
        self._health = health
        self._capacity = capacity
        self._queue: list[_Queued] = []
        self._draining: asyncio.Task[None] | None = None
        self.position = 0
        """That of the last row that this process has written."""

    def commit(self, write: Write, publish: Callable[[], None]) -> asyncio.Future[bool]:
        """True once the write is durable; False if another process took its versions first.

        If it is stored, `publish` is called before the caller goes on. Whoever that wakes runs
        after the caller does, so no viewer holds up a reply.
        """
        if len(self._queue) >= self._capacity:
            self._health.interrupted()
            raise Unavailable("The write queue is full.")
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(write, publish, stored))
        metrics.QUEUE_DEPTH.set(len(self._queue))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain(), context=Context())
        return stored

    async def close(self) -> None:
        """Finish the writes that were accepted."""
        if self._draining is not None:
            await self._draining
        self._thread.close()

    async def _drain(self) -> None:
        while batch := self._queue[:_MOST_BATCH]:
            try:
                await self._store(batch)
                del self._queue[: len(batch)]
            except Exception as error:
                # Those who queued behind an outage are told now, not after another wait.
                self._health.fail("writes", error)
                failed, self._queue = self._queue, []
                for queued in failed:
                    if not queued.stored.done():
                        queued.stored.set_exception(error)
            metrics.QUEUE_DEPTH.set(len(self._queue))
        self._draining = None

    async def _store(self, batch: list[_Queued]) -> None:
        started = time.perf_counter()
        try:
            lost, position = await self._thread.run(self._log.append, [it.write for it in batch])
        finally:
            metrics.COMMIT_SECONDS.observe(time.perf_counter() - started)
        for index, queued in enumerate(batch):
            if not queued.stored.done():
                queued.stored.set_result(index not in lost)
        won = [queued for index, queued in enumerate(batch) if index not in lost]
        for queued in won:
            queued.publish()
        if lost:
            metrics.CONFLICTS.inc(len(lost))
        elif position:
            self._heads.note_row(position, won[-1].write.rows[-1].state)
        self.position = max(self.position, position)
        self._health.succeed("writes")
