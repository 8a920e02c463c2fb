"""What the benchmarks share."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tailcut_service.store.store import Store
from tests.servers import TAILCUT


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """The CPU seconds of the command and its workers, start-up included."""
    megabytes: float
    """The peak memory of the largest process among the command and its workers."""


def run_measured(*arguments: object) -> Cost:
    """A `tailcut` command, which must succeed."""
    began = time.perf_counter()
    with subprocess.Popen([*TAILCUT, *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"tailcut {arguments[0]} failed.")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 977)


def timed(work: Callable[[], object]) -> float:
    """Return the milliseconds that a call takes."""
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it comes."""
    print("| " + " | ".join(headings) + " |\n|" + "---|" * len(headings))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def count_records(database: str) -> int:
    """Return the number of records in a database's ended games, packed or not."""
    with Store(database) as store:
        ((records,),) = store.database.query(
            "SELECT CAST(SUM(originator_version) AS BIGINT) FROM stored_events "
            "WHERE topic = 'GameEnded'"
        )
    return records
