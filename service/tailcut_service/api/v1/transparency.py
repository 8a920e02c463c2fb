"""Signed receipts, and the public log as c2sp.org/tlog-tiles serves one."""

import re
from functools import partial
from typing import Annotated

import msgspec
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta, Struct

from tailcut_domain.refusal import Refusal
from tailcut_projections.transparency.merkle import HASH_BYTES, WIDTH, Tile, bundle
from tailcut_projections.transparency.statements import Receipt
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import LARGEST_NUMBER, Query
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.store import Store
from tailcut_service.store.tree import RetiredKey
from tailcut_service.transparency.public_log import PublicLog

_TEXT, _BYTES = "text/plain", "application/octet-stream"
_FOR_EVER = {
    "cache-control": "public, max-age=31536000, immutable",
    # A cache may give a page the reply to a request that had no Origin.
    "access-control-allow-origin": "*",
    "vary": "Origin, Accept-Encoding",
}
_tile_path = re.compile(
    r"(entries|[0-9]{1,2})/((?:x[0-9]{3}/){0,4}[0-9]{3})(?:\.p/([1-9][0-9]{0,2}))?"
).fullmatch
_read = partial(operation, "GET", tag="Transparency")


class LogInfo(Struct):
    """The public log of games that have started and ended."""

    origin: Annotated[str, Meta(examples=["cards.example/v1/log"])]
    size: Annotated[int, Meta(description="How many entries it has.")]
    key: Annotated[str, Meta(description="The signed-note key of its checkpoints and receipts.")]
    retired_keys: Annotated[list[RetiredKey], Meta(description="Its earlier keys, oldest first.")]


class ReceiptQuery(Query, kw_only=True):
    version: (
        Annotated[int, Meta(ge=1, le=LARGEST_NUMBER, description="By default the latest.")] | None
    ) = None


class _Chained(Struct):
    hash: str


def _note(text: str) -> ASGIResponse:
    return ASGIResponse(body=text.encode(), media_type=_TEXT, headers=NO_STORE)


@_read(
    "/games/{game_id:str}/receipt",
    refusals=("not_found", "game_damaged"),
    other_media={_TEXT: "A signed note."},
)
async def get_receipt(
    request: RequestContext,
    game_id: FromPath[str],
    query: ReceiptQuery,
    views: NamedDependency[GameViews],
) -> ASGIResponse:
    """Get the server's signature on a game's history up to a record.

    It shows no card. A write that is sent with `Prefer: receipt` gives the same in `receipt`.
    """
    game = await views.current(request, game_id)
    version = query.version or game.table.version
    if not (records := await views.history.records(game, "spectator", version - 1, 1)):
        raise Refusal("not_found", f"This game has only reached version {game.table.version}.")
    chained = msgspec.json.decode(records[0], type=_Chained).hash
    return _note(Receipt(game_id, version, chained).signed(views.signer))


@_read(
    "/games/{game_id:str}/start-proof",
    refusals=("not_found", "game_not_started", "game_damaged"),
    other_media={_TEXT: "A proof, as in c2sp.org/tlog-proof."},
)
async def get_start_proof(
    request: RequestContext,
    game_id: FromPath[str],
    views: NamedDependency[GameViews],
    public_log: NamedDependency[PublicLog],
) -> ASGIResponse:
    """Get the proof that a game's start is in the public log.

    Its `extra` line is the entry, in base64. It shows no card, and no unlisted game's id. An
    imported game has one entry, and gets the proof of that.
    """
    if not (await views.current(request, game_id)).table.started:
        raise Refusal("game_not_started", "A game enters the log when it starts. This one has not.")
    return _note(await public_log.start_proof(game_id))


@_read("/log")
async def get_log(public_log: NamedDependency[PublicLog]) -> LogInfo:
    """Read the public log's origin, size and keys."""
    key, (size, _) = public_log.signer.verifier, await public_log.checkpoint()
    return LogInfo(key.name, size, str(key), await public_log.retired_keys())


@_read("/log/checkpoint", other_media={_TEXT: "A checkpoint, as in c2sp.org/tlog-checkpoint."})
async def get_checkpoint(public_log: NamedDependency[PublicLog]) -> ASGIResponse:
    """Read the public log's signed size and root hash."""
    return _note((await public_log.checkpoint())[1])


@_read(
    "/log/tile/{tile:path}",
    refusals=("not_found",),
    other_media={_BYTES: "Hashes of 32 bytes, or entries that each follow a 16-bit length."},
)
async def get_tile(tile: FromPath[str], readers: NamedDependency[Readers]) -> ASGIResponse:
    """Read a tile of the public log's hashes, or a bundle of its entries.

    The path is `LEVEL/NUMBER` or `entries/NUMBER`, with `.p/WIDTH` for a partial one, as in
    c2sp.org/tlog-tiles. The reply never changes.
    """
    if (found := _tile_path(path := tile.removeprefix("/"))) is not None:
        level = 0 if found[1] == "entries" else int(found[1])
        wanted = Tile(level, int(re.sub("[x/]", "", found[2])), int(found[3] or WIDTH))
        read = {wanted.path: _hashes, wanted.bundle_path: _entries}.get(path)
        if read and (body := await readers.small.run(read, wanted)):
            return ASGIResponse(body=body, media_type=_BYTES, headers=_FOR_EVER)
    raise Refusal("not_found", "The log has no such tile. Its checkpoint says how far it goes.")


def _hashes(store: Store, tile: Tile) -> bytes | None:
    hashes = store.tree.tile(tile)
    return hashes if len(hashes) == tile.width * HASH_BYTES else None


def _entries(store: Store, tile: Tile) -> bytes | None:
    entries = store.tree.entries(tile)
    return bundle(entries) if len(entries) == tile.width else None


ROUTES = [get_receipt, get_start_proof, get_log, get_checkpoint, get_tile]
