"""Group commit: one thread stores whatever has queued up, in one transaction."""

import asyncio
from collections.abc import Callable, Sequence
from contextvars import Context
from typing import NamedTuple

from tailcut_service import metrics
from tailcut_service.live.lane import Lane
from tailcut_service.live.uptime import Uptime
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.log import Log, Write


class _Queued(NamedTuple):
    write: Write
    on_commit: Callable[[], None]
    stored: asyncio.Future[bool]


class Writer:
    def __init__(self, log: Log, lane: Lane, uptime: Uptime, capacity: int) -> None:
        self._log = log
        self._lane = lane
        self._uptime = uptime
        self._capacity = capacity
        self._queue: list[_Queued] = []
        self._batch: list[_Queued] = []
        self._draining: asyncio.Task[None] | None = None
        self.on_batch: Callable[[Sequence[int], bytes], None] = lambda positions, last_row: None
        """Told where each batch went in the log, after its writes' own `on_commit`."""

    async def commit(self, write: Write, on_commit: Callable[[], None]) -> bool:
        """True once the write is durable; False if another process took its versions first."""
        if len(self._queue) + len(self._batch) >= self._capacity:
            raise Unavailable("The write queue is full.")
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._queue.append(_Queued(write, on_commit, stored))
        metrics.QUEUE_DEPTH.set(len(self._queue) + len(self._batch))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain(), context=Context())
        return await stored

    async def settle(self, rows: int) -> None:
        """If the batch under way has just this many rows, wait for its outcome."""
        if self._batch and rows == sum(len(queued.write) for queued in self._batch):
            await asyncio.wait([self._batch[-1].stored])

    async def flush(self) -> None:
        if self._draining is not None:
            await self._draining

    async def _drain(self) -> None:
        while self._queue:
            self._batch, self._queue = self._queue, []
            metrics.QUEUE_DEPTH.set(len(self._batch))
            try:
                await self._store(self._batch)
            except Exception as error:
                # Those who queued behind an outage are told now, not after another wait.
                self._uptime.fail("writes", error)
                failed, self._queue = self._batch + self._queue, []
                for queued in failed:
                    if not queued.stored.done():
                        queued.stored.set_exception(error)
        self._batch, self._draining = [], None
        metrics.QUEUE_DEPTH.set(0)

    async def _store(self, batch: list[_Queued]) -> None:
        with metrics.COMMIT_SECONDS.time():
            appended = await self._lane.run(self._log.append, [queued.write for queued in batch])
        for index, queued in enumerate(batch):
            won = index not in appended.lost
            if won:
                queued.on_commit()
            else:
                metrics.CONFLICTS.inc()
            if not queued.stored.done():
                queued.stored.set_result(won)
        self._uptime.succeed("writes")
        if appended.positions and not appended.lost:
            self.on_batch(appended.positions, batch[-1].write[-1].state)
