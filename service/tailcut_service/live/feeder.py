"""Keeping one read model up with the log while the service runs."""

import asyncio
import time

from tailcut_service import metrics
from tailcut_service.live.follower import Follower
from tailcut_service.live.lane import Lane
from tailcut_service.logs import log
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.sweeper import Sweeper
from tailcut_service.store.errors import StoreError, Unavailable

_TICK_SECONDS = 0.25
_PATIENCE_SECONDS = 10
_BUG_RETRY_SECONDS = 10
_SWEEP_SECONDS = 600


class Feeder:
    def __init__(self, projector: Projector, follower: Follower) -> None:
        self._projector = projector
        self._follower = follower
        self._lane = Lane(projector.model.name, threads=1, patience=120)
        self._lag = metrics.READ_MODEL_LAG.labels(projector.model.name)
        self._one_at_a_time = asyncio.Lock()
        self._reached = -1
        self._sweeper = Sweeper(projector.database, projector.model)
        self._swept_at = time.monotonic()

    async def catch_up(self) -> None:
        """Return once the model covers all that this process has seen of the log."""
        target = self._follower.position
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while self._reached < target:
                    async with self._one_at_a_time:
                        if self._reached < target:
                            head = self._follower.position
                            self._reached = await self._lane.run(self._projector.step, head)
        except TimeoutError:
            raise Unavailable(f"The {self._projector.model.name} tables are being built.") from None
        finally:
            self._lag.set(max(0, self._follower.position - self._reached))

    async def run(self) -> None:
        try:
            while True:
                try:
                    await self.catch_up()
                    await self._sweep_if_due()
                except Unavailable:
                    pass  # The follower reports outages.
                except Exception as error:
                    cause = (
                        str(error) if isinstance(error, StoreError) else "A read model is stuck."
                    )
                    log.exception("%s", cause)
                    await asyncio.sleep(_BUG_RETRY_SECONDS)
                await asyncio.sleep(_TICK_SECONDS)
        finally:
            self._lane.close()

    async def _sweep_if_due(self) -> None:
        if time.monotonic() - self._swept_at > _SWEEP_SECONDS:
            self._swept_at = time.monotonic()
            await self._lane.run(self._sweeper.sweep, self._reached)
