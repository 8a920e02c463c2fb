"""The public log at a million entries, and the monitor beside `verify`.

python -m benchmarks.transparency
"""

import random
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measuring import run_measured, table, timed
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Databases
from tests.servers import TAILCUT, Server, tailcut
from tests.transparency.operator import add_made_up_entries

ENTRIES = 1_000_000


def large_log(database: str) -> list[str]:
    """All entries but one game's are made up."""
    add_made_up_entries(database, ENTRIES)
    with Server(database, log_level="warning") as server:
        player, rng = server.register(), random.Random(0)
        game = player.play_out(player.create(options={"max_rounds": 1}))
        paths = (
            lambda: "/v1/log/checkpoint",
            lambda: f"/v1/log/tile/0/x00{rng.randint(1, 2)}/{rng.randrange(1000):03}",
            lambda: f"/v1/log/tile/entries/x00{rng.randint(1, 2)}/{rng.randrange(1000):03}",
            lambda: f"/v1/games/{game['id']}/export?proof=true",
        )
        times = [
            sorted(timed(lambda it=it: player.get(it()).raise_for_status()) for _ in range(200))
            for it in paths
        ]
    return [f"{median(its):.1f} / {its[189]:.1f}" for its in times]


def monitor(work: Path) -> Iterator[list[str]]:
    for games in (300, 1_200):
        database, exports = work / f"{games}.db", work / f"{games}.jsonl"
        tailcut("simulate", "snoozer", "--games", games, "--database", database).check_returncode()
        tailcut("rebuild", "--database", database).check_returncode()
        with exports.open("wb") as file:
            subprocess.run([*TAILCUT, "export", "--database", database], stdout=file, check=True)
        verified = run_measured("verify", exports)
        with Server(database, log_level="warning", rate_limit="") as server:
            watched = run_measured("monitor", server.url, "--state", work / f"state{games}")
        ratios = verified.cpu / watched.cpu, verified.seconds / watched.seconds
        yield [f"{games:,}", *(f"{it:.2f}" for it in ratios), f"{watched.megabytes:.0f}"]


def main() -> None:
    with ExitStack() as stack:
        databases, rows = Databases(stack), []
        for kind in (SQLITE, POSTGRESQL):
            with databases.empty(kind) as database:
                rows.append([kind, *large_log(database)])
        table(["Median / p95, ms", "Checkpoint", "Tile", "Entries", "Export with proof"], rows)
        headings = [
            "Games",
            "The monitor's rate against verify's, by CPU",
            "By the clock",
            "Peak MB",
        ]
        table(headings, monitor(Path(stack.enter_context(TemporaryDirectory()))))


if __name__ == "__main__":
    main()
