"""Tokens, and the codes with which a device gets one."""

from functools import partial
from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct
from msgspec.structs import astuple

from tailcut_domain.table.records import Instant
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Page
from tailcut_service.api.http.qr_codes import QrText, qr_rows
from tailcut_service.api.v1.players import Credentials, Label, Secret
from tailcut_service.players.devices import Devices
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.tokens import Scope, Token

Code = Annotated[
    str,
    Meta(
        max_length=200,
        description="It is read in any case, with or without spaces and dashes.",
        examples=["7K2QD-M9X4T"],
    ),
]
_mine = partial(operation, tag="Devices", needs_token=True, refusals=("insufficient_scope",))


class NewToken(Struct, forbid_unknown_fields=True):
    """A request for another token for the caller's account."""

    label: Label | None = None
    scope: Scope = "account"


class IssuedToken(Token):
    """A token with its secret, which is shown only this once."""

    token: Secret


class ListedToken(Token):
    """A token as the list of a player's tokens shows it, without its secret."""

    current: Annotated[bool, Meta(description="Whether this request was made with it.")]


class LinkRequest(Struct, forbid_unknown_fields=True):
    """What the code is to allow, and how the other device is to get it."""

    scope: Scope = "account"
    qr_prefix: (
        Annotated[
            QrText,
            Meta(
                description="Asks for a QR code of this text, such as a URL, followed by the code.",
                examples=["https://cards.example/#/link/"],
            ),
        ]
        | None
    ) = None


class LinkCode(Struct):
    """A code for another device of mine."""

    code: Code
    expires_at: Instant
    qr: Annotated[
        list[str] | None,
        Meta(description="If asked for, the QR code's rows, with 1 for dark. Add a light margin."),
    ]


class CodeTrade(Struct, forbid_unknown_fields=True):
    """A link code or a recovery code."""

    code: Code
    label: Label | None = None


@_mine(
    "POST", "/me/tokens", status=201, stores=400, refusals=("insufficient_scope", "too_many_tokens")
)
async def add_token(
    request: RequestContext, body: NewToken, devices: NamedDependency[Devices]
) -> IssuedToken:
    """Issue another token, for a device, an app or a bot."""
    token, secret = await devices.add(request.owner, body.label, body.scope)
    return IssuedToken(*astuple(token), token=secret)  # type: ignore[misc]


@_mine("GET", "/me/tokens")
async def list_tokens(
    request: RequestContext, devices: NamedDependency[Devices]
) -> Page[ListedToken]:
    """List my tokens, oldest first, on one page."""
    me = request.owner
    tokens = await devices.tokens(me)
    return Page([ListedToken(*astuple(it), current=it.id == me.token_id) for it in tokens], None)  # type: ignore[misc]


@_mine(
    "DELETE", "/me/tokens/{token_id:str}", status=204, refusals=("insufficient_scope", "not_found")
)
async def revoke_token(
    request: RequestContext, token_id: FromPath[str], devices: NamedDependency[Devices]
) -> None:
    """Revoke a token on every server, and close its streams."""
    await devices.revoke(request.owner, token_id)


@operation(
    "DELETE",
    "/me/tokens/current",
    tag="Devices",
    status=204,
    needs_token=True,
    while_suspended=True,
)
async def revoke_current_token(request: RequestContext, devices: NamedDependency[Devices]) -> None:
    """Revoke the token of this request, whatever its scope."""
    await devices.revoke(request.player, request.player.token_id)


@operation("POST", "/me/token", tag="Players", needs_token=True)
async def renew_token(request: RequestContext, devices: NamedDependency[Devices]) -> Credentials:
    """Replace the token of this request with a new one of the same scope.

    Using it for the first time retires the old token. If this reply is lost, ask again.
    """
    return Credentials.of(request.player, await devices.renew(request.player))


@_mine("POST", "/me/link", status=201, stores=400)
async def make_link_code(
    request: RequestContext,
    body: LinkRequest,
    devices: NamedDependency[Devices],
    readers: NamedDependency[Readers],
) -> LinkCode:
    """Get a short code that signs another device or an app in.

    It is good once and for ten minutes, and replaces any earlier one of its scope. Give somebody
    else's app the scope `play`.
    """
    code, expires_at = await devices.link_code(request.owner, body.scope)
    qr = None if body.qr_prefix is None else await readers.bulk.run(qr_rows, body.qr_prefix + code)
    return LinkCode(code, expires_at, qr)


@operation(
    "POST",
    "/tokens",
    tag="Devices",
    status=201,
    while_suspended=True,
    headers=("Idempotency-Key",),
    refusals=("invalid_code", "too_many_tokens"),
)
async def trade_code(
    request: RequestContext, body: CodeTrade, devices: NamedDependency[Devices]
) -> Credentials:
    """Trade a code for a token of the code's scope.

    A recovery code also revokes every other token. Send a random `Idempotency-Key`, so that a lost
    reply can be asked for again, and keep it as secret as the token.
    """
    address = request.auth.address
    return Credentials.of(*await devices.trade(body.code, body.label, address, request.retry_key))


ROUTES = [
    add_token,
    list_tokens,
    revoke_token,
    revoke_current_token,
    renew_token,
    make_link_code,
    trade_code,
]
