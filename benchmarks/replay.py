"""How fast a running server reads a game's past.

python -m benchmarks.replay
"""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial

from benchmarks.measuring import timed
from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.client import Client, path_of
from tests.observing import scrape
from tests.postgres import Cluster
from tests.programs import eventually
from tests.servers import Server

GAMES = 21
# Random bidders never reach 500, so these games last exactly as many rounds as they may.
KINDS = {
    "usual": ("bot", {}),
    "10 rounds": ("bot:random", {"target": 500, "max_rounds": 10}),
    "100 rounds": ("bot:random", {"target": 500, "max_rounds": 100}),
}


def stored_games(store: Store, kind: str, purpose: str) -> list[dict]:
    bot, options = KINDS[kind]
    games = []
    for number in range(GAMES):
        game_id = f"{purpose}-{kind.replace(' ', '-')}-{number}"
        draft = Draft.new_game(
            game_id,
            RULESETS.find("snoozer"),
            [bot] * 4,
            creator=bot,
            seed=practice_seed(game_id),
            now=now(),
            options=options,
            practice=True,
        )
        draft.move_bots()
        store.log.append([Write.of(draft)])
        games.append({"id": game_id, "version": draft.table.version})
    return games


def milliseconds(games: list[dict], read: Callable[[dict], object]) -> list[float]:
    return [timed(partial(read, game)) for game in games]


def followers_have_caught_up(client: Client) -> bool:
    samples = scrape(client).items()
    lags = [value for name, value in samples if name.startswith("tailcut_follower_lag ")]
    return max(lags) == 0


def measure(name: str, database: str) -> None:
    with Store(database) as store:
        cold = {kind: stored_games(store, kind, "cold") for kind in ("usual", "100 rounds")}
        paged = {kind: stored_games(store, kind, "paged") for kind in ("10 rounds", "100 rounds")}
    with Server(database, log_level="warning") as server:
        client = server.spectator
        client.read("/v1/games")
        client.read("/v1/stats/results")
        eventually(lambda: followers_have_caught_up(client))

        def page_through(game: dict) -> None:
            for after in range(0, game["version"], 100):
                client.get(path_of(game, "replay"), after=after).raise_for_status()

        for kind, games in cold.items():
            # The last version but one is the dearest to reach.
            times = milliseconds(games, lambda game: client.game(game, version=game["version"] - 1))
            records = statistics.median(game["version"] for game in games)
            print(
                f"{name}, a version of a cold game of {records} records ({kind}): "
                f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"
            )
        short, long = (statistics.median(milliseconds(it, page_through)) for it in paged.values())
        print(
            f"{name}, paging a replay: 10 rounds {short:.0f} ms, "
            f"100 rounds {long:.0f} ms, {long / short:.1f} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure("SQLite", f"{folder}/tailcut.db")
    with Cluster() as cluster:
        measure("PostgreSQL", cluster.create().start().url())
