"""The tasks that run for as long as the server does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from tailcut_service.runtime.alarms import Alarm
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import Unavailable


class BackgroundTasks:
    """Runs the server's lasting tasks, and tells the health checks if one has died."""

    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []

    @asynccontextmanager
    async def running(self, *work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
        self._tasks = [asyncio.create_task(it) for it in work]
        for task in self._tasks:
            task.add_done_callback(_report_death)
        try:
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=0.5)

    def require_alive(self) -> None:
        if any(task.done() for task in self._tasks):
            raise Unavailable("A background task has stopped.")


def _report_death(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        log.critical(
            "A background task has stopped. Restart the server.", exc_info=task.exception()
        )


async def every(seconds: float, chore: Callable[[], Awaitable[object]], alarm: Alarm) -> None:
    """Do a chore at intervals for ever, and keep the alarm raised for as long as it fails."""
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except Exception as error:
            alarm.fail(error)
        else:
            alarm.clear()
