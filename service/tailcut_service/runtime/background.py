"""The tasks that run for as long as the server does."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError, Unavailable


class BackgroundTasks:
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


async def every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    """For what can as well be done the next time. Others report an outage."""
    while True:
        await asyncio.sleep(seconds)
        with suppress(StoreError):
            await chore()
