"""Questions put to the ratings."""

from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import GameId, IsProgram
from tailcut_projections.ratings import PROVISIONAL_GAMES, Skill
from tailcut_projections.stats.measures import High, Low
from tailcut_projections.stats.results import WINS
from tailcut_service.readmodels.generations import Generation, read
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.store.sql import Row, Sql, marks
from tailcut_service.store.store import Store

RECENT_GAMES = 100
_ROWS_AT_ONCE = 200
_COUNTS = "games, wins, rated_games, mu, sigma"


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
    rated: Annotated[bool, Meta(description="Whether the game counted for this player's rating.")]


class Tally(Rated, frozen=True):
    provisional: Annotated[
        bool, Meta(description=f"True until a person has {PROVISIONAL_GAMES} rated games.")
    ]
    games: Annotated[int, Meta(description="Games finished. Each of a bot's seats counts.")]
    rated_games: Annotated[int, Meta(description="How many of them counted for the rating.")]
    wins: Annotated[int, Meta(description="How many of them were won.")]
    win_rate: Annotated[float, Meta(description="`wins` as a share, 0 to 1.")]
    win_rate_low: Low
    win_rate_high: High


class Standing(Tally, frozen=True):
    """A line of the leaderboard."""

    rank: Annotated[int, Meta(description="From 1. Equal ratings share a rank.")]
    player: PlayerId
    name: Annotated[str, Meta(description="The player's name now.", examples=["Ada"])]
    bot: IsProgram


STANDING_COLUMNS = tuple(dict.fromkeys(("rank", "player", "name", *Standing.__struct_fields__)))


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


class Board(NamedTuple):
    """Which players a leaderboard ranks."""

    ruleset: str
    provisional: bool
    bot: bool | None


def leaderboard(
    store: Store, board: Board, after: LeaderboardCursor | None, limit: int
) -> list[tuple[LeaderboardCursor, Standing]]:
    """Return lines of a leaderboard, best first. A player needs a name and a rated game."""
    return read(
        store.database,
        RATINGS,
        lambda sql, it: _leaderboard(sql, it, board, after, limit),
    )


def standing_rows(
    store: Store, board: Board, after: LeaderboardCursor | None, limit: int
) -> list[tuple[LeaderboardCursor, list[object]]]:
    found = leaderboard(store, board, after, limit)
    return [(key, [getattr(line, name) for name in STANDING_COLUMNS]) for key, line in found]


def _leaderboard(
    sql: Sql,
    generation: Generation,
    board: Board,
    after: LeaderboardCursor | None,
    limit: int,
) -> list[tuple[LeaderboardCursor, Standing]]:
    found: list[tuple[LeaderboardCursor, Standing]] = []
    below = (after.rating, after.player) if after else ()
    while len(found) < limit and (
        rows := _best(sql, generation, board, below, max(limit, _ROWS_AT_ONCE))
    ):
        # Not a join: on PostgreSQL the two tables' collations differ, so it could use no index.
        players = [row[1] for row in rows]
        named = (
            f"SELECT id, name, bot FROM players WHERE id IN ({marks(players)}) AND NOT EXISTS "
            "(SELECT 1 FROM sanctions WHERE subject = id AND type = 'unranked')"
        )
        profiles = {player: (name, bool(bot)) for player, name, bot in sql.run(named, players)}
        for rating, player, *counts in rows:
            name, bot = profiles.get(player, (None, False))
            if name and board.bot in (None, bot):
                line = after.line + 1 if after else 1
                rank = after.rank if after and after.rating == rating else line
                after = LeaderboardCursor(rating, player, rank, line)
                who = {"player": player, "name": name, "bot": bot}
                found.append((after, Standing(rank=rank, **who, **_tally(player, *counts))))
        below = rows[-1][:2]
    return found[:limit]


def _best(sql: Sql, generation: Generation, board: Board, below: Row, limit: int) -> list[Row]:
    return sql.run(
        f"SELECT rating, player, {_COUNTS} FROM {generation.table('standings')} "
        "WHERE ruleset = ? AND rated_games >= ? "
        f"{'AND (rating, player) < (?, ?)' if below else ''} "
        "ORDER BY rating DESC, player DESC LIMIT ?",
        [board.ruleset, 1 if board.provisional else PROVISIONAL_GAMES, *below, limit],
    )


def records(store: Store, player: str) -> list[RulesetRecord]:
    """Return the player's record in each ruleset in which they have finished a game."""
    rulesets = [ruleset.name for ruleset in store.registry]

    def find(sql: Sql, generation: Generation) -> list[RulesetRecord]:
        found = []
        for ruleset, games, *counts in sql.run(
            f"SELECT ruleset, {_COUNTS} FROM {generation.table('standings')} "
            f"WHERE ruleset IN ({marks(rulesets)}) AND player = ? ORDER BY ruleset",
            [*rulesets, player],
        ):
            recent = _history(sql, generation, ruleset, player, games - RECENT_GAMES, RECENT_GAMES)
            tally = _tally(player, games, *counts)
            found.append(RulesetRecord(ruleset=ruleset, history=recent, **tally))
        return found

    return read(store.database, RATINGS, find)


def history(store: Store, ruleset: str, player: str, after: int, limit: int) -> list[RatingChange]:
    """Return the player's rating after each game, oldest first, past the first `after` games."""
    return read(
        store.database, RATINGS, lambda sql, it: _history(sql, it, ruleset, player, after, limit)
    )


def _history(
    sql: Sql, generation: Generation, ruleset: str, player: str, after: int, limit: int
) -> list[RatingChange]:
    rows = sql.run(
        f"SELECT mu, sigma, game, ended_at, games, won, rated FROM {generation.table('history')} "
        "WHERE ruleset = ? AND player = ? AND games > ? ORDER BY games LIMIT ?",
        [ruleset, player, after, limit],
    )
    return [
        RatingChange(
            Skill(mu, sigma).rating, mu, sigma, game, ended_at, games, bool(won), bool(rated)
        )
        for mu, sigma, game, ended_at, games, won, rated in rows
    ]


def _tally(
    player: str, games: int, wins: int, rated_games: int, mu: float, sigma: float
) -> dict[str, Any]:
    return dict(zip(WINS.fields, WINS.values(wins, games), strict=True)) | {
        "games": games,
        "rating": Skill(mu, sigma).rating,
        "mu": mu,
        "sigma": sigma,
        "rated_games": rated_games,
        "provisional": rated_games < PROVISIONAL_GAMES and not is_bot(player),
    }
