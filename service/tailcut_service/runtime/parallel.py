"""Worker processes, for a server's bulk work and for a command's long work on every core."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_SPAWN = multiprocessing.get_context("spawn")  # A fork would share the database's connections.
_starting = threading.Lock()


class Worker:
    """A process that makes one call at a time, and never outlives its parent."""

    def __init__(self) -> None:
        self._pipe, theirs = _SPAWN.Pipe()
        self.process = _SPAWN.Process(target=_serve, args=(theirs,))
        with _starting, closing(theirs):
            # Or else a file in the current folder could stand in for a standard module.
            os.environ["PYTHONSAFEPATH"] = "1"
            self.process.start()
            del os.environ["PYTHONSAFEPATH"]

    def call(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Call a module's function in the process. Raise BrokenExecutor if the process ends."""
        try:
            self._pipe.send((work, arguments))
            result, error = self._pipe.recv()
        except (OSError, EOFError):
            self.kill()
            raise BrokenExecutor("A worker has ended.") from None
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


class WorkerPool:
    """Workers for any number of threads. One is started whenever none is idle."""

    def __init__(self, prepare: Callable[[Worker], None] = lambda worker: None) -> None:
        self._prepare = prepare
        self._idle: deque[Worker] = deque()
        self._all: set[Worker] = set()
        self._closed = False

    @contextmanager
    def borrowed(self) -> Iterator[Worker]:
        worker = self._take()
        try:
            yield worker
        finally:
            self._idle.append(worker)

    def close(self) -> None:
        self._closed = True
        for worker in list(self._all):
            worker.kill()

    def _take(self) -> Worker:
        with suppress(IndexError):
            while not (worker := self._idle.pop()).process.is_alive():
                self._all.discard(worker)
            return worker
        self._all.add(worker := Worker())
        if self._closed:
            worker.kill()
        self._prepare(worker)
        return worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result, None, None]:
    """Yield the tasks' results in order. Few run ahead, so a slow reader cannot fill the memory."""
    if jobs == 1:
        yield from map(work, tasks)
        return

    def run(task: Task) -> Result:
        with pool.borrowed() as worker:
            return worker.call(work, task)

    with ThreadPoolExecutor(jobs) as threads, closing(WorkerPool()) as pool:
        started = (threads.submit(run, task) for task in tasks)
        try:
            running = deque(islice(started, 3 * jobs))
            while running:
                finished = running.popleft().result()
                running.extend(islice(started, 1))
                yield finished
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def after_the_parent(action: Callable[[], Any]) -> None:
    """Call this in a thread once the process that spawned this one has ended, if any did."""
    if parent := multiprocessing.parent_process():

        def wait_and_act() -> None:
            parent.join()
            action()

        threading.Thread(target=wait_and_act, daemon=True).start()


def _serve(pipe: "Connection[Any, Any]") -> None:
    del os.environ["PYTHONSAFEPATH"]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    after_the_parent(lambda: os._exit(1))
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        while True:
            work, arguments = pipe.recv()
            try:
                reply: tuple[object, Exception | None] = work(*arguments), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                reply = None, error
            pipe.send(reply)
