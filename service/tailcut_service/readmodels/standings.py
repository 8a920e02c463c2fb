"""Each person's rating in each ruleset, and how it got there."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tailcut_projections.ratings import NEWCOMER, Skill, rate
from tailcut_projections.stats.finished import FinishedGame
from tailcut_service.readmodels.dialects import Layout
from tailcut_service.readmodels.editions import Edition
from tailcut_service.store.database import Database, Row, Sql, marks

_WHO: dict[str, type] = {"ruleset": str, "player": str}
_SKILL: dict[str, type] = {"mu": float, "sigma": float}

TABLES = {
    "standings": Layout(
        _WHO | {"games": int, "wins": int} | _SKILL | {"rating": float},
        key=("ruleset", "player"),
        indexes=("ruleset, rating, player",),
    ),
    "ratings": Layout(
        _WHO | {"games": int, "game": str, "ended_at": str, "won": int} | _SKILL,
        key=("ruleset", "player", "games"),
    ),
}
_REPLACE = "ON CONFLICT (ruleset, player) DO UPDATE SET " + ", ".join(
    f"{column} = excluded.{column}" for column in TABLES["standings"].columns if column not in _WHO
)


class _Standing(NamedTuple):
    games: int = 0
    wins: int = 0
    skill: Skill = NEWCOMER


def adding(
    database: Database, edition: Edition, games: Sequence[FinishedGame]
) -> Callable[[Sql], None]:
    """What stores the ratings after these games, which are the next in the log."""
    known = _stored(database, edition, games)
    history: list[Row] = []
    for game in games:
        table, ruleset = game.table, game.table.ruleset.name
        before = {player: known.get((ruleset, player), _Standing()) for player in game.players}
        for player, skill in rate(
            game, {player: it.skill for player, it in before.items()}
        ).items():
            won = int(game.players.index(player) in game.outcome.winners)
            played, wins = before[player].games + 1, before[player].wins + won
            known[ruleset, player] = _Standing(played, wins, skill)
            history.append(
                (ruleset, player, played, table.id, table.at, won, skill.mu, skill.sigma)
            )
    standings = [
        (*who, played, wins, skill.mu, skill.sigma, skill.rating)
        for who, (played, wins, skill) in known.items()
    ]

    def write(sql: Sql) -> None:
        sql.insert(edition.table("standings"), standings, _REPLACE)
        sql.insert(edition.table("ratings"), history)

    return write


def _stored(
    database: Database, edition: Edition, games: Sequence[FinishedGame]
) -> dict[tuple[str, str], _Standing]:
    seated: dict[str, set[str]] = defaultdict(set)
    for game in games:
        seated[game.table.ruleset.name].update(game.players)
    return {
        (ruleset, player): _Standing(played, wins, Skill(mu, sigma))
        for ruleset, players in seated.items()
        for player, played, wins, mu, sigma in database.query(
            f"SELECT player, games, wins, mu, sigma FROM {edition.table('standings')} "
            f"WHERE ruleset = ? AND player IN ({marks([*players])})",
            [ruleset, *players],
        )
    }
