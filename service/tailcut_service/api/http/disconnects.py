"""Cancelling a read or a wait whose client has disconnected. A write always runs to its end."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from litestar.types import ASGIApp, Receive, Scope, Send


def is_abandoned(scope: Scope) -> bool:
    return "abandoned" in scope["state"]


@asynccontextmanager
async def until_disconnect(scope: Scope, receive: Receive) -> AsyncIterator[None]:
    """Leave the block early if the client disconnects. Any body must have been read already."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        scope["state"]["abandoned"] = True
        gone.reschedule(0)

    with suppress(TimeoutError):
        async with asyncio.timeout(None) as gone:
            watcher = asyncio.create_task(watch())
            try:
                yield
            finally:
                watcher.cancel()


def stopping_on_disconnect(app: ASGIApp) -> ASGIApp:
    async def read(scope: Scope, receive: Receive, send: Send) -> None:
        async with until_disconnect(scope, receive):
            await app(scope, receive, send)

    return read
