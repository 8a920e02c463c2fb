"""Questions put to the ratings."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import GameId
from tailcut_projections.ratings import PROVISIONAL_GAMES, Skill
from tailcut_projections.stats.measures import High, Low
from tailcut_projections.stats.results import RESULTS
from tailcut_service.readmodels.generations import Generation, read
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.store.sql import Row, Sql, marks
from tailcut_service.store.store import Store

RECENT_GAMES = 100


class Rated(Struct, frozen=True):
    rating: Annotated[float, Meta(description="`mu` less three `sigma`. A newcomer's is 0.")]
    mu: Annotated[float, Meta(description="The estimate of skill. A newcomer's is 25.")]
    sigma: Annotated[float, Meta(description="How uncertain that estimate is.")]


class RatingChange(Rated, frozen=True):
    """A player's rating after one game."""

    game: GameId
    ended_at: Annotated[Instant, Meta(description="When the game ended.")]
    games: Annotated[int, Meta(description="How many the player had finished, this one included.")]
    won: Annotated[bool, Meta(description="Whether the player was among the winners.")]


class Tally(Rated, frozen=True):
    provisional: Annotated[
        bool, Meta(description=f"True until a person has finished {PROVISIONAL_GAMES} games.")
    ]
    games: Annotated[int, Meta(description="Games finished. Each of a bot's seats counts.")]
    wins: Annotated[int, Meta(description="How many of them were won.")]
    win_rate: Annotated[float, Meta(description="`wins` as a share, 0 to 1.")]
    win_rate_low: Low
    win_rate_high: High


class Standing(Tally, frozen=True):
    """A line of the leaderboard."""

    rank: Annotated[int, Meta(description="From 1. Equal ratings share a rank.")]
    player: PlayerId
    name: Annotated[str, Meta(description="The player's name now.", examples=["Ada"])]


class RulesetRecord(Tally, frozen=True):
    """How a player has done in one ruleset."""

    ruleset: Annotated[str, Meta(description="What was played.")]
    history: Annotated[
        list[RatingChange],
        Meta(description=f"The last {RECENT_GAMES} games, oldest first. Empty for a built-in bot."),
    ]


class LeaderboardCursor(Struct, array_like=True):
    """Where a page of the leaderboard ended."""

    rating: float
    player: Annotated[str, Meta(pattern="^[ -~]*$")]
    rank: Annotated[int, Meta(ge=0, le=2**53)]
    line: Annotated[int, Meta(ge=0, le=2**53)]


def leaderboard(
    store: Store, ruleset: str, provisional: bool, after: LeaderboardCursor | None, limit: int
) -> list[tuple[LeaderboardCursor, Standing]]:
    """The best first. A bot or an erased player has no name, and so no line."""
    return read(
        store.database,
        RATINGS,
        lambda sql, it: _leaderboard(sql, it, ruleset, provisional, after, limit),
    )


def _leaderboard(
    sql: Sql,
    generation: Generation,
    ruleset: str,
    provisional: bool,
    after: LeaderboardCursor | None,
    limit: int,
) -> list[tuple[LeaderboardCursor, Standing]]:
    found: list[tuple[LeaderboardCursor, Standing]] = []
    below = (after.rating, after.player) if after else ()
    while len(found) < limit and (
        rows := _best(sql, generation, ruleset, provisional, below, limit)
    ):
        # Not a join: on PostgreSQL the two tables' collations differ, so it could use no index.
        players = [row[1] for row in rows]
        names: dict[str, str | None] = dict(
            sql.run(f"SELECT id, name FROM players WHERE id IN ({marks(players)})", players)
        )
        for rating, player, games, wins, mu, sigma in rows:
            if name := names.get(player):
                line = after.line + 1 if after else 1
                rank = after.rank if after and after.rating == rating else line
                after = LeaderboardCursor(rating, player, rank, line)
                tally = _tally(player, Skill(mu, sigma), RESULTS.measured(games, [wins]))
                found.append((after, Standing(rank=rank, player=player, name=name, **tally)))
        below = rows[-1][:2]
    return found[:limit]


def _best(
    sql: Sql, generation: Generation, ruleset: str, provisional: bool, below: Row, limit: int
) -> list[Row]:
    return sql.run(
        f"SELECT rating, player, games, wins, mu, sigma FROM {generation.table('standings')} "
        f"WHERE ruleset = ? AND games >= ? {'AND (rating, player) < (?, ?)' if below else ''} "
        "ORDER BY rating DESC, player DESC LIMIT ?",
        [ruleset, 0 if provisional else PROVISIONAL_GAMES, *below, limit],
    )


def records(store: Store, player: str) -> list[RulesetRecord]:
    """One for each ruleset in which the player has finished a game."""
    rulesets = [ruleset.name for ruleset in store.registry]

    def find(sql: Sql, generation: Generation) -> list[RulesetRecord]:
        found = []
        for ruleset, games, wins, mu, sigma in sql.run(
            f"SELECT ruleset, games, wins, mu, sigma FROM {generation.table('standings')} "
            f"WHERE ruleset IN ({marks(rulesets)}) AND player = ? ORDER BY ruleset",
            [*rulesets, player],
        ):
            recent = _history(sql, generation, ruleset, player, games - RECENT_GAMES, RECENT_GAMES)
            tally = _tally(player, Skill(mu, sigma), RESULTS.measured(games, [wins]))
            found.append(RulesetRecord(ruleset=ruleset, history=recent, **tally))
        return found

    return read(store.database, RATINGS, find)


def history(store: Store, ruleset: str, player: str, after: int, limit: int) -> list[RatingChange]:
    """Oldest first, leaving out the player's first `after` games."""
    return read(
        store.database, RATINGS, lambda sql, it: _history(sql, it, ruleset, player, after, limit)
    )


def _history(
    sql: Sql, generation: Generation, ruleset: str, player: str, after: int, limit: int
) -> list[RatingChange]:
    rows = sql.run(
        f"SELECT mu, sigma, game, ended_at, games, won FROM {generation.table('history')} "
        "WHERE ruleset = ? AND player = ? AND games > ? ORDER BY games LIMIT ?",
        [ruleset, player, after, limit],
    )
    return [
        RatingChange(Skill(mu, sigma).rating, mu, sigma, game, ended_at, games, bool(won))
        for mu, sigma, game, ended_at, games, won in rows
    ]


def _tally(player: str, skill: Skill, figure: dict[str, Any]) -> dict[str, Any]:
    provisional = figure["games"] < PROVISIONAL_GAMES and not is_bot(player)
    rated = {"rating": skill.rating, "mu": skill.mu, "sigma": skill.sigma}
    return figure | rated | {"provisional": provisional}
