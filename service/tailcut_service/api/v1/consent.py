"""What the consent page of OAuth 2 asks of the server. The app's own routes are in api/oauth.py."""

from typing import Annotated

from litestar.di import NamedDependency
from msgspec import Meta, Struct

from tailcut_domain.refusal import invalid
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.public_url import public_url
from tailcut_service.api.http.queries import Query
from tailcut_service.players.devices import Devices
from tailcut_service.players.oauth import Fault, read_request
from tailcut_service.settings import Settings

_AppsQuery = Annotated[
    str, Meta(max_length=4_000, description="The query with which the app opened /oauth/authorize.")
]
_DENIED = Fault("access_denied", "The player said no.")


class ConsentQuery(Query, kw_only=True):
    request: _AppsQuery


class ConsentQuestion(Struct):
    """What to ask a player before an app may play for them."""

    destination: Annotated[
        str,
        Meta(description="The host or app scheme that gets the token.", examples=["bot.example"]),
    ]
    client_id: Annotated[str, Meta(description="What the app calls itself. Nobody checks it.")]
    fault: Annotated[str | None, Meta(description="Why the request cannot be granted, if so.")]
    refusal_url: Annotated[str, Meta(description="Where to go if the player does not agree.")]


class Consent(Struct, forbid_unknown_fields=True):
    """The request to which I agree."""

    request: _AppsQuery


class Redirect(Struct):
    """The address that takes a player from the consent page back to the app."""

    url: Annotated[str, Meta(description="Its redirect address, with a code for ten minutes.")]


@operation("GET", "/consent", tag="Devices")
async def get_consent_question(
    request: RequestContext, query: ConsentQuery, settings: NamedDependency[Settings]
) -> ConsentQuestion:
    """Check an app's OAuth request, for the consent page.

    An app never calls this. It begins at `/.well-known/oauth-authorization-server`.
    """
    asked = read_request(query.request)
    refusal_url = asked.answer(public_url(request, settings), (asked.fault or _DENIED)._asdict())
    fault = asked.fault.error_description if asked.fault else None
    return ConsentQuestion(asked.destination, asked.binding.client_id, fault, refusal_url)


@operation(
    "POST",
    "/me/consent",
    tag="Devices",
    status=201,
    needs_token=True,
    stores=700,
    refusals=("insufficient_scope", "too_many_tokens"),
)
async def give_consent(
    request: RequestContext,
    body: Consent,
    devices: NamedDependency[Devices],
    settings: NamedDependency[Settings],
) -> Redirect:
    """Grant an app's OAuth request, for the consent page."""
    me, asked, issuer = request.owner, read_request(body.request), public_url(request, settings)
    if asked.fault:
        raise invalid(asked.fault.error_description)
    code = await devices.authorization_code(me, asked.binding, asked.destination)
    return Redirect(asked.answer(issuer, {"code": code}))


ROUTES = [get_consent_question, give_consent]
