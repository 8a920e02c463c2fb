"""The /v1 routes. They only grow."""

from tailcut_service.api.v1 import (
    archive,
    games,
    history,
    lobby,
    moves,
    players,
    rulesets,
    statistics,
    stream,
)

ROUTES = [
    *players.ROUTES,
    *rulesets.ROUTES,
    *lobby.ROUTES,
    *games.ROUTES,
    *moves.ROUTES,
    *history.ROUTES,
    *stream.ROUTES,
    *archive.ROUTES,
    *statistics.ROUTES,
]
