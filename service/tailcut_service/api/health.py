"""Routes for whoever operates the service."""

from typing import Any

from litestar import HttpMethod, Request, Response, get, route
from prometheus_client import CONTENT_TYPE_LATEST

from tailcut_service import metrics
from tailcut_service.live.service import Service

_GET_OR_HEAD = [HttpMethod.GET, HttpMethod.HEAD]  # Some uptime monitors send HEAD.


@route("/health/live", http_method=_GET_OR_HEAD, name="live")
async def live() -> dict[str, str]:
    return {"status": "live"}


@route("/health/ready", http_method=_GET_OR_HEAD, name="ready")
async def ready(request: Request[Any, Any, Any]) -> dict[str, str]:
    service: Service = request.app.state["service"]
    await service.check_ready()
    return {"status": "ready"}


@get("/metrics", name="metrics")
async def scrape() -> Response[bytes]:
    return Response(metrics.exposition(), headers={"content-type": CONTENT_TYPE_LATEST})


ROUTES = [live, ready, scrape]
