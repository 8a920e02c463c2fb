"""The memory of one process that holds many games and streams."""

import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from typing import NamedTuple

import msgspec

from benchmarks.measuring import table
from benchmarks.speed.midplay import game_in_play, next_move
from benchmarks.speed.rig import Rig, serving
from benchmarks.speed.usage import megabytes
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.servers import Server

_FOURSOMES = 500
_GAMES_EACH = 20
_CLIENTS = 8


class _Game(NamedTuple):
    id: str
    tokens: tuple[str, ...]
    seat: int
    action: bytes


def memory(rig: Rig) -> None:
    """Measure a server's memory with 10,000 live games and 2,000 players, each with a stream."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    results = []
    for kind in rig.databases:
        with rig.empty(kind) as database:
            with serving(database) as server:
                empty = megabytes(server.process.pid)
            games = _store_games(database)
            with serving(database) as server:
                loaded, peak = _measure(server, games)
        results.append([kind, f"{empty:.0f}", f"{loaded:.0f}", f"{peak:.0f}"])
    table(["Database", "Empty MB", "Loaded MB", "Peak MB"], results)


def _store_games(database: str) -> list[_Game]:
    games = []
    with Store(database) as store:
        for _ in range(_FOURSOMES):
            accounts, tokens = zip(*map(store.players.register, "NESW"), strict=True)
            drafts = [game_in_play([it.id for it in accounts]) for _ in range(_GAMES_EACH)]
            store.log.append([Write.of(it) for it in drafts])
            for draft in drafts:
                seat, action = next_move(draft.table)
                games.append(_Game(draft.table.id, tokens, seat, msgspec.json.encode(action)))
    return games


def _measure(server: Server, games: list[_Game]) -> tuple[float, float]:
    """Opens the streams, then makes a move in every game, so that each is surely in memory."""
    with ExitStack() as stack:
        streams = []
        for game in games[::_GAMES_EACH]:
            for token in game.tokens:
                connection = stack.enter_context(closing(_connect(server)))
                streams.append(_ask(connection, "GET", f"{game.id}/stream", token))
                _await_game(streams[-1])
        with ThreadPoolExecutor(_CLIENTS) as pool:
            list(pool.map(lambda first: _move(server, games[first::_CLIENTS]), range(_CLIENTS)))
        for stream in streams:
            _await_game(stream)
        metrics = server.spectator.get("/metrics").text.splitlines()
        for line in (
            f"tailcut_live_games {len(games)}.0",
            f'tailcut_open_waits{{kind="stream"}} {len(streams)}.0',
        ):
            if line not in metrics:
                sys.exit(f"The server's metrics do not show {line}.")
        return megabytes(server.process.pid), megabytes(server.process.pid, "VmHWM")


def _connect(server: Server) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", server.port, timeout=60)


def _ask(
    connection: HTTPConnection, method: str, path: str, token: str, body: bytes | None = None
) -> HTTPResponse:
    headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
    connection.request(method, f"/v1/games/{path}", body, headers)
    reply = connection.getresponse()
    if reply.status != 200:
        sys.exit(f"{path} answered {reply.status}: {reply.read().decode()}")
    return reply


def _move(server: Server, games: list[_Game]) -> None:
    with closing(_connect(server)) as connection:
        for game in games:
            token = game.tokens[game.seat]
            _ask(connection, "POST", f"{game.id}/actions", token, game.action).read()


def _await_game(stream: HTTPResponse) -> None:
    if b"event: game\n" not in stream:
        sys.exit("A stream ended early.")
