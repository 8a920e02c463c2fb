"""Reading a game, and waiting for one's turn."""

from typing import Annotated

from msgspec import Meta

from tailcut_domain.table.clock import awaited_players
from tailcut_domain.table.state import Table
from tailcut_projections.game import Game
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Key, Page, Paged, page_of, read_cursor
from tailcut_service.api.queries import LARGEST_NUMBER, Query, Wait
from tailcut_service.api.v1.viewing import ViewerName, shown, viewer_of
from tailcut_service.api.waiting import hold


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


class TurnsQuery(Paged, kw_only=True):
    wait: Wait = 0


@operation("GET", "/v1/games/{id}", tag="Games", refusals=("not_found", "hidden"))
async def get_game(call: Call, query: GameQuery) -> Game:
    """Read a game, as it stands or as it stood.

    `wait` holds the reply until the caller is in `turn` or the game ends; for a spectator, until
    the next event. A turn that a bot takes for the caller does not count.
    """
    service = call.service
    game = await service.cache.get(call.path_id)
    first = game.table
    viewer = viewer_of(call, first, query.viewer)
    if query.version is not None:
        return await shown(call, await service.history.at(game, query.version), viewer)

    async def look() -> Table:
        return (await service.cache.get(first.id)).table

    def enough(table: Table) -> bool:
        seat = viewer_of(call, table, query.viewer)
        if isinstance(seat, int):
            return table.ended or seat in awaited_players(table)
        return table.ended or table.version > first.version

    table = await hold(call, first.id, query.wait, look, enough)
    return await shown(call, table, viewer_of(call, table, query.viewer))


@operation("GET", "/v1/me/turns", tag="Players", needs_token=True)
async def list_my_turns(call: Call, query: TurnsQuery) -> Page[Game]:
    """List the games in which it is my turn, the most urgent first.

    `wait` holds an empty reply until there is one.
    """
    service, me = call.service, call.player.id
    after = read_cursor(query.cursor, tuple[Key, Key]) or ("", "")
    await service.agenda_complete()

    async def look() -> list[tuple[str, str]]:
        return [turn for turn in service.agenda.turns_of(me) if turn > after]

    page = page_of(await hold(call, me, query.wait, look, bool), query.limit, lambda turn: turn)
    tables = [(await service.cache.get(game_id)).table for _, game_id in page.items]
    # Play may have gone on while those were being loaded.
    games = [await shown(call, it) for it in tables if it.seat_of(me) in awaited_players(it)]
    return Page(games, page.next)


ROUTES = [get_game, list_my_turns]
