"""What one client can cost another player, on a server with default settings.

python -m benchmarks.neighbours [--database SQLite] [--only streams]
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from statistics import median

from benchmarks import nuisances
from benchmarks.history_fill import any_game, fill
from benchmarks.measuring import table, timed
from benchmarks.nuisances import LONGEST_GAME, NUISANCES, Nuisance
from benchmarks.player import Players
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Databases, serving
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.servers import tailcut

_GAMES = 600
_QUIET_SECONDS = 3
_SECONDS = 10
_HEADINGS = [
    *("Neighbour", "Quiet move, ms", "Median move", "Slowest move, ms", "Slowest list, ms"),
    *("Slowest health check, ms", "One frame of a replay, ms", "Refused", "Its replies"),
    "Records stored",
]


def _prepare(database: str) -> None:
    fill(database, _GAMES, any_game, packed=True)
    draft = Draft.new_game(
        "g_long",
        RULESETS.find("snoozer"),
        LONGEST_GAME["seats"],
        creator="bot:random",
        seed=bytes(32),
        now=now(),
        options=LONGEST_GAME["options"],
    )
    draft.move_bots()
    with Store(database) as store:
        store.log.append([Write.of(draft)])
    tailcut("rebuild", "--database", database).check_returncode()


def _beside(name: str, database: str, pool: ProcessPoolExecutor) -> list[object]:
    with serving(database, rate_limit="") as server, Store(database) as store:
        players, tokens = Players(server), [server.register().token for _ in range(4)]
        players.play(1)
        quiet, head = median(players.play(_QUIET_SECONDS).moves), store.log.head()
        game = server.spectator.game(players.game)
        stream = f"games/{game['id']}/stream?after={game['version']}"
        nuisance = Nuisance(server.port, tokens, "g_long", stream)
        lead = NUISANCES[name][0]
        replies = pool.submit(nuisances.run, name, nuisance, lead + _SECONDS + 1)
        time.sleep(lead)
        busy = players.play(_SECONDS)
        frame = f"/v1/games/{game['id']}/replay?limit=1&after="
        frames = [timed(lambda it=it: server.spectator.read(f"{frame}{it}")) for it in range(9, 20)]
        return [
            name,
            f"{quiet:.1f}",
            f"{median(busy.moves) / quiet:.1f}\u00d7",
            *(f"{max(it):.0f}" for it in (busy.moves, busy.lists, busy.checks)),
            f"{median(frames):.0f}",
            busy.refused,
            ", ".join(f"{count:,} of {code}" for code, count in sorted(replies.result().items())),
            f"{store.log.head() - head:,}",
        ]


def _rows(database: str, only: str) -> Iterator[list[object]]:
    _prepare(database)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(int).result()
        yield from (_beside(name, database, pool) for name in NUISANCES if only in name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", choices=[SQLITE, POSTGRESQL])
    parser.add_argument("--only", default="", help="the neighbours whose names hold this text")
    given = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack:
        databases = Databases(stack)
        for kind in [given.database] if given.database else [SQLITE, POSTGRESQL]:
            print(f"## {kind}\n")
            with databases.empty(kind) as database:
                table(_HEADINGS, _rows(database, given.only))


if __name__ == "__main__":
    main()
