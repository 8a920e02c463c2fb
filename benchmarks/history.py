"""How the service copes with a long history.

    python -m benchmarks.history [--sizes 100000] [--keep DIR]

For each database and size: a rebuild, the bytes stored, start-up, every query that
docs/statistics.md shows and some harder ones, and a move's latency with and without heavy queries.
Requests go over loopback to a real server, one at a time. The games are stored packed.
"""

import argparse
import math
import random
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.history_fill import PLAYERS, any_game, fill
from benchmarks.measuring import count_records, run_measured, table, timed
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.store.store import Store
from tests.postgres import Cluster
from tests.servers import ROOT, Server

# The documented queries name two players, who here are the two busiest.
STAND_INS = {"ADA": PLAYERS[0], "BEN": PLAYERS[1], "RARE": PLAYERS[-1]}
LISTS = [
    "/v1/games",
    "/v1/games?status=waiting",
    "/v1/games?ruleset=snoozer",
    "/v1/games?ruleset=snoozer&status=playing",
    "/v1/games?seats=10",
    "/v1/games?ruleset=dragons_tail&seats=5&since=2026-03-01&until=2026-04-01",
    "/v1/games?ruleset=snoozer&seats=4&status=waiting",
    "/v1/games?ruleset=snoozer&status=finished",
    "/v1/games?ended_since=2026-06-30",
    "/v1/games?ended_since=2026-01-03&ended_until=2026-01-04",
    "/v1/games?player=ADA",
    "/v1/games?player=ADA&status=playing",
    "/v1/games?winner=ADA&player=BEN",
    "/v1/games?winner=bot:heuristic&player=RARE",
]
HARDER = [
    "/v1/stats/results?group_by=player,ruleset,role",
    "/v1/stats/results?group_by=player,month",
    "/v1/stats/results?group_by=day,player,seats",
    "/v1/stats/results?group_by=player&since=2026-01-02T12:00:00Z",
    "/v1/stats/results?opponent=bot:heuristic&group_by=ruleset",
    "/v1/stats/results?opponent=RARE&group_by=player",
    "/v1/stats/results?player=ADA&opponent=bot:heuristic",
    "/v1/stats/results/facts?opponent=RARE",
    "/v1/stats/snoozer?group_by=bid,trump,month",
    "/v1/stats/snoozer?group_by=bid&since=2026-01-02",
    "/v1/stats/snoozer?group_by=player,bid,trump",
    "/v1/stats/snoozer/facts?bid=36&seats=7&position=3",
    "/v1/stats/dragons_tail?group_by=day,seats,reason",
    "/v1/stats/dragons_tail_moves?group_by=rank,exposed,tail",
    "/v1/stats/dragons_tail_moves/facts?cheat=four_of_a_kind&seats=3",
    "/v1/players/bot:heuristic/stats",
]
HEAVIEST = "/v1/stats/results?group_by=day,player,seats"
MOVES = 300

Column = dict[str, str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000])
    backends = ["sqlite", "postgresql"]
    parser.add_argument("--databases", nargs="+", choices=backends, default=backends)
    parser.add_argument("--repeats", type=int, default=20, help="requests for each query")
    parser.add_argument("--keep", type=Path, help="keep the filled databases here, or reuse them")
    parser.add_argument("--no-rebuild", action="store_true", help="with --keep, to save time")
    given = parser.parse_args()
    columns: dict[str, Column] = {}
    with ExitStack() as stack:
        folder = (given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        if not given.keep:
            folder.chmod(0o711)  # PostgreSQL may run as another user.
        for backend in given.databases:
            for size in given.sizes:
                with filled(folder, backend, size) as database:
                    rebuilt = {} if given.no_rebuild else rebuild(database)
                    measured = serve(database, given.repeats) | storage(database, size)
                columns[f"{backend} {size:,}"] = rebuilt | measured
    labels = next(iter(columns.values()))
    table(
        ["Requests: median / p95, ms", *columns],
        ([label, *(column.get(label, "") for column in columns.values())] for label in labels),
    )


@contextmanager
def filled(folder: Path, backend: str, size: int) -> Iterator[str]:
    place, done = folder / f"{backend}-{size}", folder / f"{backend}-{size}.filled"
    if not done.exists():
        shutil.rmtree(place, ignore_errors=True)
        place.mkdir()
    with ExitStack() as stack:
        database = str(place / "tailcut.db")
        if backend == "postgresql":
            cluster = stack.enter_context(Cluster())
            shutil.chown(place, cluster.folder.stat().st_uid)
            cluster.data = place / "data"
            database = (cluster if done.exists() else cluster.create()).start().url()
            stack.callback(cluster.stop)
        if not done.exists():
            fill(database, size, any_game, packed=True)
            done.touch()
        yield database


def rebuild(database: str) -> Column:
    events = count_records(database)
    seconds, cpu, megabytes = run_measured("rebuild", "--database", database)
    return {
        "Events": f"{events:,}",
        "Rebuild, events/s": f"{events / seconds:,.0f}",
        "Rebuild, events per CPU second of ours": f"{events / cpu:,.0f}",
        "Rebuild, peak MB": f"{megabytes:.0f}",
    }


def storage(database: str, games: int) -> Column:
    statement = (
        "SELECT tablename, pg_total_relation_size(quote_ident(tablename)) FROM pg_tables "
        "WHERE schemaname = current_schema()"
        if database.startswith("postgresql:")
        else "SELECT tbl_name, pgsize FROM dbstat('main', 1) JOIN sqlite_master USING (name)"
    )
    with Store(database) as store:
        sizes = store.database.query(statement)
    parts = {
        "in all": "",
        "log and archive": ("stored_events", "archive"),
        "read models": tuple(it.series for it in READ_MODELS),
    }
    total = {part: sum(n for it, n in sizes if it.startswith(parts[part])) for part in parts}
    return {f"Bytes a game, {part}": f"{size / games:,.0f}" for part, size in total.items()}


def serve(database: str, repeats: int) -> Column:
    documented = re.findall(r"`(/v1/[^`{ ]+)`", (ROOT / "docs/statistics.md").read_text())
    with Server(database, log_level="warning") as server:
        while server.spectator.get("/v1/stats/results").status_code == 503:
            pass  # The tables are being built.
        starts = [timed(lambda: server.restart().spectator.read("/v1/games")) for _ in range(3)]
        column = {"Start to first list, best ms": f"{min(starts):.0f}"}
        for path in dict.fromkeys([*documented, *LISTS, *HARDER]):
            tries = 3 if path in HARDER else repeats
            times = [timed(lambda path=path: ask(server, path)) for _ in range(tries + 1)]
            column[f"`{path}`"] = median_and_p95(times[1:])
        column["A move"] = median_and_p95(moves(server))
        with asking(server, HEAVIEST):
            column["A move, beside heavy queries"] = median_and_p95(moves(server))
    return column


def ask(server: Server, path: str) -> None:
    exact = re.sub("|".join(STAND_INS), lambda name: STAND_INS[name[0]], path)
    server.spectator.get(exact).raise_for_status()


@contextmanager
def asking(server: Server, path: str) -> Iterator[None]:
    """Another client repeats the query without a pause."""
    enough = threading.Event()

    def repeat() -> None:
        while not enough.is_set():
            ask(server, path)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        enough.set()
        thread.join()


def moves(server: Server) -> list[float]:
    """Time moves in unlisted games, which leave the lists and figures as they were."""
    player, dice, times = server.register(), random.Random(0), []
    while len(times) < MOVES:
        game = player.create(visibility="unlisted", options={"max_rounds": 5})
        while not (game := player.game(game, wait=20))["outcome"]:
            action = dice.choice(game["legal_actions"])
            times.append(timed(lambda game=game, action=action: player.act(game, action)))
    return times


def median_and_p95(times: list[float]) -> str:
    """The median and the 95th percentile, in milliseconds."""
    ordered = sorted(times)
    return " / ".join(f"{ordered[math.ceil(len(times) * p) - 1]:.1f}" for p in (0.5, 0.95))


if __name__ == "__main__":
    main()
