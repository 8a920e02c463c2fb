"""Whether players can move, and since when."""

import asyncio
from contextlib import suppress
from typing import Literal, get_args

from tailcut_service.runtime import damage, metrics
from tailcut_service.runtime.alarms import Alarm
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError, Unavailable

Access = Literal["reads", "writes"]

_PROBE_SECONDS = 1


class StoreHealth:
    """Whether the database can be read and written, and since when.

    Those who use it report each success and failure here. The readiness check and the game clocks
    ask, so that no player loses a turn to an outage.
    """

    def __init__(self, database: Database, threads: ThreadPool, clock: Clock) -> None:
        self._database = database
        self._threads = threads
        self._clock = clock
        self._alarms = {path: Alarm(path, f"Database {path}") for path in get_args(Access)}
        self._started_at = clock.elapsed()
        self._recovered_at = float("-inf")
        self._probed_at = float("-inf")
        self._probing = asyncio.Lock()

    @property
    def since_trouble(self) -> float:
        """Seconds since this server last kept players from moving."""
        is_failing = any(alarm.is_raised for alarm in self._alarms.values())
        return 0 if is_failing else self._clock.elapsed() - self._recovered_at

    @property
    def readable(self) -> bool:
        return not self._alarms["reads"].is_raised

    @property
    def uptime(self) -> float:
        """Seconds for which players have been able to move at this server without a break."""
        return min(self.since_trouble, self._clock.elapsed() - self._started_at)

    def fail(self, access: Access, error: Exception) -> None:
        self._alarms[access].fail(error)

    def succeed(self, access: Access) -> None:
        if self._alarms[access].is_raised:
            self._alarms[access].clear()
            self.interrupted()

    def interrupted(self) -> None:
        """Note that players have just lost some of their time through no fault of their own."""
        self._recovered_at = self._clock.elapsed()

    async def require_writable(self) -> None:
        async with self._probing:
            if self._alarms["writes"].is_raised:
                raise Unavailable("Writes are failing.")
            if asyncio.get_running_loop().time() - self._probed_at > _PROBE_SECONDS:
                await self._probe()

    async def run(self) -> None:
        """Probe the database while writes fail, since clocks stand still until they work again."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS / 2)
            metrics.DAMAGED_GAMES.set(len(damage.found))
            if self._alarms["writes"].is_raised:
                with suppress(StoreError):  # The probe has reported it.
                    await self._probe()

    async def _probe(self) -> None:
        try:
            await self._threads.run(self._database.probe)
        except StoreError as error:
            self.fail("writes", error)
            raise
        self.succeed("writes")
        self._probed_at = asyncio.get_running_loop().time()
