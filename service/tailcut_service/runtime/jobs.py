"""A piece of blocking work that a client has asked for, and running it in this process."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tailcut_service.store.store import Store


@dataclass
class Job:
    work: Callable[..., Any]
    """It takes the store first. For a worker it must be a module's own function, and only read."""
    arguments: tuple[Any, ...]
    seconds: float = 0
    """What it cost."""
    stop: Callable[[], None] | None = None
    """While it runs, what ends it, if anything can."""


Runner = Callable[[Job], Any]


def in_this_process(store: Store) -> Runner:
    def run(job: Job) -> Any:
        started = time.thread_time()
        try:
            return job.work(store, *job.arguments)
        finally:
            job.seconds = time.thread_time() - started

    return run
