"""Players' records and ratings."""

from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Page, Paged, Position, page_of, read_cursor
from tailcut_service.api.queries import RulesetName
from tailcut_service.api.v1.players import profile
from tailcut_service.api.v1.statistics import read_statistics
from tailcut_service.readmodels import rankings
from tailcut_service.readmodels.rankings import RatingChange, RulesetRecord, Rung, Standing


class PlayerStats(Struct):
    """A player's record."""

    player: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]
    rulesets: Annotated[
        list[RulesetRecord], Meta(description="Those in which the player has finished a game.")
    ]


class OneRuleset(Paged, kw_only=True):
    ruleset: Annotated[RulesetName, Meta(description="Each ruleset has its own ratings.")]


class LeaderboardQuery(OneRuleset, kw_only=True):
    provisional: Annotated[
        bool, Meta(description="False leaves out those whose rating is provisional.")
    ] = True


@operation("GET", "/v1/leaderboard", tag="Statistics")
async def get_leaderboard(call: Call, query: LeaderboardQuery) -> Page[Standing]:
    """Rank the players of a ruleset by rating.

    Built-in bots and erased players are left out.
    """
    ruleset = call.service.store.registry.find(query.ruleset).name
    after = read_cursor(query.cursor, Rung)
    found = await read_statistics(
        call,
        lambda sql, edition: rankings.leaderboard(
            sql, edition, ruleset, query.provisional, after, query.limit + 1
        ),
    )
    page = page_of(found, query.limit, lambda entry: entry[0])
    return Page([standing for _, standing in page.items], page.next)


@operation("GET", "/v1/players/{id}/stats", tag="Statistics", refusals=("not_found",))
async def get_player_stats(call: Call) -> PlayerStats:
    """Read a player's record, rating and recent rating history in each ruleset.

    For a head-to-head record, ask /v1/stats/results with `player` and `opponent`.
    """
    player = await profile(call, call.path_id)
    found = await read_statistics(call, lambda sql, it: rankings.records(sql, it, player.id))
    return PlayerStats(player.id, player.name, found)


@operation("GET", "/v1/players/{id}/ratings", tag="Statistics", refusals=("not_found",))
async def list_ratings(call: Call, query: OneRuleset) -> Page[RatingChange]:
    """List a player's rating after each game of a ruleset, oldest first."""
    ruleset = call.service.store.registry.find(query.ruleset).name
    after = read_cursor(query.cursor, Position) or 0
    player = await profile(call, call.path_id)
    found = await read_statistics(
        call,
        lambda sql, edition: rankings.rating_history(
            sql, edition, ruleset, player.id, after, query.limit + 1
        ),
    )
    return page_of(found, query.limit, lambda change: change.games)


ROUTES = [get_leaderboard, get_player_stats, list_ratings]
