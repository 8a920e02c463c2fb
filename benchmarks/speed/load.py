"""Running the load generator against servers."""

import json
import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from benchmarks.speed.rig import NODE, Rig, Target
from benchmarks.speed.usage import cpu_seconds

TABLES = 64
SetUps = dict[str, Callable[[], AbstractContextManager[Target]]]

# Each table's first game is cut short by a different amount, so that games end at a steady rate.
STAGGERED = [
    [{"target": math.ceil(100 * (table + 1) / TABLES)}, {"target": 100}] for table in range(TABLES)
]


@dataclass(frozen=True)
class Lap:
    """Latencies are in milliseconds and CPU times in seconds."""

    seconds: float
    moves: int
    games: int
    p50: float
    p99: float
    driver_cpu: float
    server_cpu: float
    database_cpu: float

    @property
    def rate(self) -> float:
        return self.moves / self.seconds


def drive(target: Target, warm_up: float, laps: list[float], **job: object) -> Iterator[Lap]:
    """Run the load and yield each lap. The job may give a `rate` in moves a second, or `tables`."""
    job = {"protocol": target.protocol, "urls": target.urls, "tables": STAGGERED} | job
    command = ["node", NODE / "driver/main.js"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        with driver.stdin:
            driver.stdin.write(json.dumps(job | {"laps": [warm_up, *laps]}).encode())
        before = None
        for line in driver.stdout:
            used = cpu_seconds(target.pids), cpu_seconds(target.database_pids)
            if before:
                server, database = used[0] - before[0], used[1] - before[1]
                lap = Lap(**json.loads(line), server_cpu=server, database_cpu=database)
                if not lap.moves:
                    driver.kill()
                    sys.exit("A whole lap passed without a move.")
                yield lap
            before = used
    if driver.returncode:
        sys.exit("The load generator failed, so there are no figures.")


def compare(rig: Rig, set_ups: SetUps, **job: object) -> dict[str, list[Lap]]:
    """A lap per repeat on a fresh server. They take turns, so a busy spell slows all alike."""
    if rig.given:
        set_ups = {rig.given.urls[0]: lambda: nullcontext(rig.given)}
    laps: dict[str, list[Lap]] = {name: [] for name in set_ups}
    for repeat in range(rig.repeats):
        for name, set_up in set_ups.items():
            with set_up() as target:
                laps[name] += drive(target, rig.warm_up, [rig.seconds], **job)
            print(f"{repeat + 1}. {name}: {laps[name][-1].rate:,.0f} moves/s", file=sys.stderr)
    return laps
