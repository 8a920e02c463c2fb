"""Creating games and finding them."""

from typing import Annotated, cast

from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta

from tailcut_domain.registry import Registry
from tailcut_domain.table.events import AnyId
from tailcut_domain.table.notes import Tag, tidy_tag
from tailcut_domain.table.state import Status
from tailcut_projections.summary import SUMMARY_COLUMNS, GameSummary
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Key, Page, page_of, read_cursor
from tailcut_service.api.http.queries import Moment, RulesetName, read_moment
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.http.spreadsheets import AS_CSV, Sheet, Tabular, csv_reply
from tailcut_service.api.v1.game_creator import GameCreator, NewFork, NewGame
from tailcut_service.api.v1.players import identify_players
from tailcut_service.followers.runner import Followers
from tailcut_service.players.accounts import Accounts
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.games.search import Search, find_games, game_rows
from tailcut_service.runtime.fair_queue import Readers


class GameFilter(Tabular, kw_only=True):
    ruleset: RulesetName | None = None
    status: Status | None = None
    player: (
        Annotated[AnyId, Meta(description="Seated, or invited to an unfinished game.")] | None
    ) = None
    winner: Annotated[AnyId, Meta(description="A player among the winners.")] | None = None
    creator: Annotated[AnyId, Meta(description="Who created it.")] | None = None
    tag: Tag | None = None
    joinable: Annotated[
        bool, Meta(description="True leaves only the waiting tables at which I can sit down.")
    ] = False
    mine: Annotated[
        bool,
        Meta(
            description="True leaves only the unfinished games that I host, sit at or am invited "
            "to, and have not left."
        ),
    ] = False
    seats: Annotated[int, Meta(ge=1, le=100, description="How many seats.")] | None = None
    since: Annotated[Moment, Meta(description="Created at or after this.")] | None = None
    until: Annotated[Moment, Meta(description="Created before this.")] | None = None
    ended_since: Annotated[Moment, Meta(description="Ended at or after this.")] | None = None
    ended_until: Annotated[Moment, Meta(description="Ended before this.")] | None = None


@operation(
    "POST",
    "/games",
    tag="Games",
    status=201,
    needs_token=True,
    headers=("Idempotency-Key", "Prefer"),
    refusals=("idempotency_key_reused", "not_invitable"),
)
async def create_game(
    request: RequestContext, body: NewGame, creator: NamedDependency[GameCreator]
) -> EncodedGame:
    """Create a game.

    It starts as soon as every seat is filled, which may be at once. The creator need not sit.
    """
    return await creator.create(request, body)


@operation(
    "POST",
    "/games/{game_id:str}/fork",
    tag="Games",
    status=201,
    needs_token=True,
    headers=("Idempotency-Key", "Prefer"),
    refusals=(
        *("not_found", "game_not_over", "game_not_started", "game_damaged"),
        *("idempotency_key_reused", "not_invitable"),
    ),
)
async def fork_game(
    request: RequestContext,
    game_id: FromPath[str],
    body: NewFork,
    creator: NamedDependency[GameCreator],
) -> EncodedGame:
    """Play on from any moment of an ended game.

    The fork is an unlisted practice game with the same cards and the same later shuffles. It
    stands before the first move past `version`, and starts as soon as every seat is filled.
    """
    return await creator.fork(request, game_id, body)


@operation("GET", "/games", tag="Games", other_media=AS_CSV)
async def list_games(
    request: RequestContext,
    query: GameFilter,
    rulesets: NamedDependency[Registry],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
    accounts: NamedDependency[Accounts],
) -> Page[GameSummary] | ASGIResponse:
    """Search games, newest first.

    An unlisted game appears only to its creator and its players.
    """
    await identify_players(request, query, accounts)
    search = Search(
        caller=request.player_id,
        ruleset=None if query.ruleset is None else rulesets.find(query.ruleset).name,
        status=query.status,
        player=query.player,
        winner=query.winner,
        creator=query.creator,
        tag=query.tag and (tidy_tag(query.tag) or query.tag),
        joinable=query.joinable,
        mine=query.mine,
        seats=query.seats,
        since=read_moment("since", query.since),
        until=read_moment("until", query.until),
        ended_since=read_moment("ended_since", query.ended_since),
        ended_until=read_moment("ended_until", query.ended_until),
    )
    await followers.catch_up(GAME_INDEX.name)
    if query.format == "csv":
        sheet = Sheet("games", SUMMARY_COLUMNS, game_rows, search)
        return await csv_reply(request, query, readers.bulk, sheet)
    before = read_cursor(query.cursor, tuple[Key, CursorNumber])
    found = await readers.small.run(find_games, search, before, query.limit + 1)
    page = page_of(found, query.limit, lambda entry: entry[0])
    return Page([cast(GameSummary, game) for _, game in page.items], page.next)


ROUTES = [create_game, fork_game, list_games]
