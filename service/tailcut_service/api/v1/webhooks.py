"""Having notices posted to a URL, in place of holding a connection for them."""

import re
from functools import partial
from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.refusal import invalid
from tailcut_projections.notices import NOTICE_TYPES
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Page
from tailcut_service.store.webhooks import Webhook
from tailcut_service.webhooks.messages import SECRET_PATTERN, new_secret
from tailcut_service.webhooks.registrar import Registrar

SigningSecret = Annotated[
    str,
    Meta(
        description="The key of the signatures: `whsec_`, then 24 to 64 bytes in base64.",
        extra_json_schema={"pattern": SECRET_PATTERN},
    ),
]
_NoticeType = Annotated[str, Meta(extra_json_schema={"enum": list(NOTICE_TYPES)})]
_is_secret = re.compile(SECRET_PATTERN).fullmatch
_mine = partial(operation, tag="Webhooks", needs_token=True)


class NewWebhook(Struct, forbid_unknown_fields=True):
    """Where to post my notices, and which. Without a `secret`, the server makes one."""

    url: Annotated[str, Meta(max_length=2_000, examples=["https://bot.example/tailcut"])]
    types: (
        Annotated[
            list[_NoticeType],
            Meta(min_length=1, description="The types of notice. By default all, new ones too."),
        ]
        | None
    ) = None
    secret: SigningSecret | None = None

    def __post_init__(self) -> None:
        for unknown in set(self.types or ()).difference(NOTICE_TYPES):
            raise invalid(f"No notice has the type {unknown[:40]!r}: {', '.join(NOTICE_TYPES)}.")
        if self.secret is not None and not _is_secret(self.secret):
            raise invalid("A secret is whsec_ and then 24 to 64 bytes in base64, with its padding.")


class AddedWebhook(Webhook, kw_only=True):
    """A webhook with its secret, which is shown only this once."""

    secret: SigningSecret


@_mine(
    "POST",
    "/me/webhooks",
    status=201,
    stores=2_500,
    refusals=("webhooks_off", "too_many_webhooks", "webhook_unverified"),
)
async def add_webhook(
    request: RequestContext, body: NewWebhook, registrar: NamedDependency[Registrar]
) -> AddedWebhook:
    """Have my notices posted to a URL from now on.

    The URL is first sent a `webhook.verify`, and must repeat its challenge in a 2xx reply. Every
    call makes another webhook, which is deleted when this token is revoked.
    """
    types, secret = body.types and list(dict.fromkeys(body.types)), body.secret or new_secret()
    webhook = await registrar.add(request.player, request.auth.address, body.url, types, secret)
    return AddedWebhook(**asdict(webhook), secret=secret)


@_mine("GET", "/me/webhooks")
async def list_webhooks(
    request: RequestContext, registrar: NamedDependency[Registrar]
) -> Page[Webhook]:
    """List my webhooks, oldest first, on one page.

    A token with the scope `play` sees only those that it has made.
    """
    return Page(await registrar.seen_by(request.player), None)


@_mine(
    "DELETE",
    "/me/webhooks/{webhook_id:str}",
    status=204,
    while_suspended=True,
    refusals=("not_found",),
)
async def delete_webhook(
    request: RequestContext, webhook_id: FromPath[str], registrar: NamedDependency[Registrar]
) -> None:
    """Delete a webhook, with all that has yet to be delivered to it."""
    await registrar.remove(request.player, webhook_id)


ROUTES = [add_webhook, list_webhooks, delete_webhook]
