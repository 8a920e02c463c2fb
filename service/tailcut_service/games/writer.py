"""Group commit: one thread stores whatever has queued up, in one transaction."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime import metrics
from tailcut_service.runtime.batcher import Batcher
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.database import LastRow
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.log import Log
from tailcut_service.store.writes import Write

_LARGEST_BATCH = 1_000

_Queued = tuple[Write, Callable[[], None]]


class Writer:
    """The queue of this server's writes to games, and the thread that commits them.

    `Commands` hands it each write. One that is stored is always published, even if its caller has
    been told of a time-out. One whose fate is unknown goes to `on_doubt`.
    """

    def __init__(
        self,
        log: Log,
        heads: HeadWatcher,
        health: StoreHealth,
        on_doubt: Callable[[Write], None],
        capacity: int,
        timeout_seconds: float = 5,
    ) -> None:
        self._log = log
        self._thread = ThreadPool("writer", threads=1, timeout_seconds=None)
        self._heads = heads
        self._health = health
        self._on_doubt = on_doubt
        self._capacity = capacity
        self._batcher = Batcher(
            self._store,
            partial(health.fail, "writes"),
            largest=_LARGEST_BATCH,
            timeout_seconds=timeout_seconds,
        )
        self.position = 0
        """The log position of the last row that this process has written."""

    def commit(self, write: Write, publish: Callable[[], None]) -> asyncio.Future[bool]:
        """Give True once the write is durable, or False if another process took its versions.

        If the write is stored, `publish` is called before the caller goes on.
        """
        if self._batcher.size >= self._capacity:
            self._health.interrupted()
            raise Unavailable("The write queue is full.")
        stored = self._batcher.submit((write, publish))
        metrics.QUEUE_DEPTH.set(self._batcher.size)
        return stored

    async def close(self) -> None:
        """Finish the writes that were accepted."""
        await self._batcher.finish()
        self._thread.close()

    async def _store(self, batch: Sequence[_Queued]) -> list[bool]:
        writes = [write for write, _ in batch]
        try:
            with metrics.COMMIT_SECONDS.time():
                lost, position = await self._thread.run(self._log.append, writes)
        except Exception:
            for write in writes:
                self._on_doubt(write)
            metrics.QUEUE_DEPTH.set(0)  # Those who have queued are refused too.
            raise
        metrics.QUEUE_DEPTH.set(self._batcher.size - len(batch))
        for index, (_, publish) in enumerate(batch):
            if index not in lost:
                publish()
        if lost:
            metrics.CONFLICTS.inc(len(lost))
        elif position:
            last = writes[-1].rows[-1]
            self._heads.note(
                LastRow(position, writes[-1].game, last.originator_version, last.state)
            )
        self.position = max(self.position, position)
        self._health.succeed("writes")
        return [index not in lost for index in range(len(batch))]
