"""A game as server-sent events."""

from typing import Annotated, Literal, cast

from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta

from tailcut_domain.seats import read_viewer
from tailcut_projections.game import viewer_for
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import Query
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.api.http.streams import (
    MEDIA_TYPE,
    MESSAGE,
    EventStream,
    Progress,
    last_event_id,
)
from tailcut_service.api.v1.game_views import GameViews, ViewerName, viewer_of
from tailcut_service.api.v1.history import After
from tailcut_service.delivery.channel import Channel
from tailcut_service.games.cache import CachedGame
from tailcut_service.settings import Settings

_PAGE = 1_000


class StreamQuery(Query, kw_only=True):
    after: After = 0
    only: Annotated[Literal["record", "game"], Meta(description="One kind of message.")] | None = (
        None
    )
    viewer: ViewerName | None = None


class _Stream(EventStream):
    def __init__(
        self,
        request: RequestContext,
        query: StreamQuery,
        game: CachedGame,
        views: GameViews,
        heartbeat: float,
    ) -> None:
        super().__init__(request, views.watching(game, "stream"), heartbeat)
        self._query = query
        self._views = views
        self._player = request.player_id
        self._wanted = None if query.viewer is None else read_viewer(query.viewer)
        self._after = query.after
        self._shown_version = 0

    async def _news(self, channel: Channel) -> tuple[bytes, Progress]:
        game, only, after = cast(CachedGame, channel.game), self._query.only, self._after
        table = game.table
        # Seats change hands while a game is waiting, so each batch finds its viewer anew.
        viewer, messages = viewer_for(table, self._player, self._wanted), []
        if only != "game":
            if (records := channel.records(game, viewer, after)) is None:
                records = await self._views.history.records(game, viewer, after, _PAGE)
            messages = [MESSAGE % (b"record", *it) for it in enumerate(records, after + 1)]
            after += len(records)
        behind = only != "game" and after < table.version
        # The game comes after its records, so that resuming from its id skips none of them.
        if only != "record" and not behind and self._shown_version != table.version:
            seen = await self._views.show(table, viewer, self._player)
            message_id = table.version + (table.ended and only is None)
            messages.append(MESSAGE % (b"game", message_id, seen.json))
            self._shown_version = table.version
        self._after = after
        return b"".join(messages), "behind" if behind else "ended" if table.ended else "current"


@operation(
    "GET",
    "/games/{game_id:str}/stream",
    tag="History",
    headers=("Last-Event-ID",),
    refusals=("not_found", "hidden", "game_damaged"),
    other_media={MEDIA_TYPE: "`record` messages hold a Record, and `game` ones a Game."},
)
async def stream_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: StreamQuery,
    views: NamedDependency[GameViews],
    settings: NamedDependency[Settings],
) -> ASGIResponse:
    """Follow a game as server-sent events.

    Records arrive as `record` messages. Whenever the stream has caught up, a `game` message
    follows. Each `id` is a version, except that the `game` after the last `record` has one more.
    A comment is sent as a heartbeat. The stream resumes from `Last-Event-ID` or else `after`. It
    closes after the end of the game; resuming past that gets a 204.
    """
    if (resumed := last_event_id(request)) is not None:
        query.after = resumed
    game = await views.current(request, game_id)
    viewer_of(request, game.table, query.viewer)
    last_id = game.table.version + (resumed is not None and query.only is None)
    if game.table.ended and query.after >= last_id:
        return ASGIResponse(status_code=204, headers=NO_STORE)
    return _Stream(request, query, game, views, settings.heartbeat_seconds)


ROUTES = [stream_game]
