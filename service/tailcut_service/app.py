"""The wiring: from settings to an ASGI application."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from litestar import Litestar
from litestar.config.cors import CORSConfig
from litestar.types import ASGIApp

from tailcut_domain.registry import Registry
from tailcut_service.api import health, problems, v1
from tailcut_service.api.observed import observed
from tailcut_service.api.operation import options_routes
from tailcut_service.live.service import Service
from tailcut_service.settings import Settings
from tailcut_service.store.store import Store
from tailcut_service.web import pages

# Any origin may call: a token is sent on purpose, never by the browser on its own.
_CORS = CORSConfig(
    allow_origins=["*"],
    expose_headers=["ETag", "Location", "Retry-After", "X-Request-Id"],
    max_age=7200,
)


def create_app(
    settings: Settings, registry: Registry, on_start: Callable[[Service], None]
) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(app: Litestar) -> AsyncIterator[None]:
        with Store(settings.database, registry) as store:
            service = app.state["service"] = Service(settings, store)
            async with service.running():
                on_start(service)
                yield

    app = Litestar(
        route_handlers=[
            *options_routes(v1.ROUTES),
            *v1.ROUTES,
            *health.ROUTES,
            *pages.routes(registry),
        ],
        lifespan=[lifespan],
        exception_handlers={Exception: problems.respond},
        cors_config=_CORS,
        openapi_config=None,
        logging_config=None,
    )
    return observed(app)
