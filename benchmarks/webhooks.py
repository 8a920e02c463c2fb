"""How soon a webhook hears of a move, and what webhooks cost moves.

python -m benchmarks.webhooks [--database SQLite] [--only delay]
"""

import asyncio
import json
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from itertools import islice
from statistics import median, quantiles

import httpx
from aiohttp import web

from benchmarks.parts import run_parts
from benchmarks.player import OPTIONS, first_legal_moves
from benchmarks.speed.rig import Databases, serving
from tests.programs import eventually, free_port
from tests.receiver import LOOPBACK
from tests.servers import Server
from tests.service.tables import seated

_TABLES = 125
_ROUNDS = 15
_MOVES = 100
"""The moves in each round. Short rounds let the two servers meet the same noise."""
_MOVES_A_SECOND = 100


def _receive(port: int) -> None:
    """Answer challenges, hang under /hang, and note when each other delivery arrives."""
    arrivals: dict[str, float] = {}

    async def deliver(request: web.Request) -> web.Response:
        data = (await request.json())["data"]
        if "challenge" in data:
            return web.Response(text=data["challenge"])
        if request.path.startswith("/hang"):
            await asyncio.Event().wait()
        arrivals.setdefault(f"{data['game']} {data['version']}", time.monotonic())
        return web.Response()

    async def report(request: web.Request) -> web.Response:
        return web.json_response(arrivals)

    app = web.Application()
    app.add_routes([web.post("/{path:.*}", deliver), web.get("/", report)])
    web.run_app(app, host="127.0.0.1", port=port, print=None, backlog=1_024)


@contextmanager
def _receiver() -> Iterator[str]:
    port = free_port()
    process = multiprocessing.get_context("spawn").Process(target=_receive, args=[port])
    process.start()
    try:
        url = f"http://127.0.0.1:{port}"
        transport = httpx.HTTPTransport(retries=7)  # Until it listens.
        with httpx.Client(transport=transport, trust_env=False) as client:
            client.get(url)
        yield url
    finally:
        process.kill()


class _Club:
    """500 players at tables of four, which move in rotation over one connection."""

    def __init__(self, server: Server, stack: ExitStack) -> None:
        self._tables = [seated(server, options=OPTIONS, seed="timed") for _ in range(_TABLES)]
        self.players = [player for _, players in self._tables for player in players]
        self._moves = ((*move, *at) for move in first_legal_moves() for at in self._tables)
        self._connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.port)))
        self.answered: dict[str, float] = {}
        """When the reply came to the move that led to each game and version."""

    def play(self, moves_a_second: float) -> list[float]:
        """Make a round's moves at a steady rate, and return the milliseconds that each took."""
        times, began = [], time.monotonic()
        for number, (seat, action, game, players) in enumerate(islice(self._moves, _MOVES)):
            time.sleep(max(0, began + number / moves_a_second - time.monotonic()))
            signed, sent = {"authorization": f"Bearer {players[seat].token}"}, time.monotonic()
            self._connection.request(
                "POST", f"/v1/games/{game['id']}/actions", action.encode(), signed
            )
            reply = self._connection.getresponse()
            body, answered = reply.read(), time.monotonic()
            if reply.status != HTTPStatus.OK:
                raise SystemExit(f"A move was refused: {body.decode()}")
            times.append((answered - sent) * 1000)
            self.answered[f"{game['id']} {json.loads(body)['version']}"] = answered
        return times


def delay(databases: Databases, kind: str) -> Iterator[list[object]]:
    """Time from a move's reply to the next player's `your_turn`, with all players on one URL."""
    with databases.empty(kind) as database, _receiver() as url, ExitStack() as stack:
        club = _Club(stack.enter_context(serving(database, webhook_networks=LOOPBACK)), stack)
        for player in club.players:
            player.ok("POST", "/v1/me/webhooks", json={"url": f"{url}/all"})
        for _ in range(_ROUNDS):
            club.play(_MOVES_A_SECOND)

        def all_arrivals() -> dict[str, float]:
            arrivals = httpx.get(url, trust_env=False).json()
            return arrivals if arrivals.keys() >= club.answered.keys() else {}

        arrivals = eventually(all_arrivals)
    delays = [(arrivals[move] - at) * 1000 for move, at in club.answered.items()]
    for name, value in ("Median", median(delays)), ("p95", quantiles(delays, n=20)[-1]):
        yield [
            f"{name} from a reply to the receiver, 500 players on one URL",
            "",
            f"{value:.0f} ms",
            "",
        ]


def cost(databases: Databases, kind: str) -> Iterator[list[object]]:
    """The median move at two servers in turn. At one, all have URLs, half of which hang."""
    with ExitStack() as stack:
        places = [stack.enter_context(databases.empty(kind)) for _ in range(2)]
        url = stack.enter_context(_receiver())
        servers = [stack.enter_context(serving(it, webhook_networks=LOOPBACK)) for it in places]
        clubs = [_Club(it, stack) for it in servers]
        for number, player in enumerate(clubs[1].players):
            path = f"hang/{number}" if number % 2 else number
            player.ok("POST", "/v1/me/webhooks", json={"url": f"{url}/{path}"})
        for pace, rate in (
            (f"at {_MOVES_A_SECOND} a second", _MOVES_A_SECOND),
            ("with no pause", 1e9),
        ):
            rounds = [[median(club.play(rate)) for club in clubs] for _ in range(_ROUNDS)]
            less, more = map(median, zip(*rounds, strict=True))
            name = f"Median move {pace}, with half the receivers hanging"
            yield [name, f"{less:.2f} ms", f"{more:.2f} ms", f"{more / less:.2f}\u00d7"]


if __name__ == "__main__":
    run_parts(__doc__, [delay, cost], ["Without webhooks", "With them", "Ratio"])
