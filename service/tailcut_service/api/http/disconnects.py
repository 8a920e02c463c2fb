"""Cancelling a read whose client has disconnected. A write always runs to its end."""

import asyncio
from contextlib import suppress

from litestar.types import ASGIApp, Receive, Scope, Send


def is_abandoned(scope: Scope) -> bool:
    return "abandoned" in scope["state"]


def stopping_on_disconnect(app: ASGIApp) -> ASGIApp:
    async def read(scope: Scope, receive: Receive, send: Send) -> None:
        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            scope["state"]["abandoned"] = True
            gone.reschedule(0)

        with suppress(TimeoutError):
            async with asyncio.timeout(None) as gone:
                watcher = asyncio.create_task(watch())
                try:
                    await app(scope, receive, send)
                finally:
                    watcher.cancel()

    return read
