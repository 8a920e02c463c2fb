"""Players and their tokens."""

from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import PlayerId
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Key, Page, Paged, page_of, read_cursor
from tailcut_service.players.accounts import Accounts
from tailcut_service.store.names import LONGEST_NAME, NAME_PATTERN, is_name

Name = Annotated[
    str,
    Meta(
        min_length=1,
        max_length=LONGEST_NAME,
        description="A label of printable characters in any script. It need not be unique.",
        examples=["Ada"],
        extra_json_schema={"pattern": NAME_PATTERN},
    ),
]


def _require_name(text: str) -> None:
    if not is_name(text):
        raise invalid(f"A name is 1 to {LONGEST_NAME} printable characters, and not all blank.")


class Naming(Struct, forbid_unknown_fields=True):
    """The name that a player wants."""

    name: Name

    def __post_init__(self) -> None:
        _require_name(self.name)


class Player(Struct):
    """A player's public profile."""

    id: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]


class Credentials(Player):
    """A player with a token, which is shown only this once."""

    token: Annotated[
        str, Meta(description="Send it as `Authorization: Bearer TOKEN`.", examples=["tc_…"])
    ]


class NameSearch(Paged, kw_only=True):
    name: Name

    def __post_init__(self) -> None:
        _require_name(self.name)


@operation("POST", "/players", tag="Players", status=201, headers=("Registration-Key",))
async def register(
    request: RequestContext, body: Naming, accounts: NamedDependency[Accounts]
) -> Credentials:
    """Register a player.

    Keep the token: the server stores only its hash.
    """
    key = (request.header("registration-key") or "").encode("latin-1")
    account, token = await accounts.register(body.name, request.auth.address, key)
    return Credentials(account.id, account.name, token)


@operation("GET", "/players", tag="Players")
async def find_players(query: NameSearch, accounts: NamedDependency[Accounts]) -> Page[Player]:
    """Find players by name, in any letter case."""
    found = await accounts.named(query.name, read_cursor(query.cursor, Key) or "", query.limit + 1)
    players = [Player(account.id, account.name) for account in found]
    return page_of(players, query.limit, lambda player: player.id)


@operation("GET", "/players/{player_id:str}", tag="Players", refusals=("not_found",))
async def get_player(player_id: FromPath[str], accounts: NamedDependency[Accounts]) -> Player:
    """Read a player's public profile."""
    account = await accounts.find(player_id)
    return Player(account.id, account.name)


@operation("GET", "/me", tag="Players", needs_token=True)
async def get_me(request: RequestContext) -> Player:
    """Read my own profile."""
    return Player(request.player.id, request.player.name)


@operation("PATCH", "/me", tag="Players", needs_token=True)
async def rename_me(
    request: RequestContext, body: Naming, accounts: NamedDependency[Accounts]
) -> Player:
    """Change my name.

    Games hold ids and no names, so history is untouched.
    """
    await accounts.rename(request.player.id, body.name)
    return Player(request.player.id, body.name)


@operation("DELETE", "/me", tag="Players", status=204, needs_token=True)
async def erase_me(request: RequestContext, accounts: NamedDependency[Accounts]) -> None:
    """Erase my name and my token.

    My id stays in the games that I played. Bots take over my seats as their clocks run out.
    """
    await accounts.erase(request.player.id)


@operation("POST", "/me/token", tag="Players", needs_token=True)
async def renew_token(request: RequestContext, accounts: NamedDependency[Accounts]) -> Credentials:
    """Get a new token.

    Using it for the first time retires the old token. If this reply is lost, ask again.
    """
    token = await accounts.new_token(request.player.id)
    return Credentials(request.player.id, request.player.name, token)


ROUTES = [register, find_players, get_player, get_me, rename_me, erase_me, renew_token]
