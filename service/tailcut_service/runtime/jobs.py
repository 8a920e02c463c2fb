"""A piece of blocking work that a client has asked for, and running it in this process."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tailcut_service.store.store import Store


@dataclass
class Job:
    """A call that waits in a FairQueue, and what is learnt by running it."""

    work: Callable[..., Any]
    """The function, which takes the store first. A worker's must be a module's, and only read."""
    arguments: tuple[Any, ...]
    seconds: float = 0
    """The time that the job took, once it has run."""
    stop: Callable[[], None] | None = None
    """The function that ends the job while it runs, if anything can."""


Runner = Callable[[Job], Any]


def in_this_process(store: Store) -> Runner:
    def run(job: Job) -> Any:
        started = time.thread_time()
        try:
            return job.work(store, *job.arguments)
        finally:
            job.seconds = time.thread_time() - started

    return run
