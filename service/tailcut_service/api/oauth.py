"""The routes of OAuth 2 that an app calls. They use its forms and errors, not those of /v1."""

import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote_plus

import msgspec
from litestar import Request, Response, Router, get, post
from litestar.di import NamedDependency
from litestar.exceptions import InternalServerException
from litestar.response.base import ASGIResponse

from tailcut_domain.refusal import Refusal, invalid
from tailcut_service.api.http.context import MOST_BODY_BYTES
from tailcut_service.api.http.public_url import public_url
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.players.devices import Devices
from tailcut_service.players.oauth import Binding, challenge_of, is_verifier, read_parameters
from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.settings import Settings

_Request = Request[Any, Any, Any]
_ERRORS = {
    "invalid_code": "invalid_grant",
    "too_many_tokens": "invalid_grant",
    "unsupported_grant_type": "unsupported_grant_type",
}


@get("/.well-known/oauth-authorization-server", name="oauth_metadata")
async def metadata(request: _Request, settings: NamedDependency[Settings]) -> ASGIResponse:
    """Describe this server as RFC 8414 says."""
    issuer = public_url(request, settings)
    return _json(
        {
            "issuer": issuer,
            "authorization_endpoint": f"{issuer}/oauth/authorize",
            "token_endpoint": f"{issuer}/oauth/token",
            "revocation_endpoint": f"{issuer}/oauth/revoke",
            "service_documentation": f"{issuer}/docs",
            "scopes_supported": ["play"],
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": ["authorization_code"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
            "authorization_response_iss_parameter_supported": True,
        }
    )


@post("/oauth/token", name="oauth_token")
async def token(
    request: _Request, devices: NamedDependency[Devices], quotas: NamedDependency[Quotas]
) -> ASGIResponse:
    """Trade an authorization code for a token."""
    form = _client_in_header(request) | await _form(request, quotas)
    if _needed(form, "grant_type") != "authorization_code":
        raise Refusal("unsupported_grant_type", "The only grant_type is authorization_code.")
    if not is_verifier(verifier := _needed(form, "code_verifier")):
        raise invalid("A code_verifier is 43 to 128 letters, digits and the signs -._~")
    client_id, address = _needed(form, "client_id"), _needed(form, "redirect_uri")
    binding = Binding(client_id, address, challenge_of(verifier))
    secret = await devices.redeem(_needed(form, "code"), binding)
    return _json({"access_token": secret, "token_type": "Bearer", "scope": "play"})


@post("/oauth/revoke", name="oauth_revoke")
async def revoke(
    request: _Request, devices: NamedDependency[Devices], quotas: NamedDependency[Quotas]
) -> ASGIResponse:
    """Revoke a token as RFC 7009 says. One that is not valid gets the same reply."""
    await devices.revoke_secret(_needed(await _form(request, quotas), "token"))
    return _json({})


async def _form(request: _Request, quotas: Quotas) -> dict[str, str]:
    quotas.request(current_client.get())
    try:
        return read_parameters(await request.body())
    except InternalServerException:
        raise invalid("The connection closed before the body had arrived.") from None


def _client_in_header(request: _Request) -> dict[str, str]:
    """Return the client_id of a library that sends it as a Basic user, though it has no secret."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return {}
    try:
        return {
            "client_id": unquote_plus(base64.b64decode(credentials).decode().rpartition(":")[0])
        }
    except ValueError:
        raise invalid("The Authorization header is not base64. None is needed.") from None


def _needed(form: Mapping[str, str], name: str) -> str:
    if name not in form:
        raise invalid(f"Give {name}, in a body of the type application/x-www-form-urlencoded.")
    return form[name]


def _json(content: Mapping[str, object]) -> ASGIResponse:
    return ASGIResponse(body=msgspec.json.encode(content), status_code=200, headers=NO_STORE)


def _refuse(request: _Request, refusal: Refusal) -> Response[object]:
    error, status, headers = _ERRORS.get(refusal.code, "invalid_request"), 400, NO_STORE
    if isinstance(refusal, OverQuota):
        error, status = "temporarily_unavailable", 429
        headers = {**NO_STORE, "retry-after": str(refusal.retry_after)}
    content = {"error": error, "error_description": refusal.detail}
    return Response(content, status_code=status, headers=headers)


def router() -> Router:
    return Router(
        "/",
        route_handlers=[metadata, token, revoke],
        exception_handlers={Refusal: _refuse},
        request_max_body_size=MOST_BODY_BYTES,
    )
