"""A successful reply."""

import msgspec
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send

from tailcut_projections.game import Game

_encode = msgspec.json.Encoder().encode


class JsonReply(ASGIResponse):
    """Sets its few headers directly: the base class's way takes a tenth of a move's time."""

    __slots__ = ("_headers",)

    def __init__(self, result: object, status: int) -> None:
        self.status_code = status
        self.body = b"" if result is None else _encode(result)
        self._headers = [(b"cache-control", b"no-store")]  # Replies differ by viewer.
        if result is not None:
            self._headers.append((b"content-type", b"application/json"))
            self._headers.append((b"content-length", b"%d" % len(self.body)))
        if isinstance(result, Game):
            self._headers.append((b"etag", b'"%d"' % result.version))
            if status == 201:
                self._headers.append((b"location", b"/v1/games/" + result.id.encode()))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send(
            {"type": "http.response.start", "status": self.status_code, "headers": self._headers}
        )
        await send({"type": "http.response.body", "body": self.body, "more_body": False})
