"""Keeping the followers up with the log while a server runs."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from tailcut_service.followers.follower import Follower, commit, next_batch, work_out
from tailcut_service.runtime.alarms import Alarm
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.store import Store

_TICK_SECONDS = 1
_TIMEOUT_SECONDS = 10
_LEFT_TO_OTHERS_SECONDS = 2
_FAR_BEHIND = 50_000


class Followers:
    """All the followers of one server, each with a task that feeds it batches.

    A server follows what it writes within a second, and what its clients ask for at once. What
    other processes write is left to them for a few seconds. A follower that fails is tried again
    every second with its alarm raised, and holds up no other.
    """

    def __init__(
        self,
        followers: Iterable[Follower],
        store: Store,
        workers: FairQueue,
        clock: Clock,
        heard: Callable[[], int],
        written: Callable[[], int],
    ) -> None:
        """`heard` and `written` give the last log position that this server has seen and stored."""
        self._store = store
        self._workers = workers
        self._clock = clock
        self._heard = heard
        self._written = written
        self.threads = ThreadPool("followers", threads=2, timeout_seconds=120)
        self._progress = {follower.name: _Progress(follower) for follower in followers}

    async def run(self) -> None:
        try:
            await asyncio.gather(*map(self._follow, self._progress.values()))
        finally:
            self.threads.close()

    @property
    def stalled(self) -> list[str]:
        """The names of the followers that are failing."""
        return [name for name, progress in self._progress.items() if progress.alarm.is_raised]

    async def catch_up(self, name: str) -> None:
        """Return once a follower covers every write that was acknowledged before this request."""
        progress, target = self._progress[name], self._heard()
        if progress.reached >= target:
            return
        progress.wanted = max(progress.wanted, target)
        progress.asked.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT_SECONDS), progress.stepped:
                await progress.stepped.wait()
                await progress.stepped.wait_for(
                    lambda: progress.reached >= target or progress.alarm.is_raised
                )
        if progress.reached < target:
            raise Unavailable(f"{progress.follower.subject} are behind the log.")

    async def feed(self, follower: Follower) -> int:
        """Take another follower to the log's end just once, and return the position reached."""
        progress = _Progress(follower)
        while progress.reached < (head := self._heard()):
            progress.wanted = head
            await self._step(progress)
        return progress.reached

    async def _follow(self, progress: "_Progress") -> None:
        time = asyncio.get_running_loop().time
        heard, heard_at = self._heard(), float("-inf")
        while True:
            if time() - heard_at > _LEFT_TO_OTHERS_SECONDS:
                progress.wanted = max(progress.wanted, heard)
                heard, heard_at = self._heard(), time()
            progress.wanted = max(progress.wanted, self._written())
            progress.asked.clear()
            try:
                while (
                    progress.reached < progress.wanted and progress.resume_at <= self._clock.now()
                ):
                    await self._step(progress)
                    progress.alarm.clear()
                    await progress.announce()
            except Exception as error:
                progress.alarm.fail(error)
                await progress.announce()
                await asyncio.sleep(_TICK_SECONDS)
            else:
                with suppress(TimeoutError):
                    await asyncio.wait_for(progress.asked.wait(), _TICK_SECONDS)

    async def _step(self, progress: "_Progress") -> None:
        follower, head, store = progress.follower, progress.wanted, self._store
        batch = await self.threads.run(next_batch, store, follower, head, self._clock.now())
        progress.reached, effect = batch.start.notification_id, None
        if follower.concerns(batch):
            await follower.act(batch)
            if follower.is_light(batch, head - batch.reached > _FAR_BEHIND):
                effect = await self.threads.run(work_out, store, follower, batch)
            else:
                effect = await self._workers.run(work_out, follower, batch)
        progress.reached = await self.threads.run(commit, store, batch, effect)
        progress.resume_at = batch.resume_at or "" if progress.reached == batch.reached else ""


class _Progress:
    """How far one follower has got in this server, and how far it is wanted to go."""

    def __init__(self, follower: Follower) -> None:
        self.follower = follower
        self.alarm = Alarm(follower.name, follower.subject)
        self.reached = -1
        self.wanted = 0
        self.resume_at = ""
        self.asked = asyncio.Event()
        self.stepped = asyncio.Condition()

    async def announce(self) -> None:
        """Report the lag, which is none while the next event is not due, and wake any waiters."""
        is_waiting = self.resume_at and not self.alarm.is_raised
        self.follower.report_lag(0 if is_waiting else max(0, self.wanted - self.reached))
        async with self.stepped:
            self.stepped.notify_all()
