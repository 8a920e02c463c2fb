"""Every error, as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Annotated, Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import UNSET, Meta, Struct, UnsetType

from tailcut_domain.refusal import Refusal
from tailcut_service.api.http.context import MOST_BODY_BYTES
from tailcut_service.runtime import damage
from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import Damaged, NewerRelease, StoreError

MEDIA_TYPE = "application/problem+json"

CODES = {
    400: ("invalid_request",),
    401: ("unauthenticated",),
    403: (
        "not_seated",
        "not_creator",
        "not_invited",
        "hidden",
        "insufficient_scope",
        "invalid_code",
        "suspended",
        "name_locked",
        "not_invitable",
        "webhooks_off",
        "not_host",
        "not_entered",
        "not_admitted",
        "not_practice",
    ),
    404: ("not_found",),
    405: ("method_not_allowed",),
    409: (
        "not_your_turn",
        "game_not_started",
        "game_started",
        "game_over",
        "game_not_over",
        "seat_taken",
        "already_seated",
        "too_many_joins",
        "too_many_tokens",
        "too_many_blocks",
        "too_many_webhooks",
        "no_recovery_code",
        "tournament_not_started",
        "tournament_started",
        "tournament_over",
        "tournament_full",
        "too_few_entrants",
        "round_in_play",
        "not_replaceable",
        "not_voidable",
        "client_too_old",
    ),
    412: ("stale_version",),
    413: ("too_large",),
    422: ("illegal_action", "idempotency_key_reused", "webhook_unverified"),
    429: ("rate_limited",),
    431: ("headers_too_large",),
    500: ("internal", "game_damaged"),
    503: ("unavailable",),
}
STATUS_OF = {code: status for status, codes in CODES.items() for code in codes}

_FRAMEWORK_DETAILS = {
    404: "There is no such route. /docs lists them all.",
    405: "This route does not take that method. The Allow header lists those that it does.",
    413: f"Send a body of at most {MOST_BODY_BYTES} bytes.",
}
_UNAVAILABLE = (
    "The service cannot reach its storage, or is too busy. Try again shortly. A write may have "
    "been stored all the same: repeating it with the same Idempotency-Key settles that."
)


class Problem(Struct):
    """Why a request failed. A 4xx refusal changes nothing."""

    type: Annotated[str, Meta(examples=["about:blank"])]
    title: Annotated[str, Meta(description="The status in words.", examples=["Conflict"])]
    status: Annotated[int, Meta(examples=[409])]
    code: Annotated[
        str, Meta(description="Stable. New codes may appear.", examples=["not_your_turn"])
    ]
    detail: Annotated[
        str, Meta(description="What to do instead.", examples=["Wait for your turn."])
    ]
    rule: (
        Annotated[
            str,
            Meta(
                description="With `illegal_action`: the rule broken. New rules may appear.",
                examples=["must_follow_suit"],
            ),
        ]
        | UnsetType
    ) = UNSET
    version: (
        Annotated[int, Meta(description="With `stale_version`: the game's current version.")]
        | UnsetType
    ) = UNSET


class Stale(Refusal):
    """The refusal of a request whose If-Match is not the game's version."""

    def __init__(self, version: int) -> None:
        super().__init__("stale_version", f"The game is at version {version}. Read it again.")
        self.version = version


def encode(refusal: Refusal) -> tuple[int, bytes]:
    """Return the status and the body of the reply for a refusal."""
    status = STATUS_OF[refusal.code]
    problem = Problem(
        "about:blank", HTTPStatus(status).phrase, status, refusal.code, refusal.detail
    )
    if refusal.rule:
        problem.rule = refusal.rule
    if isinstance(refusal, Stale):
        problem.version = refusal.version
    return status, msgspec.json.encode(problem)


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    """Return the reply for any exception, the framework's own included."""
    status, body = encode(refusal := _as_refusal(error))
    headers = {"Cache-Control": "no-store"}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        headers["Retry-After"] = str(refusal.retry_after if isinstance(refusal, OverQuota) else 1)
    if isinstance(error, HTTPException):
        headers |= error.headers or {}
    return Response(body, status_code=status, media_type=MEDIA_TYPE, headers=headers)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Damaged):
        damage.report(error)
        detail = "This game's stored records are damaged. Its /audit says where."
        return Refusal("game_damaged", detail)
    if isinstance(error, NewerRelease):
        log.warning("%s", error)
        return Refusal("unavailable", "This needs a newer release than this server's. Try again.")
    if isinstance(error, StoreError):
        log.warning("%s", error)
        return Refusal("unavailable", _UNAVAILABLE)
    if isinstance(error, HTTPException) and error.status_code < 500:
        status = error.status_code if error.status_code in _FRAMEWORK_DETAILS else 400
        return Refusal(CODES[status][0], _FRAMEWORK_DETAILS.get(status, error.detail))
    log.error("A request failed.", exc_info=error)
    return Refusal("internal", "This is a bug. Please report it with the X-Request-Id header.")
