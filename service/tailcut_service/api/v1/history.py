"""A game's records: alone, with the game as each one left it, or in words."""

from collections.abc import Sequence
from typing import Annotated, Any

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Raw

from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table
from tailcut_projections.game import Frame
from tailcut_projections.story.lines import StoryLine
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Page, Paged, read_cursor, write_cursor
from tailcut_service.api.http.queries import LARGEST_NUMBER, Wait
from tailcut_service.api.v1.game_views import GameViews, ViewerName, viewer_of
from tailcut_service.games.cache import CachedGame

After = Annotated[
    int, Meta(ge=0, le=LARGEST_NUMBER, description="Give only records past this version.")
]


class HistoryQuery(Paged, kw_only=True):
    after: After = 0
    viewer: ViewerName | None = None

    def __post_init__(self) -> None:
        self.after = read_cursor(self.cursor, After) or self.after


class EventsQuery(HistoryQuery, kw_only=True):
    wait: Wait = 0


class ReplayQuery(HistoryQuery, kw_only=True):
    story: Annotated[bool, Meta(description="True adds each record's lines of the story.")] = False


_REFUSALS = ("not_found", "hidden", "game_damaged")


def _page(table: Table, query: HistoryQuery, items: Sequence[bytes]) -> Page[Any]:
    last = query.after + query.limit
    return Page(list(map(Raw, items)), write_cursor(last) if last < table.version else None)


@operation("GET", "/games/{game_id:str}/events", tag="History", refusals=_REFUSALS)
async def list_events(
    request: RequestContext,
    game_id: FromPath[str],
    query: EventsQuery,
    views: NamedDependency[GameViews],
) -> Page[Record]:
    """List a game's records, with `??` for the cards that the viewer may not see.

    `wait` holds an empty reply until there is a record or the game has ended.
    """

    def enough(game: CachedGame) -> bool:
        viewer_of(request, game.table, query.viewer)  # A refusal does not wait.
        return game.table.ended or game.table.version > query.after

    game = await views.current(request, game_id)
    game = await views.wait_for(request, game, query.wait, enough)
    viewer = viewer_of(request, game.table, query.viewer)
    records = await views.history.records(game, viewer, query.after, query.limit)
    return _page(game.table, query, records)


@operation("GET", "/games/{game_id:str}/replay", tag="History", refusals=_REFUSALS)
async def replay_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: ReplayQuery,
    views: NamedDependency[GameViews],
) -> Page[Frame]:
    """List a game's records, each with the game as it then stood."""
    game = await views.current(request, game_id)
    viewer = viewer_of(request, game.table, query.viewer)
    frames = await views.history.frames(game, viewer, query.after, query.limit, told=query.story)
    return _page(game.table, query, frames)


@operation("GET", "/games/{game_id:str}/story", tag="History", refusals=_REFUSALS)
async def tell_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: HistoryQuery,
    views: NamedDependency[GameViews],
) -> Page[StoryLine]:
    """Read a game in English, as the viewer saw it.

    `limit` counts records, each of which has any number of lines.
    """
    game = await views.current(request, game_id)
    viewer = viewer_of(request, game.table, query.viewer)
    lines = await views.history.story(game, viewer, query.after, query.limit)
    return _page(game.table, query, lines)


ROUTES = [list_events, replay_game, tell_game]
