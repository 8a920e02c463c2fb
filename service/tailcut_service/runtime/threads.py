"""Threads for blocking work, kept apart so that slow work of one kind delays no other."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from tailcut_service.store.errors import Unavailable

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class ThreadPool:
    """Threads for the server's own work. What a client asks for goes through a FairQueue."""

    def __init__(self, name: str, threads: int, timeout_seconds: float | None) -> None:
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._timeout_seconds = timeout_seconds

    async def run(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Run `work` in a thread. Past the time-out the caller is let go, but the work goes on."""
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(self._timeout_seconds):
                return await loop.run_in_executor(self._threads, work, *arguments)
        except TimeoutError:
            raise Unavailable(f"The database took over {self._timeout_seconds:g} s.") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
