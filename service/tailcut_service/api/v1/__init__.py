"""The /v1 routes. They only grow."""

from tailcut_service.api.v1 import (
    archive,
    figures,
    games,
    history,
    lobby,
    moves,
    players,
    ratings,
    rulesets,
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
    *figures.ROUTES,
    *ratings.ROUTES,
]
