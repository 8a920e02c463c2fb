"""Routes that make, look for and replace an account's recovery code."""

from functools import partial

from litestar.di import NamedDependency
from msgspec import Struct

from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.v1.devices import Code
from tailcut_service.players.recovery import Recovery
from tailcut_service.store.tokens import RecoveryReset

_mine = partial(operation, tag="Devices", needs_token=True)


class RecoveryCode(Struct):
    """A code to write down, which is shown only this once."""

    code: Code


class RecoveryState(Struct):
    """Whether the account has a recovery code that has not been used."""

    exists: bool


class RecoveryChange(Struct, forbid_unknown_fields=True):
    """The recovery code to replace, if the account has one."""

    code: Code | None = None


@_mine("GET", "/me/recovery", refusals=("insufficient_scope",))
async def get_recovery_state(
    request: RequestContext, recovery: NamedDependency[Recovery]
) -> RecoveryState:
    """See whether I have a recovery code.

    Ask before revoking the last token, since an account that has neither is lost.
    """
    return RecoveryState(await recovery.has_code(request.owner))


@_mine("POST", "/me/recovery", status=201, refusals=("insufficient_scope", "invalid_code"))
async def make_recovery_code(
    request: RequestContext, body: RecoveryChange, recovery: NamedDependency[Recovery]
) -> RecoveryCode:
    """Get a long code that gives the account back when its devices are lost.

    It is good once. Replacing it takes the current one, or else a reset that this token asked for
    seven days ago. A replacement stops every reset.
    """
    return RecoveryCode(await recovery.new_code(request.owner, body.code))


@_mine(
    "POST",
    "/me/recovery/reset",
    status=202,
    stores=500,
    refusals=("insufficient_scope", "no_recovery_code"),
)
async def ask_for_recovery_reset(
    request: RequestContext, recovery: NamedDependency[Recovery]
) -> RecoveryReset:
    """Give seven days' notice that this token will replace a recovery code that is lost.

    Every device gets a `recovery_reset` notice, and sees the reset in `GET /v1/me`. Using or
    replacing the current code stops it, and so does revoking this token. Asking again changes
    nothing.
    """
    return await recovery.ask_for_reset(request.owner)


@_mine("DELETE", "/me/recovery/reset", status=204, refusals=("insufficient_scope",))
async def withdraw_recovery_reset(
    request: RequestContext, recovery: NamedDependency[Recovery]
) -> None:
    """Withdraw the reset that this token has asked for, if there is one."""
    await recovery.withdraw_reset(request.owner)


ROUTES = [get_recovery_state, make_recovery_code, ask_for_recovery_reset, withdraw_recovery_reset]
