"""Sharing threads and workers among clients, whatever any one of them asks for."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple

from tailcut_service.runtime.buckets import Allowance, OverQuota
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.jobs import Job, Runner
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.store import Store

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

current_client: ContextVar[str] = ContextVar("current_client", default="")
"""The player's id or address for whom work is done. It is empty for the server's own work."""

_LONGEST_WAIT_SECONDS = 10
_ABANDONED_SECONDS = 1  # Most jobs end sooner by themselves, and a new worker costs about as much.
_SMALL_RECORDS = 400


@contextmanager
def as_the_server() -> Iterator[None]:
    """Do the work inside as the server's own, and not in the current client's line."""
    token = current_client.set("")
    try:
        yield
    finally:
        current_client.reset(token)


@dataclass
class _Line:
    """The jobs that a client has in a FairQueue, which run one at a time."""

    usual_seconds: float
    length: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class FairQueue:
    """Runs blocking jobs in a few slots. Addresses take turns, and then each address's clients.

    A client has one job running at a time, and past the allowance is slowed to their share. They
    are refused only with more jobs waiting than that share would soon clear, so one job after
    another never is.
    """

    def __init__(
        self,
        name: str,
        runner: Runner,
        *,
        slots: int,
        timeout_seconds: float,
        allowance: Allowance | None,
        address_of: Callable[[str], str] = str,
    ) -> None:
        self._name = name
        self._runner = runner
        self._threads = ThreadPoolExecutor(slots, thread_name_prefix=name)
        self._slots = asyncio.Semaphore(slots)
        self._timeout_seconds = timeout_seconds
        self._allowance = allowance
        self._address_of = address_of
        self._by_address = Gates(slots)
        self._lines: dict[str, _Line] = {}

    async def run(self, work: Callable[[Store, *Arguments], T], *arguments: *Arguments) -> T:
        """Run `work` with the store in the client's turn. Cancelling drops or stops the job."""
        client = current_client.get()
        if self._allowance and client and (line := self._lines.get(client)):
            wait = line.length * line.usual_seconds / self._allowance.share
            if (wait := wait + self._allowance.debt(client)) > _LONGEST_WAIT_SECONDS:
                raise OverQuota(
                    "You have asked for more at once than your share of the time.", wait
                )
        return await self.run_admitted(work, *arguments)

    async def run_admitted(
        self, work: Callable[[Store, *Arguments], T], *arguments: *Arguments
    ) -> T:
        """Run `work` as `run` does but never refuse it, for a reply that has already begun."""
        job = Job(work, arguments)
        try:
            async with asyncio.timeout(self._timeout_seconds):
                result: T = await asyncio.shield(await self._start(job, current_client.get()))
                return result
        except TimeoutError:
            raise Unavailable(f"The {self._name} took over {self._timeout_seconds:g} s.") from None
        finally:
            if not job.seconds:
                loop = asyncio.get_running_loop()
                loop.call_later(_ABANDONED_SECONDS, lambda: job.stop and job.stop())

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _start(self, job: Job, client: str) -> asyncio.Future[Any]:
        allowance = self._allowance if client else None
        line = self._lines.setdefault(client, _Line(allowance.usual_seconds if allowance else 0))
        line.length += 1
        with ExitStack() as held:
            held.callback(self._leave, client, line)
            await line.turn.acquire()
            held.callback(line.turn.release)
            if allowance and (debt := allowance.debt(client)):
                await asyncio.sleep(debt)
            await (gate := self._by_address[self._address_of(client)]).acquire()
            held.callback(gate.release)
            if allowance and (debt := allowance.address_debt(client)):
                await asyncio.sleep(debt)
            await self._slots.acquire()
            held.callback(self._slots.release)
            loop = asyncio.get_running_loop()
            running = loop.run_in_executor(self._threads, copy_context().run, self._runner, job)
            until_done = held.pop_all()  # A client does not get its turn back by hanging up.

        def settle(_: object) -> None:
            line.usual_seconds += (job.seconds - line.usual_seconds) / 4
            if allowance:
                allowance.spend(client, job.seconds)
            until_done.close()
            if not running.cancelled():
                running.exception()  # Nobody else may be left to hear it.

        running.add_done_callback(settle)
        return running

    def _leave(self, client: str, line: _Line) -> None:
        line.length -= 1
        if not line.length:
            del self._lines[client]


@dataclass(frozen=True)
class Readers:
    """The two queues for reads that play does not depend on: short ones, and bulk work."""

    small: FairQueue
    bulk: FairQueue

    def sized(self, records: int) -> FairQueue:
        """Return the queue for about as much work as reading this many records."""
        return self.small if records <= _SMALL_RECORDS else self.bulk
