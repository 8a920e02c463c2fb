"""Running a server's bulk work in processes. In a thread it would slow every move."""

import gc
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import cache, partial
from multiprocessing.reduction import ForkingPickler
from typing import Any

from tailcut_domain.refusal import Refusal
from tailcut_domain.ruleset import AnyRuleset, Ruleset
from tailcut_service.runtime import damage, logs
from tailcut_service.runtime.jobs import Job
from tailcut_service.runtime.parallel import Worker, WorkerPool
from tailcut_service.settings import Settings
from tailcut_service.store.errors import Damaged, StoreError, Unavailable
from tailcut_service.store.store import Store

_settings = Settings()
"""The settings of the server that this process is, or works for."""


class Workers:
    """The Runner that does each job in a worker process, which has a store of its own.

    `niceness` is how far the workers' priority for a core is below the server's, from 0 to 19.
    """

    def __init__(self, settings: Settings, niceness: int) -> None:
        _adopt(settings)
        self._pool = WorkerPool(partial(_prepare, niceness))

    def __call__(self, job: Job) -> Any:
        try:
            with self._pool.borrowed() as worker:
                job.stop, started = worker.process.kill, time.monotonic()
                try:
                    result, error, damaged = worker.call(_run, job.work, job.arguments)
                finally:
                    job.stop, job.seconds = None, time.monotonic() - started
        except BrokenExecutor:
            raise Unavailable("A worker for bulk work has ended.") from None
        damage.found.update(damaged)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        self._pool.close()


def _adopt(settings: Settings) -> None:
    global _settings
    _settings = settings


def _prepare(niceness: int, worker: Worker) -> None:
    if hasattr(os, "setpriority"):
        own = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, worker.process.pid or 0, min(own + niceness, 19))
    worker.call(_adopt, _settings)
    worker.call(logs.configure, _settings.log_level)
    worker.call(gc.set_threshold, 10_000)


@cache
def _store() -> Store:
    return Store(_settings.database, _settings.registry, create=False)


def _run(
    work: Callable[..., Any], arguments: tuple[Any, ...]
) -> tuple[Any, Exception | None, set[str]]:
    """Do a job in a worker, and return its result, its error and the damaged games that it met."""
    known = set(damage.found)
    try:
        try:
            return work(_store(), *arguments), None, damage.found - known
        except Unavailable:  # Its connection may only have gone stale while it was idle.
            return work(_store(), *arguments), None, damage.found - known
    except (Refusal, StoreError) as expected:
        if isinstance(expected, Damaged):
            damage.report(expected)
        return None, expected, damage.found - known
    except Exception:
        logs.log.exception("Bulk work failed.")
        return None, RuntimeError("Bulk work failed."), damage.found - known


def _ruleset(name: str, rules_version: int) -> AnyRuleset:
    return _settings.registry.find(name, rules_version)


# A ruleset is made of functions, so it goes between processes by its name.
ForkingPickler.register(Ruleset, lambda it: (_ruleset, (it.name, it.rules_version)))
