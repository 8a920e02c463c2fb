"""Players' records and ratings."""

from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta, Struct

from tailcut_domain.registry import Registry
from tailcut_domain.table.events import PlayerId
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Page, Paged, page_of, read_cursor
from tailcut_service.api.http.queries import RulesetName
from tailcut_service.api.http.spreadsheets import AS_CSV, Sheet, Tabular, csv_reply
from tailcut_service.followers.runner import Followers
from tailcut_service.players.accounts import Accounts
from tailcut_service.readmodels.ratings import rankings
from tailcut_service.readmodels.ratings.rankings import (
    LeaderboardCursor,
    RatingChange,
    RulesetRecord,
    Standing,
)
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.runtime.fair_queue import Readers


class PlayerStats(Struct):
    """A player's record."""

    player: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]
    rulesets: Annotated[
        list[RulesetRecord], Meta(description="Those in which the player has finished a game.")
    ]


RatedRuleset = Annotated[RulesetName, Meta(description="Each ruleset has its own ratings.")]


class OneRuleset(Paged, kw_only=True):
    ruleset: RatedRuleset


class LeaderboardQuery(Tabular, kw_only=True):
    ruleset: RatedRuleset
    provisional: Annotated[
        bool, Meta(description="False leaves out those whose rating is provisional.")
    ] = True
    bot: Annotated[bool, Meta(description="Only programs, or only people.")] | None = None


@operation("GET", "/leaderboard", tag="Statistics", other_media=AS_CSV)
async def get_leaderboard(
    request: RequestContext,
    query: LeaderboardQuery,
    rulesets: NamedDependency[Registry],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
) -> Page[Standing] | ASGIResponse:
    """Rank the players of a ruleset by rating.

    Built-in bots, erased players and those with no rated game are left out.
    """
    board = rankings.Board(rulesets.find(query.ruleset).name, query.provisional, query.bot)
    await followers.catch_up(RATINGS.name)
    if query.format == "csv":
        sheet = Sheet("leaderboard", rankings.STANDING_COLUMNS, rankings.standing_rows, board)
        return await csv_reply(request, query, readers.bulk, sheet)
    after = read_cursor(query.cursor, LeaderboardCursor)
    found = await readers.sized(query.limit).run(
        rankings.leaderboard, board, after, query.limit + 1
    )
    page = page_of(found, query.limit, lambda entry: entry[0])
    return Page([standing for _, standing in page.items], page.next)


@operation("GET", "/players/{player_id:str}/stats", tag="Statistics", refusals=("not_found",))
async def get_player_stats(
    request: RequestContext,
    player_id: FromPath[str],
    accounts: NamedDependency[Accounts],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
) -> PlayerStats:
    """Read a player's record, rating and recent rating history in each ruleset.

    For a head-to-head record, ask /v1/stats/results with `player` and `opponent`.
    """
    player = await accounts.find(request.meaning(player_id))
    await followers.catch_up(RATINGS.name)
    found = await readers.small.run(rankings.records, player.id)
    return PlayerStats(player.id, player.name, found)


@operation("GET", "/players/{player_id:str}/ratings", tag="Statistics", refusals=("not_found",))
async def list_ratings(
    request: RequestContext,
    player_id: FromPath[str],
    query: OneRuleset,
    rulesets: NamedDependency[Registry],
    accounts: NamedDependency[Accounts],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
) -> Page[RatingChange]:
    """List a player's rating after each game of a ruleset, oldest first."""
    ruleset = rulesets.find(query.ruleset).name
    after = read_cursor(query.cursor, CursorNumber) or 0
    player = await accounts.find(request.meaning(player_id))
    await followers.catch_up(RATINGS.name)
    found = await readers.small.run(rankings.history, ruleset, player.id, after, query.limit + 1)
    return page_of(found, query.limit, lambda change: change.games)


ROUTES = [get_leaderboard, get_player_stats, list_ratings]
