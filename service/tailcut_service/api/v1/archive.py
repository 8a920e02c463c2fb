"""Whole games: their scores, their exports and their audits."""

from typing import Annotated, cast

from msgspec import Meta, Raw

from tailcut_domain.table.events import AnyId
from tailcut_domain.table.state import Table
from tailcut_projections.audit import Audit
from tailcut_projections.export import Export
from tailcut_projections.scores import Scores, scores
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Cursor, Page, read_cursor, write_cursor
from tailcut_service.api.queries import Query
from tailcut_service.archive.auditing import stored_claim
from tailcut_service.archive.exporting import MOST_PAGE_GAMES, export_json, feed_page, not_over
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.log import Log, no_such_game
from tailcut_service.store.store import Store

_ENDED_ONLY = ("not_found", "game_not_over")


class FeedQuery(Query, kw_only=True):
    after: (
        Annotated[AnyId, Meta(description="The id of the last game that you have from this feed.")]
        | None
    ) = None
    limit: Annotated[
        int, Meta(ge=1, le=MOST_PAGE_GAMES, description="The most games to return.")
    ] = MOST_PAGE_GAMES
    cursor: Cursor | None = None

    def __post_init__(self) -> None:
        self.after = read_cursor(self.cursor, AnyId) or self.after


@operation("GET", "/v1/games/{id}/scores", tag="History", refusals=("not_found",))
async def get_scores(call: Call) -> Scores:
    """Read a game's score history.

    Snoozer's has an entry for each round, and that of Dragon's Tail one for each turn. It holds
    only what a spectator sees.
    """
    service = call.service
    table = (await service.cache.get(call.path_id)).table
    return await service.slow.run(_scores, service.store.log, table)


@operation("GET", "/v1/games/{id}/export", tag="History", refusals=_ENDED_ONLY)
async def export_game(call: Call) -> Export:
    """Export an ended game, with nothing hidden.

    `tailcut verify` checks it with no server.
    """
    if not (await call.service.cache.get(call.path_id)).table.ended:
        raise not_over()
    stored = await call.service.slow.run(export_json, call.service.store, call.path_id)
    return cast(Export, Raw(stored))


@operation("GET", "/v1/games/{id}/audit", tag="History", refusals=_ENDED_ONLY)
async def audit_game(call: Call) -> Audit:
    """Audit an ended game.

    The server checks its own records here. To trust it with nothing, verify the export yourself.
    """
    if not could_be_id(call.path_id):
        raise no_such_game()
    return await call.service.slow.run(_audit, call.service.store, call.path_id)


@operation("GET", "/v1/exports", tag="History", refusals=("not_found",))
async def list_exports(call: Call, query: FeedQuery) -> Page[Export]:
    """Page through every ended public game as an export, earliest ending first.

    A page holds about 4 MB at most. A mirror resumes with `after`, and misses and repeats nothing.
    """
    service = call.service
    exports, last = await service.slow.run(feed_page, service.store, query.after, query.limit)
    return Page(cast(list[Export], exports), write_cursor(last) if last else None)


def _scores(log: Log, table: Table) -> Scores:
    return scores(table.id, table.ruleset, log.game(table.id, upto=table.version).records)


def _audit(store: Store, game_id: str) -> Audit:
    """Not by way of the cache, which could not load a damaged game."""
    stored = stored_claim(store, game_id)
    if not stored.ended:
        raise not_over()
    return stored.audit(store)


ROUTES = [get_scores, export_game, audit_game, list_exports]
