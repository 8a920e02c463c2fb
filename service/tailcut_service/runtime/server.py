"""Running the application in one process or several, and stopping it in good time."""

import asyncio
import gc
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import FrameType

import uvicorn
from litestar.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from tailcut_service.runtime import logs, metrics
from tailcut_service.runtime.parallel import after_the_parent
from tailcut_service.store.errors import StoreError, Unavailable

OnStart = Callable[[Callable[[], None]], None]
"""What the application calls once it runs, with the function that ends waiting requests."""
Factory = Callable[[OnStart], ASGIApp]

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_DRAIN_SECONDS = 3
_EXIT_SECONDS = 4
BACKLOG = 4096
_UNREAD_REPLY_MS = 30_000
_RETRY_SECONDS = 1


def bind(host: str, port: int) -> socket.socket:
    """Take the port. Connections to it are refused until the socket listens."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # With the protocol named, asyncio turns off Nagle's delay on each connection.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if sys.platform == "linux":  # Or a client that reads nothing keeps its replies in memory.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNREAD_REPLY_MS)
        listener.bind((host, port))
    except OSError:
        listener.close()
        raise
    return listener


def serve(
    listener: socket.socket,
    factory: Factory,
    protocol: type[asyncio.Protocol],
    *,
    log_level: str,
    workers: int,
    trusted_proxies: Sequence[str],
) -> None:
    """Run the application until a signal stops it. Connections queue while it is being built."""
    logs.configure(log_level)
    _allow_many_connections()
    config = uvicorn.Config(
        partial(_start, factory, log_level),
        factory=True,
        workers=workers,
        # psycopg cannot wait on the loop that Windows has by default.
        loop="asyncio:SelectorEventLoop" if sys.platform == "win32" else "uvloop",
        lifespan="on",
        http=protocol,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=bool(trusted_proxies),
        forwarded_allow_ips=list(trusted_proxies),
        backlog=BACKLOG,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
        timeout_worker_healthcheck=30,
    )
    if workers == 1:
        for stop in _STOP_SIGNALS:  # uvicorn raises the signal again once it has stopped.
            signal.signal(stop, lambda *_: sys.exit(0))
        uvicorn.Server(config).run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="tailcut-metrics-") as folder:
        os.environ[metrics.SHARED_FOLDER] = folder
        supervisor = _Supervisor(config, [listener])
        supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        sys.exit(1)


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        # While our copy of a worker's end of the pipe is open, a health check cannot see that
        # worker die. It waits out its whole time, replacing nothing and deaf to SIGTERM.
        workers = list(self.processes)
        for worker in workers:
            worker.child_conn.close()
        super().keep_subprocess_alive()
        for worker in workers:
            if worker not in self.processes:
                fields = {"worker": worker.pid, "exit_code": worker.exitcode}
                logs.log.warning("worker replaced", extra={"fields": fields})


def _start(factory: Factory, log_level: str) -> ASGIApp:
    logs.configure(log_level)
    # The writer thread needs the interpreter lock many times per commit, and by default a busy
    # event loop keeps it waiting 5 ms each time.
    sys.setswitchinterval(0.001)
    try:
        return factory(_on_start)
    except Unavailable as outage:  # With any status but the next, the supervisor tries again.
        logs.log.error("A worker cannot start yet. %s", outage)
        time.sleep(_RETRY_SECONDS)
        sys.exit(1)
    except StoreError as refusal:
        logs.log.critical("%s", refusal)
        sys.exit(STARTUP_FAILURE)


def tune_collector() -> None:
    gc.freeze()  # What start-up has built stays for good, so no collection need walk it.
    # By default, requests that await a commit would be walked many times before they end.
    gc.set_threshold(10_000)


def _on_start(let_go: Callable[[], None]) -> None:
    tune_collector()
    loop = asyncio.get_running_loop()
    for stop in _STOP_SIGNALS:
        _before_handler(stop, lambda: _begin_stopping(loop, let_go))
    # A worker whose supervisor has been killed must not keep the port.
    after_the_parent(lambda: os.kill(os.getpid(), signal.SIGTERM))


def _before_handler(stop: signal.Signals, first: Callable[[], None]) -> None:
    handler = signal.getsignal(stop)

    def both(number: int, frame: FrameType | None) -> None:
        first()
        if callable(handler):
            handler(number, frame)

    signal.signal(stop, both)


def _begin_stopping(loop: asyncio.AbstractEventLoop, let_go: Callable[[], None]) -> None:
    """End the streams, since uvicorn waits for open replies, and set a last resort for exiting."""
    loop.call_soon_threadsafe(let_go)
    last_resort = threading.Timer(_EXIT_SECONDS, os._exit, [1])
    last_resort.daemon = True
    last_resort.start()


def _allow_many_connections() -> None:
    """Raise the limit on open files, usually 1,024, since each stream is one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 1_048_576)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
