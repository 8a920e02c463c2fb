"""A table of four people that times its own moves, the lobby's list and the health check."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import count

from tailcut_domain.match import Match
from tests.servers import Server

_PAUSE_SECONDS = 0.02
OPTIONS = {"target": 500, "max_rounds": 200}


@dataclass
class Timings:
    """The milliseconds that each move, list and health check took, and the count of refusals."""

    moves: list[float] = field(default_factory=list)
    lists: list[float] = field(default_factory=list)
    checks: list[float] = field(default_factory=list)
    refused: int = 0


class Players:
    def __init__(self, server: Server) -> None:
        self._seats = [server.register(name) for name in "NESW"]
        self.game = self._seats[0].create(
            seats=["me", "open", "open", "open"], options=OPTIONS, seed="timed"
        )
        for player in self._seats[1:]:
            player.join(self.game)
        self._moves = first_legal_moves()
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=60)

    def play(self, seconds: float) -> Timings:
        self._connection.close()  # The server may have closed it, after a long pause.
        timings, until = Timings(), time.monotonic() + seconds
        path = f"/v1/games/{self.game['id']}/actions"
        for number in count():
            if time.monotonic() > until:
                break
            seat, action = next(self._moves)
            while not self._ask(timings, timings.moves, path, seat, action):
                time.sleep(_PAUSE_SECONDS)
            if number % 5 == 0:
                self._ask(timings, timings.lists, "/v1/games?status=waiting&limit=20")
                self._ask(timings, timings.checks, "/health/ready")
            time.sleep(_PAUSE_SECONDS)
        return timings

    def _ask(
        self, timings: Timings, times: list[float], path: str, seat: int = 0, body: str = ""
    ) -> bool:
        headers = {"authorization": f"Bearer {self._seats[seat].token}"}
        started = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, body.encode(), headers)
        reply = self._connection.getresponse()
        text = reply.read()
        times.append((time.perf_counter() - started) * 1000)
        if reply.status not in (200, 429, 503):
            raise SystemExit(f"{path} answered {text.decode()}")
        timings.refused += reply.status != 200
        return reply.status == 200


def first_legal_moves() -> Iterator[tuple[int, str]]:
    """A practice game's deals follow from its seed, so its moves can be worked out here."""
    match = Match("snoozer", 4, seed="timed", options=OPTIONS)
    while match.turn:
        seat = match.turn[0]
        match.act(seat, action := match.game(seat)["legal_actions"][0])
        yield seat, json.dumps(action)
    raise SystemExit("The timed game ended before the measurement did.")
