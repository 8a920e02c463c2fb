"""A game's records, alone or with the game as each one left it."""

from collections.abc import Sequence
from typing import Annotated, cast

from msgspec import Meta, Raw, Struct, json

from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table
from tailcut_projections.game import Game, game_for, record_for
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Page, Paged, read_cursor, write_cursor
from tailcut_service.api.queries import LARGEST_NUMBER, Wait
from tailcut_service.api.v1.viewing import ViewerName, viewer_of
from tailcut_service.api.waiting import hold
from tailcut_service.live.cache import Folded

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


class Frame(Struct):
    """One step of a replay."""

    record: Record
    game: Annotated[Game, Meta(description="As it stood after the record.")]


def _next(table: Table, records: Sequence[Record]) -> str | None:
    last = records[-1].version if records else table.version
    return write_cursor(last) if last < table.version else None


@operation("GET", "/v1/games/{id}/events", tag="History", refusals=("not_found", "hidden"))
async def list_events(call: Call, query: EventsQuery) -> Page[Record]:
    """List a game's records, with `??` for the cards that the viewer may not see.

    `wait` holds an empty reply until there is a record or the game has ended.
    """
    service = call.service

    async def look() -> Folded:
        return await service.cache.get(call.path_id)

    def enough(game: Folded) -> bool:
        viewer_of(call, game.table, query.viewer)  # A refusal does not wait.
        return game.table.ended or game.table.version > query.after

    game = await hold(call, call.path_id, query.wait, look, enough)
    viewer = viewer_of(call, game.table, query.viewer)
    records = await service.history.records(game, query.after, query.limit)
    return Page([record_for(game.table, it, viewer) for it in records], _next(game.table, records))


@operation("GET", "/v1/games/{id}/replay", tag="History", refusals=("not_found", "hidden"))
async def replay_game(call: Call, query: HistoryQuery) -> Page[Frame]:
    """List a game's records, each with the game as it then stood."""
    service = call.service
    game = await service.cache.get(call.path_id)
    viewer = viewer_of(call, game.table, query.viewer)
    steps = await service.history.frames(game, query.after, query.limit)
    names = await service.roster.names({chair.player for _, it in steps for chair in it.chairs})

    def render() -> list[Raw]:  # A full page takes too long for the event loop.
        frames = (
            Frame(record_for(it, record, viewer), game_for(it, viewer, names))
            for record, it in steps
        )
        return [Raw(json.encode(frame)) for frame in frames]

    rendered = cast(list[Frame], await service.slow.run(render))
    return Page(rendered, _next(game.table, [record for record, _ in steps]))


ROUTES = [list_events, replay_game]
