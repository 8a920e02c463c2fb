"""Routes for whoever operates the service."""

from contextlib import suppress

from litestar import HttpMethod, Response, Router, route
from litestar.datastructures import CacheControlHeader
from litestar.di import NamedDependency
from prometheus_client import CONTENT_TYPE_LATEST

from tailcut_domain.refusal import Refusal
from tailcut_service.followers.runner import Followers
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime import metrics
from tailcut_service.runtime.background import BackgroundTasks
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG

_GET_OR_HEAD = [HttpMethod.GET, HttpMethod.HEAD]


@route("/health/live", http_method=_GET_OR_HEAD, name="live")
async def live(background: NamedDependency[BackgroundTasks]) -> dict[str, str]:
    background.require_alive()
    return {"status": "live"}


@route("/health/ready", http_method=_GET_OR_HEAD, name="ready")
async def ready(
    background: NamedDependency[BackgroundTasks],
    heads: NamedDependency[HeadWatcher],
    health: NamedDependency[StoreHealth],
    followers: NamedDependency[Followers],
) -> dict[str, object]:
    """Answer 200 if games can be played and logged here. Other stalled followers are only named."""
    background.require_alive()
    await heads.check()
    await health.require_writable()
    if PUBLIC_LOG in (stalled := followers.stalled):
        raise Refusal(
            "unavailable", "The public log has stopped growing. The server's log says why."
        )
    return {"status": "ready", "stalled": stalled} if stalled else {"status": "ready"}


@route("/metrics", http_method=_GET_OR_HEAD, name="metrics")
async def scrape(
    readers: NamedDependency[Readers], health: NamedDependency[StoreHealth]
) -> Response[bytes]:
    text = await readers.small.run(_exposition, health.readable)
    return Response(text, headers={"content-type": CONTENT_TYPE_LATEST})


def _exposition(store: Store, readable: bool) -> bytes:
    if readable:  # An outage is when metrics are wanted most, so they must not wait for it.
        with suppress(StoreError):
            metrics.LIVE_GAMES.set(store.live_games.count())
    return metrics.exposition()


def router() -> Router:
    no_store = CacheControlHeader(no_store=True)
    return Router("/", route_handlers=[live, ready, scrape], cache_control=no_store)
