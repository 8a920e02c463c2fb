"""A command's long work, on as many cores as there are."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Generator[Result, None, None]:
    """The results in order. Only a few tasks run ahead, so a slow reader cannot fill the memory."""
    if jobs == 1:
        yield from map(work, tasks)
        return
    # A forked worker would share the database's connections.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin) as pool:
        started = (pool.submit(work, task) for task in tasks)
        try:
            running = deque(islice(started, 3 * jobs))
            while running:
                finished = running.popleft().result()
                running.extend(islice(started, 1))
                yield finished
        finally:
            pool.shutdown(cancel_futures=True)


def _begin() -> None:
    """Ctrl-C is the parent's to handle, and no worker outlives a parent that is killed."""

    def end_with_the_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_the_parent, daemon=True).start()
