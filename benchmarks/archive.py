"""What packing saves and what it costs, for default Snoozer with human think times.

    python -m benchmarks.archive [--games 1000] [--copied 20000] [--databases sqlite]

Each ratio compares the same games packed and unpacked, in one run. Sizes are taken after
`tailcut archive` and giving the space back.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.history import moves, storage
from benchmarks.history_fill import default_snoozer, fill
from benchmarks.measuring import run_measured, table, timed
from tailcut_service.store.store import Store
from tests.postgres import Cluster
from tests.servers import Server

_READ_GAMES = 150

NewDatabase = Callable[[], str]


def measure(new_database: NewDatabase, games: int, copied: int) -> Iterator[tuple[str, str]]:
    plain, packed, keyed = new_database(), new_database(), new_database()
    fill(plain, games, default_snoozer)
    run_measured("copy", "--database", plain, "--to", packed)
    fill(keyed, games // 4, default_snoozer, keyed=True)
    seconds = run_measured("archive", "--database", packed).seconds
    run_measured("archive", "--database", keyed)
    yield "`tailcut archive`, games a second", f"{games / seconds:,.0f}"
    costs = [run_measured("rebuild", "--database", it).cpu for it in (plain, packed) * 2]
    yield "Rebuild, CPU time against unpacked", f"{min(costs[1::2]) / min(costs[::2]):.2f}"
    _give_space_back(packed)
    _give_space_back(keyed)
    for name, database in ("Unpacked", plain), ("Packed", packed):
        yield from ((f"{name}: {label}", it) for label, it in storage(database, games).items())
    in_the_log = "Bytes a game, log and archive"
    yield f"Packed, with keys: {in_the_log}", storage(keyed, games // 4)[in_the_log]
    yield from _reads(plain, packed)
    yield "Median move beside packing, against quiet", f"{_beside_a_backlog(plain):.2f}"
    if copied:
        yield "Copy, time against unpacked", f"{_copy_ratio(new_database, copied):.2f}"


def _give_space_back(database: str) -> None:
    with Store(database) as store:
        is_file = store.database.dialect.name == "sqlite"
        store.database.query("VACUUM" if is_file else "VACUUM FULL stored_events")


def _reads(plain: str, packed: str) -> Iterator[tuple[str, str]]:
    """Each game is read once from each server in turn, so that no cache holds it."""
    with Server(plain, archive_after="never") as one, Server(packed) as other:
        game_ids = [it["id"] for it in one.spectator.items("/v1/games", limit=1000)]
        for start, (name, route) in enumerate((("Export", "/export"), ("Past", "?version=150"))):
            times: dict[Server, list[float]] = {one: [], other: []}
            for game_id in game_ids[start::2][:_READ_GAMES]:
                for server, its in times.items():
                    path = f"/v1/games/{game_id}{route}"
                    its.append(timed(lambda: server.spectator.get(path).raise_for_status()))  # noqa: B023
            yield (
                f"{name}, time against unpacked",
                f"{median(times[other]) / median(times[one]):.2f}",
            )


def _beside_a_backlog(database: str) -> float:
    with Server(database, archive_after="never") as server:
        quiet = median(moves(server))
    with Server(database) as server, Store(database) as store:
        while not (before := store.archive.count()):
            server.spectator.get("/health/ready")
        busy = median(moves(server))
        if not before < store.archive.count() < store.log.ended_games() - 50:
            raise SystemExit("The backlog did not last as long as the moves. Give more --games.")
    return busy / quiet


def _copy_ratio(new_database: NewDatabase, games: int) -> float:
    seconds = []
    for packed in (True, False):
        fill(source := new_database(), games, default_snoozer, packed=packed)
        seconds.append(run_measured("copy", "--database", source, "--to", new_database()).seconds)
    return seconds[0] / seconds[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1_000)
    parser.add_argument("--copied", type=int, default=20_000, help="games for timing a copy, or 0")
    backends = ["sqlite", "postgresql"]
    parser.add_argument("--databases", nargs="+", choices=backends, default=backends)
    given = parser.parse_args()
    for backend in given.databases:
        with ExitStack() as stack:
            if backend == "postgresql":
                new_database = stack.enter_context(Cluster()).create().start().new_database
            else:
                folder = stack.enter_context(tempfile.TemporaryDirectory())
                new_database = lambda: str(Path(tempfile.mkdtemp(dir=folder), "tailcut.db"))  # noqa: B023, E731
            table([backend, ""], measure(new_database, given.games, given.copied))


if __name__ == "__main__":
    main()
