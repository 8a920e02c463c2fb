"""Processes for bulk work. In a thread it would take the interpreter lock from every move."""

import gc
import io
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from functools import cache
from typing import IO, Any, cast

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import Ruleset
from tailcut_service.runtime import damage, logs
from tailcut_service.runtime.jobs import Job
from tailcut_service.settings import Settings
from tailcut_service.store.errors import Damaged, StoreError, Unavailable
from tailcut_service.store.store import Store

_NICENESS = 10


class Workers:
    """A Runner. A process starts when first needed, and ends when its server's pipe closes."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._idle: deque[subprocess.Popen[bytes]] = deque()
        self._all: set[subprocess.Popen[bytes]] = set()

    def __call__(self, job: Job) -> Any:
        process, started = self._take(), time.monotonic()
        job.stop = process.kill
        try:
            _send(cast(IO[bytes], process.stdin), (job.work, job.arguments))
            reply = _receive(cast(IO[bytes], process.stdout), self._settings.registry)
        except (OSError, EOFError):
            self._end(process)
            raise Unavailable("A worker for bulk work has ended.") from None
        finally:
            job.stop, job.seconds = None, time.monotonic() - started
        self._idle.append(process)
        result, error, damaged = reply
        damage.found.update(damaged)
        if error is not None:
            raise error
        return result

    def close(self) -> None:
        for process in list(self._all):
            self._end(process)

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                self._end(process)
            return process
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._all.add(process)
        if hasattr(os, "setpriority"):
            own = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, process.pid, min(own + _NICENESS, 19))
        pickle.dump(self._settings, cast(IO[bytes], process.stdin))
        return process

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        self._all.discard(process)
        with suppress(OSError), process:
            process.kill()


class _Pickler(pickle.Pickler):
    """A ruleset is made of functions, so it goes by its name."""

    def persistent_id(self, obj: object) -> tuple[str, int] | None:
        return (obj.name, obj.rules_version) if type(obj) is Ruleset else None


class _Unpickler(pickle.Unpickler):
    registry: Registry

    def persistent_load(self, pid: tuple[str, int]) -> object:
        return self.registry.find(*pid)


def _send(pipe: IO[bytes], message: object) -> None:
    whole = io.BytesIO()
    _Pickler(whole, pickle.HIGHEST_PROTOCOL).dump(message)
    pipe.write(whole.tell().to_bytes(8))
    pipe.write(whole.getbuffer())
    pipe.flush()


def _receive(pipe: IO[bytes], registry: Registry) -> Any:
    size = int.from_bytes(pipe.read(8))
    if not size or len(whole := pipe.read(size)) < size:
        raise EOFError
    unpickler = _Unpickler(io.BytesIO(whole))
    unpickler.registry = registry
    return unpickler.load()


def _serve(jobs: IO[bytes], replies: IO[bytes]) -> None:
    settings: Settings = pickle.load(jobs)
    logs.configure(settings.log_level)
    store = cache(lambda: Store(settings.database, settings.registry, create=False))
    gc.set_threshold(10_000)
    while True:
        work, arguments = _receive(jobs, settings.registry)
        result: object = None
        error: Exception | None = None
        known = set(damage.found)
        try:
            try:
                result = work(store(), *arguments)
            except Unavailable:  # Its connection may only have gone stale while it was idle.
                result = work(store(), *arguments)
        except (Refusal, StoreError) as expected:
            error = expected
            if isinstance(error, Damaged):
                damage.report(error)
        except Exception:
            logs.log.exception("Bulk work failed.")
            error = RuntimeError("Bulk work failed.")
        _send(replies, (result, error, damage.found - known))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle.
    with suppress(EOFError, BrokenPipeError):
        _serve(sys.stdin.buffer, sys.stdout.buffer)
    os._exit(0)
