"""A Litestar app that decodes each action, stores nothing and encodes one fixed game."""

import os
from functools import reduce
from operator import or_

import uvicorn
from litestar import Litestar, get, post

from benchmarks.speed.midplay import game_in_play
from tailcut_projections.game import Game, Profile, game_for
from tailcut_service.api.http.protocol import HttpProtocol
from tailcut_service.runtime.server import bind, tune_collector
from tailcut_service.store.ids import new_token

_TABLE = game_in_play().table
# A reply goes to the seat that has just moved, which is seldom in turn.
_GAME = game_for(
    _TABLE, (_TABLE.turn[0] - 1) % 4, {chair.player: Profile("North") for chair in _TABLE.chairs}
)
SnoozerAction = reduce(or_, _TABLE.ruleset.actions)


@post("/v1/games/{game:str}/actions", status_code=200)
async def take_action(data: SnoozerAction) -> Game:
    return _GAME


@post(["/v1/games", "/v1/games/{game:str}/join"])
async def sit_down() -> Game:
    return _GAME


@post("/v1/players")
async def register() -> dict[str, str]:
    return {"token": new_token()}


@get("/health/ready")
async def ready() -> str:
    return "ready"


if __name__ == "__main__":
    app = Litestar(
        [take_action, sit_down, register, ready],
        on_startup=[tune_collector],
        openapi_config=None,
        logging_config=None,
    )
    config = uvicorn.Config(
        app,
        http=HttpProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=75,
    )
    uvicorn.Server(config).run([bind("127.0.0.1", int(os.environ["TAILCUT_PORT"]))])
