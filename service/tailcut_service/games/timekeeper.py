"""Which deadlines may be enforced. A turn is lost only by a player who could have moved."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import NamedTuple

from tailcut_domain.table.clock import MOST_TURN_SECONDS
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import StoreError
from tailcut_service.store.heartbeats import Heartbeat
from tailcut_service.store.store import Store

_REST_SECONDS = 0.2
_READING_SECONDS = 0.05
_STALL_SECONDS = 1.25
_STEP_SECONDS = 1
_MOST_GRACE_SECONDS = 30
_BEAT_SECONDS = 0.45
_IDLE_AFTER_SECONDS = 60
_DEAD_AFTER_MS = 5_000


class Enforceable(NamedTuple):
    """Which deadlines may be enforced now."""

    deadline: int
    """The time, in milliseconds from 1970, by which every move sent has been dealt with."""
    turn_seconds: int
    """The longest turn that may be timed out. Games with longer turns are in their grace."""


class Timekeeper:
    """Tells the Scheduler which deadlines it may enforce, several times a second.

    It watches for stalls and steps of the clock, and exchanges heartbeats with the other servers,
    so that no move that was sent in time is timed out.
    """

    def __init__(
        self,
        store: Store,
        threads: ThreadPool,
        heads: HeadWatcher,
        health: StoreHealth,
        clock: Clock,
        start_id: str,
    ) -> None:
        self._start_id: str | None = start_id
        self._store = store
        self._threads = threads
        self._heads = heads
        self._health = health
        self._clock = clock
        self._server = secrets.token_hex(8)
        self._ticked_at: float | None = None
        self._offset = clock.wall() - clock.elapsed()
        self._stepped_back = True  # It may have, while no server was running.
        self._games_checked = 0
        self._busy_at = float("-inf")
        self._beat_at: float | None = None

    async def tick(self) -> Enforceable:
        """Return what may be enforced, after queueing behind every move that had arrived."""
        await asyncio.sleep(_REST_SECONDS)
        sent = self._clock.milliseconds()
        await asyncio.sleep(_READING_SECONDS)
        await self._heads.check()
        self._notice_stall()
        await self._notice_step()
        await self._beat(sent)
        if self._start_id:  # Its own heartbeats now cover whatever arrived while it was starting.
            await self._threads.run(self._store.heartbeats.started, self._start_id, sent)
            self._start_id = None
        others = await self._threads.run(
            self._store.heartbeats.of_others,
            self._server,
            sent - _DEAD_AFTER_MS,
            sent + _DEAD_AFTER_MS,
        )
        uptime = min([self._health.uptime, *((sent - it.recovered) / 1000 for it in others)])
        return Enforceable(
            min([sent, *(it.answered for it in others)]),
            MOST_TURN_SECONDS if uptime >= _MOST_GRACE_SECONDS else int(uptime),
        )

    async def close(self) -> None:
        with suppress(StoreError, TimeoutError):  # The others soon take a silent server for dead.
            async with asyncio.timeout(0.3):
                await self._stop_beating()

    def _notice_stall(self) -> None:
        before, self._ticked_at = self._ticked_at, time.monotonic()
        if before is not None and self._ticked_at - before > _STALL_SECONDS:
            self._health.interrupted()

    async def _notice_step(self) -> None:
        before, self._offset = self._offset, self._clock.wall() - self._clock.elapsed()
        if abs(step := self._offset - before) > _STEP_SECONDS:
            log.warning("The wall clock has stepped by %+.0f s.", step)
            self._health.interrupted()
            self._stepped_back |= step < 0
        if self._stepped_back:
            shorten, now = self._store.live_games.shorten_waits, self._clock.milliseconds()
            if games := await self._threads.run(shorten, now):
                log.warning("The wall clock is behind the records of %d unfinished games.", games)
            self._stepped_back = False

    async def _beat(self, answered: int) -> None:
        """Write this server's heartbeat, unless it is idle and so cannot be holding a move."""
        now = time.monotonic()
        if self._games_checked != self._heads.games_checked:
            self._games_checked, self._busy_at = self._heads.games_checked, now
        if now - self._busy_at > _IDLE_AFTER_SECONDS:
            await self._stop_beating()
        elif self._beat_at is None or now - self._beat_at > _BEAT_SECONDS:
            self._beat_at = now
            trouble = min(self._health.since_trouble, 2 * _MOST_GRACE_SECONDS)
            heartbeat = Heartbeat(answered, self._clock.milliseconds() - int(1000 * trouble))
            await self._threads.run(self._store.heartbeats.beat, self._server, heartbeat)

    async def _stop_beating(self) -> None:
        if self._beat_at is not None:
            now = self._clock.milliseconds()
            await self._threads.run(self._store.heartbeats.stop, self._server, now)
            self._beat_at = None
