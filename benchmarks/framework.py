"""What Litestar's ways cost where the service has its own, in CPU time and with no sockets.

python -m benchmarks.framework
"""

import asyncio
import time
from collections.abc import AsyncIterator
from statistics import median

import msgspec
from litestar import Litestar, get
from litestar.config.cors import CORSConfig
from litestar.di import NamedDependency, Provide
from litestar.response import ServerSentEvent, ServerSentEventMessage
from litestar.response.base import ASGIResponse
from litestar.types import Message, Receive, Scope, Send

from benchmarks.measuring import table
from benchmarks.speed.midplay import game_in_play
from tailcut_projections.game import game_for

_TIMES = 2_000
_LAPS = 9
_GAME = msgspec.json.encode(game_for(game_in_play().table, 0, {}))


@get("/one")
async def one(a: NamedDependency[int]) -> ASGIResponse:
    return ASGIResponse()


@get("/two")
async def two(a: NamedDependency[int], b: NamedDependency[int]) -> ASGIResponse:
    return ASGIResponse()


@get("/library")
async def library_stream() -> ServerSentEvent:
    async def messages() -> AsyncIterator[ServerSentEventMessage]:
        for version in range(_TIMES):
            await asyncio.sleep(0)
            yield ServerSentEventMessage(_GAME, "game", version, sep="\n")

    return ServerSentEvent(messages())


class _Direct(ASGIResponse):
    async def send_body(self, send: Send, receive: Receive) -> None:
        await asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        for version in range(_TIMES):
            await asyncio.sleep(0)
            body = b"event: %b\nid: %d\ndata: %b\n\n" % (b"game", version, _GAME)
            await _discard({"type": "http.response.body", "body": body, "more_body": True})


@get("/direct")
async def direct_stream() -> ASGIResponse:
    return _Direct()


async def _discard(message: Message) -> None:
    assert message.get("status", 200) == 200


async def _microseconds(app: Litestar, path: str, requests: int) -> float:
    started = time.process_time()
    for _ in range(requests):
        ended = asyncio.Event()

        async def receive(ended: asyncio.Event = ended) -> Message:
            await ended.wait()
            return {"type": "http.disconnect"}

        async def send(message: Message, ended: asyncio.Event = ended) -> None:
            await _discard(message)
            if message.get("more_body") is False:
                ended.set()

        scope: Scope = {"type": "http", "method": "GET", "path": path, "query_string": b""}
        await app(scope | {"headers": [], "state": {}}, receive, send)
    return (time.process_time() - started) / _TIMES * 1e6


async def main() -> None:
    app = Litestar(
        [one, two, library_stream, direct_stream],
        dependencies={name: Provide(lambda: 1, sync_to_thread=False) for name in "ab"},
        cors_config=CORSConfig(),
        openapi_config=None,
        logging_config=None,
    )
    cases = {
        "A request with one dependency": ("/one", _TIMES),
        "A request with two": ("/two", _TIMES),
        "A game sent straight to the server": ("/direct", 1),
        "A game sent through ServerSentEvent": ("/library", 1),
    }
    laps = [{it: await _microseconds(app, *cases[it]) for it in cases} for _ in range(_LAPS)]
    table(["Work", "CPU µs"], ([it, f"{median(lap[it] for lap in laps):.0f}"] for it in cases))


if __name__ == "__main__":
    asyncio.run(main())
