"""A successful reply."""

import msgspec
from litestar.response.base import ASGIResponse

NO_STORE = {"cache-control": "no-store"}  # Replies differ by viewer.

_encode = msgspec.json.Encoder().encode


class EncodedGame(msgspec.Struct, frozen=True, gc=False):
    """A Game that is JSON already, since its viewers share it."""

    id: str
    version: int
    json: bytes


def json_reply(result: object, status: int) -> ASGIResponse:
    if type(result) is not EncodedGame:
        body = b"" if result is None else _encode(result)
        return ASGIResponse(body=body, status_code=status, headers=NO_STORE)
    headers = NO_STORE | {"etag": f'"{result.version}"'}
    if status == 201:
        headers["location"] = f"/v1/games/{result.id}"
    return ASGIResponse(body=result.json, status_code=status, headers=headers)
