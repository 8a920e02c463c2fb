"""Several servers on one PostgreSQL."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from statistics import median

import psycopg

from benchmarks.measuring import table, timed
from benchmarks.speed.load import compare, drive
from benchmarks.speed.report import load_table, spread
from benchmarks.speed.rig import NODE, POSTGRESQL, Rig, Target, serving
from benchmarks.speed.usage import cpu_seconds
from tests.programs import free_port

_DELAY_MS = 2


def idle(rig: Rig) -> None:
    """The CPU time of a server with no clients, beside one that has the load of `peers`."""
    shares = {"Tailcut": [], "The release": []}
    for _ in range(rig.repeats):
        for name, settings in (("Tailcut", {}), ("The release", rig.as_released)):
            with rig.tailcut(POSTGRESQL, servers=2, **settings) as both:
                laps = drive(Target(both.urls[:1], both.pids[:1]), rig.warm_up, [1, rig.seconds])
                next(laps)
                before = cpu_seconds(both.pids[1:])
                busy = next(laps).server_cpu
                shares[name].append((cpu_seconds(both.pids[1:]) - before) / busy)
                list(laps)
    table(["", "Idle against busy"], ([name, spread(it, ".1%")] for name, it in shares.items()))


def distant(rig: Rig) -> None:
    """The load of `peers` on one server and on four, with 2 ms each way to the database.

    With four, each table moves through one server and listens to another.
    """
    port = free_port()
    proxy = ["node", NODE / "delay.js", *map(str, (port, rig.cluster.port, _DELAY_MS))]

    def far(url: str) -> str:
        return url.replace(f":{rig.cluster.port}/", f":{port}/")

    @contextmanager
    def servers(number: int) -> Iterator[Target]:
        with rig.empty(POSTGRESQL) as database, ExitStack() as stack:
            running = [stack.enter_context(serving(far(database))) for _ in range(number)]
            yield rig.target(running, POSTGRESQL)

    with subprocess.Popen(proxy, stdout=subprocess.PIPE) as delay:
        try:
            delay.stdout.readline()
            print(f"A round trip takes {_round_trip(far(rig.cluster.url())):.1f} ms.\n")
            set_ups = {"One server": partial(servers, 1), "Four servers": partial(servers, 4)}
            load_table(compare(rig, set_ups))
        finally:
            delay.kill()


def _round_trip(url: str) -> float:
    with psycopg.connect(url, autocommit=True) as connection:
        time.sleep(0.1)
        return median(timed(lambda: connection.execute("SELECT 1")) for _ in range(50))
