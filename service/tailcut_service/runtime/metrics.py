"""Prometheus metrics. With several workers, each writes to a shared folder that a scrape sums."""

import os
from contextlib import suppress
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, multiprocess
from prometheus_client.exposition import generate_latest
from prometheus_client.metrics import disable_created_metrics

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_OWN = CollectorRegistry()
disable_created_metrics()  # type: ignore[no-untyped-call]  # Several workers have none either.

REQUESTS = Counter("tailcut_requests", "Requests answered.", ["operation", "status"], registry=_OWN)
MOVES = Counter("tailcut_moves", "Moves stored, by players and by bots.", registry=_OWN)
RECORDS = Counter("tailcut_records", "Records stored.", registry=_OWN)
CONFLICTS = Counter(
    "tailcut_write_conflicts", "Writes that lost a race to another process.", registry=_OWN
)
DELIVERIES = Counter(
    "tailcut_webhook_attempts", "Attempts to deliver a notice.", ["outcome"], registry=_OWN
)
COMMIT_SECONDS = Histogram(
    "tailcut_commit_seconds",
    "Time taken to commit one batch of writes.",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
    registry=_OWN,
)
QUEUE_DEPTH = Gauge(
    "tailcut_write_queue_depth",
    "Writes accepted and not yet committed.",
    multiprocess_mode="livesum",
    registry=_OWN,
)
OPEN_WAITS = Gauge(
    "tailcut_open_waits",
    "Open streams and long polls.",
    ["kind"],
    multiprocess_mode="livesum",
    registry=_OWN,
)
for _kind in ("stream", "long_poll"):
    OPEN_WAITS.labels(_kind)  # A zero, where there would be no series before the first client.
LIVE_GAMES = Gauge(
    "tailcut_live_games",
    "Games waiting or in play.",
    multiprocess_mode="livemostrecent",
    registry=_OWN,
)
DAMAGED_GAMES = Gauge(
    "tailcut_damaged_games",
    "Games that have been found damaged since the start.",
    multiprocess_mode="livemax",
    registry=_OWN,
)
FAILING = Gauge(
    "tailcut_failing",
    "1 while some of the server's own work is failing.",
    ["work"],
    multiprocess_mode="livemax",
    registry=_OWN,
)
FOLLOWER_LAG = Gauge(
    "tailcut_follower_lag",
    "Log positions that a follower has yet to cover.",
    ["follower"],
    multiprocess_mode="livemax",
    registry=_OWN,
)
READ_MODEL_LAG = Gauge(
    "tailcut_read_model_lag",
    "Log positions that a read model has yet to cover.",
    ["model"],
    multiprocess_mode="livemax",
    registry=_OWN,
)


def exposition() -> bytes:
    if SHARED_FOLDER not in os.environ:
        return generate_latest(_OWN)
    _forget_dead_workers(Path(os.environ[SHARED_FOLDER]))
    everyone = CollectorRegistry()
    multiprocess.MultiProcessCollector(everyone)  # type: ignore[no-untyped-call]
    return generate_latest(everyone)


def _forget_dead_workers(folder: Path) -> None:
    """Drop the gauges of workers that were killed, which would otherwise count for ever."""
    if os.name != "posix":
        return
    for pid in {int(path.stem.rpartition("_")[2]) for path in folder.glob("gauge_live*.db")}:
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            with suppress(FileNotFoundError):  # Another worker is doing the same.
                multiprocess.mark_process_dead(pid)  # type: ignore[no-untyped-call]
