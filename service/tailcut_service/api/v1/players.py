"""Players and their tokens."""

import hmac
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.state import BOT_PREFIX
from tailcut_projections.game import bot_name
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Key, Page, Paged, page_of, read_cursor
from tailcut_service.store.ids import could_be_id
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


@operation("POST", "/v1/players", tag="Players", status=201, headers=("Registration-Key",))
async def register(call: Call, body: Naming) -> Credentials:
    """Register a player.

    Keep the token: the server stores only its hash.
    """
    service = call.service
    service.quotas.registration(call.address)
    if key := service.settings.registration_key:
        given = (call.header("registration-key") or "").encode("latin-1")
        if not hmac.compare_digest(given, key.encode()):
            raise Refusal(
                "unauthenticated",
                "This server is closed. Ask its operator for the Registration-Key header's value.",
            )
    account, token = await service.quick.run(service.store.players.register, body.name)
    return Credentials(account.id, account.name, token)


@operation("GET", "/v1/players", tag="Players")
async def find_players(call: Call, query: NameSearch) -> Page[Player]:
    """Find players by name, in any letter case."""
    service, after = call.service, read_cursor(query.cursor, Key) or ""
    found = await service.slow.run(
        service.store.players.by_name, query.name, after, query.limit + 1
    )
    players = [Player(account.id, account.name) for account in found]
    return page_of(players, query.limit, lambda player: player.id)


@operation("GET", "/v1/players/{id}", tag="Players", refusals=("not_found",))
async def get_player(call: Call) -> Player:
    """Read a player's public profile."""
    return await profile(call, call.path_id)


async def profile(call: Call, player_id: str) -> Player:
    """A person or a built-in bot, or else a 404."""
    service = call.service
    if player_id in {BOT_PREFIX + bot for game in service.store.registry for bot in game.bots}:
        return Player(player_id, bot_name(player_id))
    if could_be_id(player_id):
        for account in await service.quick.run(service.store.players.by_ids, [player_id]):
            return Player(account.id, account.name)
    raise Refusal("not_found", "There is no player with that id. Check the id, or search by name.")


@operation("GET", "/v1/me", tag="Players", needs_token=True)
async def get_me(call: Call) -> Player:
    """Read my own profile."""
    return Player(call.player.id, call.player.name)


@operation("PATCH", "/v1/me", tag="Players", needs_token=True)
async def rename_me(call: Call, body: Naming) -> Player:
    """Change my name.

    Games hold ids and no names, so history is untouched.
    """
    await call.service.quick.run(call.service.store.players.rename, call.player.id, body.name)
    return Player(call.player.id, body.name)


@operation("DELETE", "/v1/me", tag="Players", status=204, needs_token=True)
async def erase_me(call: Call) -> None:
    """Erase my name and my token.

    My id stays in the games that I played. Bots take over my seats as their clocks run out.
    """
    await call.service.quick.run(call.service.store.players.erase, call.player.id)


@operation("POST", "/v1/me/token", tag="Players", needs_token=True)
async def renew_token(call: Call) -> Credentials:
    """Get a new token.

    Using it for the first time retires the old token. If this reply is lost, ask again.
    """
    token = await call.service.quick.run(call.service.store.players.new_token, call.player.id)
    return Credentials(call.player.id, call.player.name, token)


ROUTES = [register, find_players, get_player, get_me, rename_me, erase_me, renew_token]
