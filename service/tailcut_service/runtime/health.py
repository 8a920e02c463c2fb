"""Whether players can move, and since when."""

import asyncio
from contextlib import suppress
from typing import Literal

from tailcut_service.runtime import damage, metrics
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError, Unavailable

Path = Literal["reads", "writes"]

_PROBE_SECONDS = 1


class StoreHealth:
    """Each outage is logged once as it begins, and once as it ends."""

    def __init__(self, database: Database, threads: ThreadPool, clock: Clock) -> None:
        self._database = database
        self._threads = threads
        self._clock = clock
        self._failing: set[Path] = set()
        self._started_at = clock.elapsed()
        self._recovered_at = float("-inf")
        self._probed_at = float("-inf")
        self._probing = asyncio.Lock()

    @property
    def since_trouble(self) -> float:
        """Seconds since this server last kept players from moving."""
        return 0 if self._failing else self._clock.elapsed() - self._recovered_at

    @property
    def readable(self) -> bool:
        return "reads" not in self._failing

    @property
    def uptime(self) -> float:
        return min(self.since_trouble, self._clock.elapsed() - self._started_at)

    def fail(self, path: Path, error: Exception) -> None:
        if path not in self._failing:
            self._failing.add(path)
            if isinstance(error, StoreError):
                log.error("Database %s fail. %s", path, error)
            else:
                log.error("Database %s fail.", path, exc_info=error)

    def succeed(self, path: Path) -> None:
        if path in self._failing:
            self._failing.remove(path)
            self.interrupted()
            log.warning("Database %s work again.", path)

    def interrupted(self) -> None:
        """Players have just lost some of their time through no fault of their own."""
        self._recovered_at = self._clock.elapsed()

    async def require_writable(self) -> None:
        async with self._probing:
            if "writes" in self._failing:
                raise Unavailable("Writes are failing.")
            if asyncio.get_running_loop().time() - self._probed_at > _PROBE_SECONDS:
                await self._probe()

    async def run(self) -> None:
        """Clocks stand still while writes fail, so somebody must find out when they work again."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS / 2)
            metrics.DAMAGED_GAMES.set(len(damage.found))
            if "writes" in self._failing:
                with suppress(StoreError):
                    await self._probe()

    async def _probe(self) -> None:
        try:
            await self._threads.run(self._database.probe)
        except StoreError as error:
            self.fail("writes", error)
            raise
        self.succeed("writes")
        self._probed_at = asyncio.get_running_loop().time()
