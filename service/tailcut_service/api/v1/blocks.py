"""Keeping another player away."""

from functools import partial

from litestar.di import NamedDependency
from litestar.params import FromPath

from tailcut_domain.refusal import invalid
from tailcut_domain.table.state import is_bot
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Key, Page, Paged, page_of, read_cursor
from tailcut_service.api.v1.players import Player
from tailcut_service.games.inviter import Inviter
from tailcut_service.players.accounts import Accounts
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.store import Store

_mine = partial(operation, tag="Players", needs_token=True)
_REFUSALS = ("insufficient_scope", "not_found")


@_mine(
    "PUT",
    "/me/blocks/{player_id:str}",
    status=204,
    stores=100,
    refusals=(*_REFUSALS, "too_many_blocks"),
)
async def block_player(
    request: RequestContext,
    player_id: FromPath[str],
    accounts: NamedDependency[Accounts],
    inviter: NamedDependency[Inviter],
) -> None:
    """Block a player.

    We can then neither invite each other nor meet in matchmaking or a rematch. Any invitation
    that I have from that player is declined.
    """
    me, other = request.owner, await accounts.find(request.meaning(player_id))
    if other.id == me.id or is_bot(other.id):
        raise invalid("You can block neither yourself nor a built-in bot.")
    await inviter.block(me.id, other.id)


@_mine("DELETE", "/me/blocks/{player_id:str}", status=204, refusals=_REFUSALS)
async def unblock_player(
    request: RequestContext,
    player_id: FromPath[str],
    accounts: NamedDependency[Accounts],
    inviter: NamedDependency[Inviter],
) -> None:
    """Lift my block on a player, if there is one."""
    await inviter.unblock(request.owner.id, (await accounts.find(request.meaning(player_id))).id)


@_mine("GET", "/me/blocks")
async def list_blocks(
    request: RequestContext, query: Paged, readers: NamedDependency[Readers]
) -> Page[Player]:
    """List the players whom I have blocked, in the order of their ids."""
    after = read_cursor(query.cursor, Key) or ""
    found = await readers.small.run(_blocked, request.player.id, after, query.limit + 1)
    return page_of(found, query.limit, lambda player: player.id)


def _blocked(store: Store, player: str, after: str, limit: int) -> list[Player]:
    player_ids = [it for it in store.invitations.blocked_by(player) if it > after][:limit]
    profiles = store.players.profiles(player_ids)
    return [Player(it, profiles[it].name, profiles[it].bot) for it in player_ids]


ROUTES = [block_player, unblock_player, list_blocks]
