"""Routes that register players, and read and change their accounts."""

from collections.abc import Sequence
from typing import Annotated, Self

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import UNSET, Meta, Struct, UnsetType

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import PlayerId
from tailcut_projections.game import IsProgram
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Key, Page, Paged, Text, page_of, read_cursor
from tailcut_service.api.http.queries import Query
from tailcut_service.erasure.eraser import Eraser
from tailcut_service.players.accounts import Accounts
from tailcut_service.store.names import LONGEST_NAME, NAME_PATTERN, is_name, name_key
from tailcut_service.store.players import Account, InvitedBy
from tailcut_service.store.tokens import Caller, RecoveryReset

Name = Annotated[
    str,
    Meta(
        description="A label of printable characters in any script. "
        "It is trimmed, and need not be unique.",
        examples=["Ada"],
        extra_json_schema={"minLength": 1, "maxLength": LONGEST_NAME, "pattern": NAME_PATTERN},
    ),
]


Secret = Annotated[
    str, Meta(description="Send it as `Authorization: Bearer TOKEN`.", examples=["tc_…"])
]
Label = Annotated[
    str,
    Meta(
        max_length=100,
        pattern=r"^[^\u0000-\u001f\u007f-\u009f]*$",
        description="By which I will know the token in my list.",
        examples=["Phone"],
    ),
]
SaysBot = Annotated[bool, Meta(description="True says that a program plays for this account.")]
Invitations = Annotated[
    InvitedBy,
    Meta(
        description="Whose invitations I take: `anybody`, as at first, or `past_players`, with "
        "whom I have finished a game."
    ),
]


def _require_name(text: str | None) -> None:
    if text is not None and not is_name(text):
        raise invalid(f"A name is 1 to {LONGEST_NAME} printable characters, and not all blank.")


class Naming(Struct, forbid_unknown_fields=True):
    """The name that a player wants, and a label for the first token."""

    name: Name
    bot: SaysBot | UnsetType = UNSET
    label: Label | UnsetType = UNSET

    def __post_init__(self) -> None:
        _require_name(self.name)


class ProfileChange(Struct, forbid_unknown_fields=True):
    """What to change. The rest stays."""

    name: Name | UnsetType = UNSET
    bot: SaysBot | UnsetType = UNSET
    invitations: Invitations | UnsetType = UNSET


class Player(Struct):
    """A player's public profile."""

    id: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]
    bot: IsProgram


class Me(Player):
    """My own profile. The last three fields are left out unless they say something."""

    invitations: Invitations | UnsetType = UNSET
    suspended: Annotated[str, Meta(description="The operator's reason.")] | UnsetType = UNSET
    recovery_resets: Sequence[RecoveryReset] | UnsetType = UNSET

    @classmethod
    def of(cls, me: Caller) -> Self:
        invitations = UNSET if me.invitations == "anybody" else me.invitations
        return cls(me.id, me.name, me.bot, invitations, me.suspension or UNSET, me.resets or UNSET)


class Credentials(Player):
    """A player with a token, which is shown only this once."""

    token: Secret

    @classmethod
    def of(cls, account: Account, token: str) -> Self:
        return cls(account.id, account.name, account.bot, token)


class NameSearch(Paged, kw_only=True):
    name: Name | None = None
    prefix: Annotated[Name, Meta(description="The start of a name, in place of `name`.")] | None = (
        None
    )

    def __post_init__(self) -> None:
        if (self.name is None) == (self.prefix is None):
            raise invalid("This route needs either the query parameter name or prefix.")
        _require_name(self.prefix if self.name is None else self.name)


async def identify_players(request: RequestContext, query: Query, accounts: Accounts) -> None:
    """Leave an id in each of the query's parameters that names a player."""
    for parameter in ("player", "winner", "creator", "opponent", "partner"):
        if (given := getattr(query, parameter, None)) and (parameter, given) != ("partner", "null"):
            setattr(query, parameter, player := request.meaning(given))
            await accounts.require_id(parameter, player)


def _public(account: Account) -> Player:
    return Player(account.id, account.name, account.bot)


@operation("POST", "/players", tag="Players", status=201, stores=800, headers=("Registration-Key",))
async def register(
    request: RequestContext, body: Naming, accounts: NamedDependency[Accounts]
) -> Credentials:
    """Register a player.

    Keep the token: the server stores only its hash. Every call makes another player.
    """
    key, bot = (request.header("registration-key") or "").encode("latin-1"), body.bot is True
    address, label = request.auth.address, body.label or None
    return Credentials.of(*await accounts.register(body.name, bot, label, address, key))


@operation("GET", "/players", tag="Players")
async def find_players(query: NameSearch, accounts: NamedDependency[Accounts]) -> Page[Player]:
    """Find players by their name or its start.

    Letter case and invisible characters do not matter.
    """
    cursor, limit = query.cursor, query.limit
    if query.name is not None:
        found = await accounts.named(query.name, read_cursor(cursor, Key) or "", limit + 1)
        return page_of(list(map(_public, found)), limit, lambda it: it.id)
    after = read_cursor(cursor, tuple[Text, Key]) or ("", "")
    found = await accounts.starting(query.prefix or "", after, limit + 1)
    return page_of(list(map(_public, found)), limit, lambda it: (name_key(it.name or ""), it.id))


@operation("GET", "/players/{player_id:str}", tag="Players", refusals=("not_found",))
async def get_player(
    request: RequestContext, player_id: FromPath[str], accounts: NamedDependency[Accounts]
) -> Player:
    """Read a player's public profile."""
    return _public(await accounts.find(request.meaning(player_id)))


@operation("GET", "/me", tag="Players", needs_token=True)
async def get_me(request: RequestContext) -> Me:
    """Read my own profile."""
    return Me.of(request.player)


@operation(
    "PATCH", "/me", tag="Players", needs_token=True, refusals=("insufficient_scope", "name_locked")
)
async def rename_me(
    request: RequestContext, body: ProfileChange, accounts: NamedDependency[Accounts]
) -> Me:
    """Change my name, whether I am a program, or whose invitations I take.

    Games hold ids and no names, so history is untouched.
    """
    me, name = request.owner, None if body.name is UNSET else body.name
    _require_name(name)
    bot = None if body.bot is UNSET else body.bot
    return Me.of(await accounts.change(me, name, bot, body.invitations or None))


@operation(
    "DELETE",
    "/me",
    tag="Players",
    status=204,
    needs_token=True,
    while_suspended=True,
    refusals=("insufficient_scope",),
)
async def erase_me(request: RequestContext, eraser: NamedDependency[Eraser]) -> None:
    """Erase my name, my tokens, my codes and my webhooks.

    My id stays in the games that I played. My waiting tables are called off, my seats at others'
    are freed, and bots take over those in play.
    """
    await eraser.erase(request.owner.id)


ROUTES = [register, find_players, get_player, get_me, rename_me, erase_me]
