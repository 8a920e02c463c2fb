"""The /v1 routes. They only grow."""

from collections.abc import Sequence

from litestar import Router
from litestar.types import Middleware

from tailcut_service.api.http.context import MOST_BODY_BYTES, RequestContext
from tailcut_service.api.http.operation import options_routes
from tailcut_service.api.v1 import (
    analysis,
    blocks,
    consent,
    devices,
    exports,
    figures,
    games,
    hands,
    history,
    lobby,
    matchmaking,
    moves,
    notices,
    players,
    ratings,
    recovery,
    rulesets,
    rulings,
    stream,
    tournament_acts,
    tournaments,
    transparency,
    turns,
    webhooks,
)

PREFIX = "/v1"
ROUTES = [
    *players.ROUTES,
    *devices.ROUTES,
    *recovery.ROUTES,
    *consent.ROUTES,
    *blocks.ROUTES,
    *rulesets.ROUTES,
    *lobby.ROUTES,
    *matchmaking.ROUTES,
    *games.ROUTES,
    *turns.ROUTES,
    *notices.ROUTES,
    *webhooks.ROUTES,
    *moves.ROUTES,
    *tournaments.ROUTES,
    *tournament_acts.ROUTES,
    *history.ROUTES,
    *stream.ROUTES,
    *exports.ROUTES,
    *analysis.ROUTES,
    *transparency.ROUTES,
    *figures.ROUTES,
    *hands.ROUTES,
    *ratings.ROUTES,
    *rulings.ROUTES,
]


def router(authentication: Middleware, around_reads: Sequence[Middleware]) -> Router:
    reads = [route for route in ROUTES if "GET" in route.http_methods]
    writes = [route for route in ROUTES if route not in reads]
    return Router(
        PREFIX,
        route_handlers=[
            *options_routes(ROUTES),
            Router("/", route_handlers=reads, middleware=[authentication, *around_reads]),
            Router("/", route_handlers=writes, middleware=[authentication]),
        ],
        request_class=RequestContext,
        request_max_body_size=MOST_BODY_BYTES,
    )
