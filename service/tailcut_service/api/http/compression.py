"""Litestar's gzip, run in a thread. On the event loop, one large reply would hold up every move."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from litestar.config.compression import CompressionConfig
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.enums import CompressionEncoding
from litestar.middleware.compression import CompressionMiddleware
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.store import Store

_CONFIG = CompressionConfig("gzip", minimum_size=4_096, gzip_compress_level=3)
_accepts_gzip = re.compile(r"(^|,)\s*(x-)?gzip\s*(,|$|;\s*q=(?!0\.?0*\s*(,|$)))", re.I).search


class Compression(CompressionMiddleware):
    def __init__(self, app: ASGIApp, queue: FairQueue) -> None:
        super().__init__(app, _CONFIG)
        self._queue = queue

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _accepts_gzip(Headers.from_scope(scope).get("accept-encoding", "")):
            return await self.app(scope, receive, send)
        ready: list[Message] = []
        compress: Send | None = None

        async def collect(message: Message) -> None:
            ready.append(message)

        async def send_compressed(message: Message) -> None:
            nonlocal compress
            if message["type"] == "http.response.start" and _is_large(message):
                compress = self.create_compression_send_wrapper(
                    collect, CompressionEncoding.GZIP, scope
                )
                await compress(message)  # It only keeps it until the body comes.
            elif compress is None:
                await send(message)
            else:
                await self._queue.run_admitted(_run, compress, message)
                while ready:
                    await send(ready.pop(0))

        return await self.app(scope, receive, send_compressed)


def _is_large(start: Message) -> bool:
    headers = MutableScopeHeaders.from_message(start)
    if (length := headers.get("content-length")) is not None:
        return int(length) >= _CONFIG.minimum_size
    return "text/csv" in headers.get("content-type", "")  # Events must not be held back.


def _run(store: Store, compress: Callable[[Message], Awaitable[None]], message: Message) -> None:
    async def once() -> None:
        await compress(message)

    asyncio.run(once())
