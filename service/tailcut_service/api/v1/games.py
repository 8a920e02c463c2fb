"""Reading a game, and waiting for one's turn in it."""

from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta

from tailcut_domain.table.clock import awaited_players
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import LARGEST_NUMBER, Query, Wait
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.game_views import GameViews, ViewerName, viewer_of
from tailcut_service.games.cache import CachedGame


class GameQuery(Query, kw_only=True):
    wait: Wait = 0
    version: (
        Annotated[
            int,
            Meta(ge=1, le=LARGEST_NUMBER, description="The game after this record. Never waits."),
        ]
        | None
    ) = None
    viewer: ViewerName | None = None


@operation(
    "GET", "/games/{game_id:str}", tag="Games", refusals=("not_found", "hidden", "game_damaged")
)
async def get_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: GameQuery,
    views: NamedDependency[GameViews],
) -> EncodedGame | ASGIResponse:
    """Read a game, as it stands or as it stood.

    `wait` holds the reply until the caller is in `turn` or the game ends; for a spectator, until
    the next event. A turn that a bot takes for the caller does not count.

    The `ETag` is the version. Since a name can change while the version does not, the reply to an
    `If-None-Match` may have a longer tag, which serves for `If-Match` too.
    """
    first = await views.current(request, game_id)
    viewer = viewer_of(request, first.table, query.viewer)
    if query.version is not None:
        return await views.unless_known(
            request, await views.history.at(first, query.version), viewer
        )

    def enough(game: CachedGame) -> bool:
        table = game.table
        seat = viewer_of(request, table, query.viewer)
        if isinstance(seat, int):
            return table.ended or seat in awaited_players(table)
        return table.ended or table.version > first.table.version

    table = (await views.wait_for(request, first, query.wait, enough)).table
    return await views.unless_known(request, table, viewer_of(request, table, query.viewer))


ROUTES = [get_game]
