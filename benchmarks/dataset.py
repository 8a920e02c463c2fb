"""The dataset's size, how fast it is written, and a join over a million games.

    python -m benchmarks.dataset [--games N]

Default four-seat games of Snoozer are played by the heuristic bots and stored. For the join, their
rows are copied under new ids. Times take room, so the size is also measured with one seat and with
all four taking a log-normal time over each move, with a median of 2.7 s.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from random import Random

import duckdb

from benchmarks.measuring import count_records, run_measured, table, timed
from tailcut_domain.table import play
from tailcut_domain.table.records import later
from tailcut_service.simulation.plan import Plan
from tailcut_service.store.bulk import BulkAppender
from tailcut_service.store.ids import new_game_id
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.servers import TAILCUT, Server, tailcut

JOIN = """
SELECT CASE card WHEN 'JK' THEN card ELSE card[1] END AS lead, count(*) AS rounds, avg(made::int)
FROM snoozer_plays JOIN snoozer_rounds USING (game, round) WHERE trick = 1 AND place = 1 GROUP BY 1
"""
MILLION = 1_000_000


def written(folder: Path, records: int, *source: object) -> list[str]:
    seconds, cpu, megabytes = run_measured("dataset", folder, *source)
    return [f"{records / cpu:,.0f}", f"{records / seconds:,.0f}", f"{megabytes:.0f}"]


def size_of(folder: Path) -> int:
    return sum(it.stat().st_size for it in folder.rglob("*.parquet"))


def size_with_thinking(work: Path, games: int, thinkers: int) -> float:
    plan, dice = Plan.settle("snoozer", 4, {}, [], "0"), Random(0)
    with Store(database := f"{work}.db") as store:
        appender = BulkAppender(store.log)
        for number in range(games):
            draft = plan.deal(number, ["bot"] * 4, new_game_id())
            while turn := draft.table.turn:
                if turn[0] < thinkers:
                    draft.now = later(draft.now, dice.lognormvariate(1, 0.7))
                draft.append(play.bot_move(draft.table, turn[0], draft.seed))
            appender.add(Write.of(draft))
        appender.finish()
    tailcut("dataset", work, "--database", database, timeout=None).check_returncode()
    return size_of(work) / games


def multiply(folder: Path, games: int, to: Path) -> None:
    database = duckdb.connect()
    for name in ("snoozer_plays", "snoozer_rounds"):
        (to / name / "month=2026-01").mkdir(parents=True)
        files = str(folder / name / "*" / "*.parquet")
        database.execute(
            f"CREATE TABLE {name} AS FROM read_parquet(?, hive_partitioning = false)", [files]
        )
        for copy in range(MILLION // games):
            file = to / name / "month=2026-01" / f"{copy:032x}-2.parquet"
            copied = f"SELECT * REPLACE (game[:-4] || lpad('{copy}', 3, '0') AS game) FROM {name}"
            database.sql(copied).write_parquet(str(file), compression="zstd")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=4_000, help="to play; at least 1,000")
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as name:
        work, database = Path(name), f"{name}/tailcut.db"
        tailcut(
            "simulate", "snoozer", "--games", games, "--database", database, timeout=None
        ).check_returncode()
        records = count_records(database)
        with (exports := work / "games.jsonl").open("wb") as file:
            subprocess.run([*TAILCUT, "export", "--database", database], stdout=file, check=True)
        rows = [
            ["A database", *written(work / "stored", records, "--database", database)],
            ["A file", *written(work / "read", records, exports)],
        ]
        tailcut("rebuild", "--database", database, timeout=None).check_returncode()
        with Server(database, log_level="warning") as server:
            rows.append(["A server", *written(work / "fed", records, "--server", server.url)])
        table(["From", "Records a CPU second", "Records a second", "Peak MB"], rows)
        size = size_of(work / "stored")
        print(f"{size / games:,.0f} bytes a game of {records / games:.0f} records.")
        for thinkers in (1, 4):
            each = size_with_thinking(work / f"thinking{thinkers}", games, thinkers)
            print(f"{each:,.0f} bytes a game if {thinkers} of the 4 seats take time to think.")
        multiply(work / "stored", games, work / "million")
        times = sorted(
            timed(lambda: tailcut("query", work / "million", JOIN).check_returncode())
            for _ in range(3)
        )
        print(f"The join over {MILLION:,} games takes {times[1] / 1000:.1f} s, the median of 3.")


if __name__ == "__main__":
    main()
