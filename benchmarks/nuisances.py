"""Clients that take all that they can get, for benchmarks/neighbours.py."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

LONGEST_GAME = {
    "ruleset": "snoozer",
    "seats": ["bot:random"] * 7,
    "options": {"target": 500, "max_rounds": 200, "full_deal": True, "failed_bid": "lose_bid"},
}


@dataclass
class Nuisance:
    port: int
    tokens: list[str]
    long_game: str
    live_stream: str
    statuses: Counter[str] = field(default_factory=Counter)

    async def ask(self, path: str, body: object = None, client: int = 0) -> bytes:
        """Returns the end of the reply."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, limit=2**20)
        content = json.dumps(body) if body else ""
        head = f"Authorization: Bearer {self.tokens[client]}\r\nContent-Length: {len(content)}"
        try:
            request = f"{'POST' if body else 'GET'} /v1/{path} HTTP/1.0\r\n{head}\r\n\r\n{content}"
            writer.write(request.encode())
            self.statuses[(end := await reader.readline())[9:12].decode()] += 1
            while part := await reader.read(2**20):
                end = end[-200:] + part[-200:]
            return end
        finally:
            writer.close()

    async def at_rate(self, per_second: float, path: str, body: object = None) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time()
        async with asyncio.TaskGroup() as requests:
            while True:
                requests.create_task(self.ask(path, body))
                await asyncio.sleep((due := due + 1 / per_second) - loop.time())

    async def at_once(self, number: int, path: str, body: object = None) -> None:
        async def repeat() -> None:
            while True:
                await self.ask(path, body)

        await asyncio.gather(*(repeat() for _ in range(number)))

    async def streams(self) -> None:
        """Open 1,900 streams on the timed game, at a rate that the quota of requests allows."""
        async with asyncio.TaskGroup() as opened:
            for _ in range(1_900):
                opened.create_task(self.ask(self.live_stream))
                await asyncio.sleep(1 / 300)

    async def gone(self, route: str) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(8):
                await self.at_rate(190, f"games/{self.long_game}/{route}")

    async def hints(self) -> None:
        table = LONGEST_GAME | {"seats": ["me", *["bot"] * 6], "seed": "hints"}
        headers = {"Authorization": f"Bearer {self.tokens[0]}"}
        url = f"http://127.0.0.1:{self.port}/v1/games"
        async with httpx.AsyncClient(headers=headers, trust_env=False) as http:
            game = (await http.post(url, json=table)).json()["id"]
        await self.ask(f"games/{game}?wait=5")
        await self.at_once(8, f"games/{game}/hint")

    async def mirrors(self) -> None:
        async def page(client: int) -> None:
            cursor = None
            while True:
                end = await self.ask(
                    f"exports?cursor={cursor}" if cursor else "exports", None, client
                )
                cursor = json.loads(b"{" + end[end.rindex(b'"next"') :])["next"]

        await asyncio.gather(*map(page, range(4)))


NUISANCES: dict[str, tuple[float, Callable[[Nuisance], Awaitable[None]]]] = {
    "`/replay?limit=1000` of a long game, 190 a second": (
        0,
        lambda it: it.at_rate(190, f"games/{it.long_game}/replay?limit=1000"),
    ),
    "20 CSVs of facts at once": (0, lambda it: it.at_once(20, "stats/snoozer/facts?format=csv")),
    "`/stream` of a long ended game, 8 at once": (
        0,
        lambda it: it.at_once(8, f"games/{it.long_game}/stream"),
    ),
    "1,900 streams on the timed game": (7, Nuisance.streams),
    "`/audit` of a long game for 8 s, then gone": (0, lambda it: it.gone("audit")),
    "`/export` of a long game for 8 s, then gone": (0, lambda it: it.gone("export")),
    "Four clients paging `/v1/exports`": (0, Nuisance.mirrors),
    "`/decisions` of a long game, 8 at once": (
        0,
        lambda it: it.at_once(8, f"games/{it.long_game}/decisions"),
    ),
    "Hints at a table of seven, 8 at once": (0, Nuisance.hints),
    "Forks that inherit 5,000 records, 2 at once": (
        0,
        lambda it: it.at_once(
            2, f"games/{it.long_game}/fork", {"version": 5_000, "seats": ["open"] * 7}
        ),
    ),
    "Tables of search bots, 190 a second": (
        0,
        lambda it: it.at_rate(190, "games", LONGEST_GAME | {"seats": ["bot:search"] * 7}),
    ),
    "The longest tables of bots, 190 a second": (
        0,
        lambda it: it.at_rate(190, "games", LONGEST_GAME),
    ),
}
"""The nuisances by name, each with the seconds that it needs to get going."""


def run(name: str, nuisance: Nuisance, seconds: float) -> Counter[str]:
    async def for_a_while() -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await NUISANCES[name][1](nuisance)

    asyncio.run(for_a_while())
    return nuisance.statuses
