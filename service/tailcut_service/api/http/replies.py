"""A successful reply."""

import msgspec
from litestar.response.base import ASGIResponse

NO_STORE = {"cache-control": "no-store"}  # Replies differ by viewer.


class EncodedGame(msgspec.Struct, frozen=True, gc=False):
    """A Game that is JSON already, since its viewers share it."""

    id: str
    version: int
    json: bytes
    """The reply's body, which is empty if the client prefers `return=minimal`."""
    preference: str | None = None
    """The client's preference that has been applied, if any."""


def game_reply(result: EncodedGame, status: int) -> ASGIResponse:
    """Return the reply that holds a game, with its version as the ETag."""
    headers = {**NO_STORE, "etag": f'"{result.version}"'}
    if result.preference:
        headers["preference-applied"] = result.preference
    if status == 201:
        headers["location"] = f"/v1/games/{result.id}"
    return ASGIResponse(
        body=result.json, status_code=status if result.json else 204, headers=headers
    )
