"""What a large database costs a server that has little to do with it."""

import threading
import time
from contextlib import ExitStack
from functools import partial
from statistics import median

import psycopg

from benchmarks.history_fill import any_game, fill
from benchmarks.measuring import table, timed
from benchmarks.player import Players
from benchmarks.speed.midplay import game_in_play
from benchmarks.speed.rig import POSTGRESQL, Rig, serving
from benchmarks.speed.usage import megabytes
from tailcut_service.store.ids import new_player_id
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.client import Client
from tests.servers import tailcut

_LIVE_GAMES = (10_000, 100_000)
_GAMES_EACH = 20
_LISTS = ("/v1/games", "/v1/games?status=playing", "/v1/games?player=ME", "/v1/exports")
_VACUUMED_GAMES = 3_000


def live(rig: Rig) -> None:
    """A server that starts on 100,000 games in play, against one that starts on 10,000."""
    for kind in rig.databases:
        with ExitStack() as stack:
            databases = [stack.enter_context(rig.empty(kind)) for _ in _LIVE_GAMES]
            filled = [(it, _deal(it, n)) for it, n in zip(databases, _LIVE_GAMES, strict=True)]
            runs = [[_start(*it) for it in filled] for _ in range(rig.repeats)]
        rows = []
        for name in runs[0][0]:
            few, many = (median(run[size][name] for run in runs) for size in (0, 1))
            rows.append([name, f"{few:,.1f}", f"{many:,.1f}", f"{many / few:.2f}"])
        table([kind, *(f"{games:,} games" for games in _LIVE_GAMES), "Ratio"], rows)


def _deal(database: str, games: int) -> Client:
    """Store this many games in play, and return a client for one of their players."""
    with Store(database) as store:
        account, token = store.players.register("Ada")
        for foursome in range(games // _GAMES_EACH):
            players = [new_player_id() for _ in range(4)]
            store.players.introduce(dict.fromkeys(players, "Ada"))
            players[0] = players[0] if foursome else account.id
            store.log.append([Write.of(game_in_play(players, 0)) for _ in range(_GAMES_EACH)])
        with store.database.transaction() as sql:
            sql.analyze(["stored_events", "live_games", "turns", "players"])
    tailcut("rebuild", "--database", database, timeout=None).check_returncode()
    return Client(None, account.id, token)


def _start(database: str, player: Client) -> dict[str, float]:
    started = time.perf_counter()
    with serving(database) as server:
        client = server.client(player)
        client.read("/v1/me/turns")
        found = {"Start to the first `/v1/me/turns`, ms": (time.perf_counter() - started) * 1000}
        time.sleep(3)
        found["Idle memory, MB"] = megabytes(server.process.pid)
        for path in _LISTS:
            ask = partial(client.read, path.replace("ME", player.id))
            found[f"`{path}`, ms"] = median(timed(ask) for _ in range(100))
    return found


def vacuum(rig: Rig) -> None:
    """Time a table's moves while PostgreSQL freezes a log of 3,000 games, at autovacuum's pace."""
    with rig.empty(POSTGRESQL) as database, psycopg.connect(database, autocommit=True) as admin:
        fill(database, _VACUUMED_GAMES, any_game)
        tailcut("rebuild", "--database", database).check_returncode()
        admin.execute("CHECKPOINT")
        admin.execute("SET vacuum_cost_delay = 2")
        with serving(database) as server:
            players = Players(server)
            players.play(1)
            quiet, during = [players.play(rig.seconds)], []
            freezing = threading.Thread(target=admin.execute, args=["VACUUM FREEZE stored_events"])
            freezing.start()
            while freezing.is_alive():
                during.append(players.play(0.2))
    rows = []
    for name, laps in (("Quiet", quiet), ("During VACUUM FREEZE", during)):
        moves = [move for lap in laps for move in lap.moves]
        refused = sum(lap.refused for lap in laps)
        rows.append([name, len(moves), f"{median(moves):.1f}", f"{max(moves):.1f}", refused])
    table(["", "Moves", "Median ms", "Slowest ms", "Refused"], rows)
