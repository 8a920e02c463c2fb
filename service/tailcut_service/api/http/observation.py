"""The outermost layer: a request id, a log line and a count for every request."""

import asyncio
import ipaddress
import random
import re
import time
from functools import cache, lru_cache

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tailcut_service.runtime import metrics
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.logs import log_request, request_id
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id

_CLIENT_GONE = 499
_LARGE_BYTES = 16_384

_is_request_id = re.compile(rb"[A-Za-z0-9_.-]{1,64}").fullmatch
_requests = cache(metrics.REQUESTS.labels)


def observed(app: ASGIApp, quotas: Quotas, *, logs_requests: bool) -> ASGIApp:
    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await app(scope, receive, send)
        started, status = time.perf_counter(), _CLIENT_GONE
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        identity = given if _is_request_id(given) else b"%016x" % random.getrandbits(64)
        host = (scope.get("client") or ("",))[0]
        request_id.set(identity.decode())
        current_client.set(_client_at(host))

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.body":
                if len(message["body"]) > _LARGE_BYTES:
                    quotas.sent.spend(current_client.get(), len(message["body"]))
            elif message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", identity),
                    (b"x-content-type-options", b"nosniff"),
                ]
                if "auth" not in scope and (seconds := quotas.hold_back(current_client.get())):
                    await asyncio.sleep(seconds)
            await send(message)

        scope["state"]["send"] = send_marked
        try:
            return await app(scope, receive, send_marked)
        finally:
            # Only what the server itself names is logged: a client may put anything in a URL.
            handler = scope.get("route_handler")
            operation = handler.name or "other" if handler else "other"
            _requests(operation, status).inc()
            if logs_requests:
                milliseconds = round(1000 * (time.perf_counter() - started), 1)
                fields = {"operation": operation, "status": status, "ms": milliseconds}
                fields["address"] = ascii(host)[1:-1]
                if status < 400 and "auth" in scope and (about := _id_in(scope)):
                    fields["id"] = about
                log_request(fields)

    return observe


def body_sender(scope: Scope) -> Send:
    """Return the outermost `send`, for a stream's messages to bypass the layers below."""
    send: Send = scope["state"]["send"]
    return send


@lru_cache(maxsize=1_024)
def _client_at(host: str) -> str:
    if ":" not in host or "." in host:
        return host or "unknown"
    try:  # One IPv6 subscriber has a whole /64 to choose addresses from.
        return str(ipaddress.ip_network((host, 64), strict=False))
    except ValueError:
        return host


def _id_in(scope: Scope) -> str | None:
    return next(filter(could_be_id, scope["path_params"].values()), None)
