"""Whole games: their scores, their exports and their audits."""

from contextlib import suppress
from functools import partial
from typing import Annotated, cast

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.table.events import AnyId
from tailcut_domain.table.state import Table
from tailcut_projections.audit import Audit
from tailcut_projections.export import FORMATS, Export
from tailcut_projections.scores import Scores
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Cursor, Page, read_cursor, write_cursor
from tailcut_service.api.http.queries import Moment, Query, RulesetName, read_moment
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.exports.audits import report_on
from tailcut_service.exports.feed import MOST_PAGE_GAMES, Feed, export_or_evidence, feed_page
from tailcut_service.followers.runner import Followers
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.games.search import public_endings
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.log import no_such_game
from tailcut_service.transparency.public_log import PublicLog

_ENDED_ONLY = ("not_found", "game_not_over")
_RECORDS_PER_AUDITED = 5
"""How many records cost as much to read as one does to audit."""
_FORMAT = "tailcut/[1-9][0-9]{0,3}"


class ExportQuery(Query, kw_only=True):
    proof: Annotated[bool, Meta(description="True adds a proof that it is in the public log.")] = (
        False
    )


class FeedQuery(Query, kw_only=True):
    after: (
        Annotated[AnyId, Meta(description="The id of the last game that you have from this feed.")]
        | None
    ) = None
    limit: Annotated[
        int, Meta(ge=1, le=MOST_PAGE_GAMES, description="The most games to return.")
    ] = MOST_PAGE_GAMES
    cursor: Cursor | None = None
    formats: Annotated[
        str,
        Meta(
            pattern=f"^{_FORMAT}(,{_FORMAT}){{0,19}}$",
            description="Those that you can read, with commas between. Other games are left out.",
            examples=[",".join(FORMATS)],
        ),
    ] = FORMATS[0]
    ruleset: RulesetName | None = None
    since: Annotated[Moment, Meta(description="Games that ended at or after this.")] | None = None

    def __post_init__(self) -> None:
        self.after = read_cursor(self.cursor, AnyId) or self.after


@operation(
    "GET", "/games/{game_id:str}/scores", tag="History", refusals=("not_found", "game_damaged")
)
async def get_scores(
    request: RequestContext, game_id: FromPath[str], views: NamedDependency[GameViews]
) -> Scores:
    """Read a game's score history.

    Snoozer's has an entry for each round, and that of Dragon's Tail one for each turn. It holds
    only what a spectator sees.
    """
    return cast(Scores, await views.history.scores(await views.current(request, game_id)))


@operation(
    "GET",
    "/games/{game_id:str}/export",
    tag="History",
    refusals=(*_ENDED_ONLY, "game_damaged", "client_too_old"),
)
async def export_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: ExportQuery,
    views: NamedDependency[GameViews],
    readers: NamedDependency[Readers],
    public_log: NamedDependency[PublicLog],
) -> Export:
    """Export an ended game, with nothing hidden.

    `tailcut verify` checks it with no server. A damaged game's records come as they are stored.
    """
    if _is_from_an_older_bot(request):
        with suppress(UnreadableGame):  # The export shows what can be shown of such a game.
            _require_no_fork((await views.current(request, game_id)).table, request.player_id)
    queue = readers.sized(_length(request))
    proof = await public_log.proof(game_id, _length(request)) if query.proof else None
    return cast(Export, await queue.run(export_or_evidence, game_id, proof))


@operation("GET", "/games/{game_id:str}/audit", tag="History", refusals=_ENDED_ONLY)
async def audit_game(
    request: RequestContext, game_id: FromPath[str], readers: NamedDependency[Readers]
) -> Audit:
    """Audit an ended game.

    The server checks its own records here. To trust it with nothing, verify the export yourself.
    """
    return await readers.sized(_length(request) * _RECORDS_PER_AUDITED).run(report_on, game_id)


@operation("GET", "/exports", tag="History", refusals=("not_found",))
async def list_exports(
    query: FeedQuery,
    rulesets: NamedDependency[Registry],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
) -> Page[Export]:
    """Page through every ended public game as an export, earliest ending first.

    A page holds about 4 MB at most. A mirror resumes with `after`, and misses and repeats nothing.
    """
    feed = Feed(query.formats.split(","))
    if query.ruleset is not None or query.since is not None:
        ruleset = None if query.ruleset is None else rulesets.find(query.ruleset).name
        feed = Feed(
            feed.formats, partial(public_endings, ruleset, read_moment("since", query.since))
        )
        await followers.catch_up(GAME_INDEX.name)
    exports, last = await readers.bulk.run(feed_page, feed, query.after, query.limit)
    return Page(cast(list[Export], exports), write_cursor(last) if last else None)


def _is_from_an_older_bot(request: RequestContext) -> bool:
    """Tell whether the headers are those of a `tailcut bot` that predates `tailcut/3`.

    Such a bot plays a fork well, and then checks its export. It would quit all its games over a
    format that it cannot read, whereas it reports a refusal and plays on.
    """
    has_no_name = (request.header("user-agent") or "").startswith("python-httpx/")
    return has_no_name and request.header("accept-encoding") == "gzip" and bool(request.player_id)


def _require_no_fork(table: Table, bot: str | None) -> None:
    if table.setup.fork and table.seat_of(bot) is not None:
        detail = (
            "This release of tailcut bot cannot check a fork, so upgrade it. "
            "Any other client gets the export by sending a User-Agent of its own."
        )
        raise Refusal("client_too_old", detail)


def _length(request: RequestContext) -> int:
    """Return the number of records in the path's game, without loading it into the cache."""
    if not request.auth.game_version:
        raise no_such_game()
    return request.auth.game_version


ROUTES = [get_scores, export_game, audit_game, list_exports]
