"""Compressing large replies in a thread. On the event loop, one would hold up every move."""

import re
import zlib

from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tailcut_service.runtime.fair_queue import FairQueue

_SMALLEST_BYTES = 4_096
_LEVEL, _GZIP = 3, 16 + zlib.MAX_WBITS
_accepts_gzip = re.compile(r"(^|,)\s*(x-)?gzip\s*(,|$|;\s*q=(?!0\.?0*\s*(,|$)))", re.I).search


def compressing(app: ASGIApp, queue: FairQueue) -> ASGIApp:
    """Wrap an application so that clients who accept gzip get large replies and CSV that way."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if not _accepts_gzip(Headers.from_scope(scope).get("accept-encoding", "")):
            return await app(scope, receive, send)
        gzip = None

        async def send_compressed(message: Message) -> None:
            nonlocal gzip
            if message["type"] == "http.response.start" and _is_large(message):
                gzip = zlib.compressobj(_LEVEL, wbits=_GZIP)
                headers = MutableScopeHeaders.from_message(message)
                headers["content-encoding"] = "gzip"
                if "Accept-Encoding" not in headers.get("vary", ""):
                    headers.extend_header_value("vary", "Accept-Encoding")
                del headers["content-length"]
            elif message["type"] == "http.response.body" and (packer := gzip):
                body, end = message["body"], not message.get("more_body")
                message["body"] = await queue.run_admitted(
                    lambda _: packer.compress(body) + (packer.flush() if end else b"")
                )
            await send(message)

        return await app(scope, receive, send_compressed)

    return respond


def _is_large(start: Message) -> bool:
    headers = MutableScopeHeaders.from_message(start)
    if (length := headers.get("content-length")) is not None:
        return int(length) >= _SMALLEST_BYTES
    return "text/csv" in headers.get("content-type", "")  # Events must not be held back.
