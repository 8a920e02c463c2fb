"""The outermost layer: a request id, a log line and a count for every request."""

import logging
import random
import re
import time
from functools import cache

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from tailcut_service import metrics
from tailcut_service.logs import log, request_id

_is_request_id = re.compile(rb"[A-Za-z0-9_.-]{1,64}").fullmatch
_requests = cache(metrics.REQUESTS.labels)


def observed(app: ASGIApp) -> ASGIApp:
    async def observe(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != ScopeType.HTTP:
            return await app(scope, receive, send)
        started, status = time.perf_counter(), 0
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        identity = given if _is_request_id(given) else b"%016x" % random.getrandbits(64)
        request_id.set(identity.decode())

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", identity),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            return await app(scope, receive, send_marked)
        finally:
            _record(scope, status, time.perf_counter() - started)

    return observe


def _record(scope: Scope, status: int, seconds: float) -> None:
    # Only what the server itself names is logged: a client may put anything in a URL.
    handler = scope.get("route_handler")
    operation = handler.name or "other" if handler else "other"
    _requests(operation, status).inc()
    if log.isEnabledFor(logging.INFO):
        fields = {
            "operation": operation,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "address": (scope.get("client") or ("",))[0],
        }
        if status < 400 and "id" in scope.get("path_params", ()):
            fields["id"] = scope["path_params"]["id"]
        log.info("request", extra={"fields": fields})
