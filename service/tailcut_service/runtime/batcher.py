"""Serving many callers with one call to the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

from tailcut_service.store.errors import Unavailable

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Gathers the items that arrive while a batch is under way, and works on them as the next.

    If a batch fails or outlasts the time-out, every caller is told at once, queued ones included.
    A slow batch still runs to its end, so whatever it does afterwards is never left undone.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]],
        on_failure: Callable[[Exception], None] = lambda error: None,
        *,
        largest: int,
        timeout_seconds: float,
    ) -> None:
        self._work = work
        self._on_failure = on_failure
        self._largest = largest
        self._timeout_seconds = timeout_seconds
        self._queued: list[tuple[Item, asyncio.Future[Result]]] = []
        self._under_way: list[tuple[Item, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    @property
    def size(self) -> int:
        """How many items are queued or under way."""
        return len(self._queued) + len(self._under_way)

    def submit(self, item: Item) -> asyncio.Future[Result]:
        """Return the item's result to come, from a batch that begins after this call."""
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._queued.append((item, result))
        if self._task is None:
            self._task = asyncio.create_task(self._drain(), context=Context())
        return result

    async def finish(self) -> None:
        """Wait until every submitted item has been dealt with."""
        if self._task is not None:
            await self._task

    async def _drain(self) -> None:
        while self._queued:
            batch = self._under_way = self._queued[: self._largest]
            del self._queued[: self._largest]
            self._set_timer()
            try:
                results = await self._work([item for item, _ in batch])
                for (_, caller), result in zip(batch, results, strict=True):
                    if not caller.done():
                        caller.set_result(result)
            except Exception as error:
                self._fail(error)
            finally:
                self._timer.cancel()
        self._under_way, self._task = [], None

    def _set_timer(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(self._timeout_seconds, self._time_up)

    def _time_up(self) -> None:
        self._fail(Unavailable(f"The database took over {self._timeout_seconds:g} s."))
        self._set_timer()  # For those who queue from now on.

    def _fail(self, error: Exception) -> None:
        self._on_failure(error)
        failed, self._queued = self._under_way + self._queued, []
        for _, caller in failed:
            if not caller.done():
                caller.set_exception(error)
