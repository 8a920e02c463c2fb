"""What a crowd costs the others.

python -m benchmarks.crowds [--database SQLite] [--only matchmaking]
"""

import asyncio
import json
import multiprocessing
import resource
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from http import HTTPStatus
from itertools import count, starmap
from socket import create_connection, socket
from statistics import median

from benchmarks.parts import run_parts
from benchmarks.player import Players
from benchmarks.speed.rig import POSTGRESQL, Databases, serving
from benchmarks.speed.usage import cpu_seconds
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write

_ROUNDS = 3
_SECONDS = 6
_CROWDS_ADDRESS = "127.0.0.2"
_own_queue = count(1_000)


class _Caller:
    """A member of the crowd: an account with its own connection from the crowd's address."""

    async def connect(self, port: int, token: str = "") -> "_Caller":
        source = (_CROWDS_ADDRESS, 0)
        self._reader, self._writer = await asyncio.open_connection(
            "127.0.0.1", port, local_addr=source
        )
        self.token = token
        return self

    async def ask(self, path: str, body: object = None) -> tuple[int, bytes]:
        content = json.dumps(body) if body else ""
        head = f"{'POST' if body else 'GET'} /v1/{path} HTTP/1.1\r\nHost: crowd\r\n"
        head += f"Authorization: Bearer {self.token}\r\n" * bool(self.token)
        self._writer.write(f"{head}Content-Length: {len(content)}\r\n\r\n{content}".encode())
        reply = (await self._reader.readuntil(b"\r\n\r\n")).lower()
        length = int(reply.partition(b"content-length: ")[2].split()[0])
        return int(reply[9:12]), await self._reader.readexactly(length)

    def close(self) -> None:
        self._writer.close()


async def _register(port: int, number: int) -> list[str]:
    caller = await _Caller().connect(port)
    replies = [await caller.ask("players", {"name": f"Guest {it}"}) for it in range(number)]
    caller.close()
    return [json.loads(body)["token"] for _, body in replies]


async def _last_reply(ports: list[int], tokens: list[str]) -> float:
    """Return the seconds until the last of the callers, who all ask at once, has a seat."""
    callers = [await _Caller().connect(ports[at % len(ports)], it) for at, it in enumerate(tokens)]
    wanted = {"ruleset": "snoozer", "seats": 4, "turn_seconds": next(_own_queue)}
    began = time.perf_counter()
    replies = await asyncio.gather(*(it.ask("matchmaking", wanted) for it in callers))
    seconds = time.perf_counter() - began
    if refused := [body for status, body in replies if status >= HTTPStatus.BAD_REQUEST]:
        raise SystemExit(f"{len(refused)} callers were refused: {refused[0].decode()}")
    for caller in callers:
        caller.close()
    return seconds


def matchmaking(databases: Databases, kind: str) -> Iterator[list[object]]:
    """Seconds to the last reply, to 100 and to 1,000 callers at once, on two PostgreSQL servers."""
    with databases.empty(kind) as database, ExitStack() as stack:
        servers = 1 + (kind == POSTGRESQL)
        ports = [stack.enter_context(serving(database, rate_limit="")).port for _ in range(servers)]
        tokens = asyncio.run(_register(ports[0], 1_000))
        time.sleep(5)  # A token's first request draws on its address's quota, which now refills.
        asyncio.run(_last_reply(ports, tokens))
        rounds = [
            [asyncio.run(_last_reply(ports, tokens[:size])) for size in (100, 1_000)]
            for _ in range(_ROUNDS)
        ]
    yield _compared("Last reply to 1,000 matchmaking calls, against 100", rounds, "s")


def _take_all(port: int, tokens: list[str], seconds: float) -> Counter[int]:
    statuses: Counter[int] = Counter()

    async def repeat(token: str) -> None:
        caller = await _Caller().connect(port, token)
        while True:
            statuses[(await caller.ask("me"))[0]] += 1

    async def crowd() -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(repeat, tokens)), seconds)

    asyncio.run(crowd())
    return statuses


def accounts(databases: Databases, kind: str) -> Iterator[list[object]]:
    """The median move when all is quiet, and while 200 accounts read /v1/me without a pause."""
    with (
        databases.empty(kind) as database,
        serving(database, rate_limit="") as server,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        players, tokens = Players(server), asyncio.run(_register(server.port, 200))
        pool.submit(int).result()
        rounds, served = [], 0
        for _ in range(_ROUNDS):
            quiet = median(players.play(_SECONDS / 2).moves)
            statuses = pool.submit(_take_all, server.port, tokens, _SECONDS + 1)
            time.sleep(0.5)
            rounds.append([quiet, median(players.play(_SECONDS).moves)])
            served += statuses.result()[HTTPStatus.OK]
    rate = served / _ROUNDS / (_SECONDS + 1)
    yield _compared(
        f"Median move beside 200 accounts, which get {rate:,.0f} a second", rounds, "ms"
    )


def watched(databases: Databases, kind: str) -> Iterator[list[object]]:
    """CPU a move, while a second server streams 200 or 20,000 other games.

    It is PostgreSQL's own CPU. SQLite runs inside the servers, so there it is all of theirs.
    """
    with databases.empty(kind) as database, ExitStack() as stack:
        most_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        lobbies = _store_lobbies(database, min(20_000, most_files - 200))
        moving, watching = (stack.enter_context(serving(database)) for _ in range(2))
        target = databases.target([moving, watching], kind)
        players, pids = Players(moving), target.database_pids or target.pids

        def ask_for_stream(number: int, game: str) -> socket:
            source = (f"127.0.1.{number + 1}", 0)
            stream = create_connection(("127.0.0.1", watching.port), 60, source)
            stream.sendall(f"GET /v1/games/{game}/stream HTTP/1.0\r\n\r\n".encode())
            return stack.enter_context(stream)

        def watch(games: list[str]) -> None:
            for start in range(0, len(games), 100):
                for stream in list(starmap(ask_for_stream, enumerate(games[start : start + 100]))):
                    if b" 200 " not in (reply := stream.recv(500)):
                        raise SystemExit(f"A stream was refused: {reply.decode()}")

        def cpu_a_move() -> float:
            before, moves = cpu_seconds(pids), len(players.play(_SECONDS / 2).moves)
            return (cpu_seconds(pids) - before) * 1000 / moves

        while moving.spectator.get("/v1/games").status_code == HTTPStatus.SERVICE_UNAVAILABLE:
            pass  # The lobbies are being indexed.
        watch([players.game["id"], *lobbies[:200]])
        players.play(_SECONDS / 2)
        few = [cpu_a_move() for _ in range(_ROUNDS)]
        watch(lobbies[200:])
        rounds = [[it, cpu_a_move()] for it in few]
    yield _compared(f"CPU a move with {len(lobbies):,} watched games, against 200", rounds, "ms")


def _store_lobbies(database: str, number: int) -> list[str]:
    ids, snoozer = [f"g_lobby{it}" for it in range(number)], RULESETS.find("snoozer")
    details = {"creator": "bot:random", "seed": bytes(32), "now": now()}
    with Store(database) as store:
        for start in range(0, number, 500):
            drafts = [
                Draft.new_game(it, snoozer, ["open"] * 4, **details) for it in ids[start:][:500]
            ]
            store.log.append(list(map(Write.of, drafts)))
    return ids


def _compared(name: str, rounds: list[list[float]], unit: str) -> list[object]:
    less, more = map(median, zip(*rounds, strict=True))
    return [name, f"{less:.2f} {unit}", f"{more:.2f} {unit}", f"{more / less:.2f}\u00d7"]


if __name__ == "__main__":
    run_parts(__doc__, [matchmaking, accounts, watched], ["Without the crowd", "With it", "Ratio"])
