"""A successful reply."""

import msgspec
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send

NO_STORE = {"cache-control": "no-store"}  # Replies differ by viewer.

_encode = msgspec.json.Encoder().encode


class EncodedGame(msgspec.Struct, frozen=True, gc=False):
    """A Game that is JSON already, since its viewers share it."""

    id: str
    version: int
    json: bytes
    has_receipt: bool = False


class _GameReply(ASGIResponse):
    """Every move gets one, so it does without the general machinery for headers and cookies."""

    __slots__ = ("_game",)

    def __init__(self, game: EncodedGame, status: int) -> None:
        self._game = game
        self.status_code = status

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        game, status = self._game, self.status_code
        headers = [
            (b"cache-control", b"no-store"),
            (b"content-type", b"application/json"),
            (b"content-length", b"%d" % len(game.json)),
            (b"etag", b'"%d"' % game.version),
        ]
        if game.has_receipt:
            headers.append((b"preference-applied", b"receipt"))
        if status == 201:
            headers.append((b"location", f"/v1/games/{game.id}".encode()))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": game.json, "more_body": False})


def json_reply(result: object, status: int) -> ASGIResponse:
    if type(result) is EncodedGame:
        return _GameReply(result, status)
    body = b"" if result is None else _encode(result)
    return ASGIResponse(body=body, status_code=status, headers=NO_STORE)
