"""Each person's rating in each ruleset, and how it got there."""

from typing import NamedTuple

from tailcut_domain.table.state import is_bot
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


class Ladder:
    """The changes that some games make to the stored standings. Add the games in log order."""

    def __init__(self, database: Database, edition: Edition) -> None:
        self._database = database
        self._edition = edition
        self._standings: dict[tuple[str, str], _Standing] = {}
        self._history: list[Row] = []

    def add(self, game: FinishedGame) -> None:
        ruleset = game.table.ruleset.name
        people = [player for player in game.players if not is_bot(player)]
        self._load(ruleset, [it for it in people if (ruleset, it) not in self._standings])
        before = {player: self._standings[ruleset, player] for player in people}
        for player, skill in rate(
            game, {player: it.skill for player, it in before.items()}
        ).items():
            won = int(game.players.index(player) in game.outcome.winners)
            games, wins = before[player].games + 1, before[player].wins + won
            self._standings[ruleset, player] = _Standing(games, wins, skill)
            self._history.append(
                (ruleset, player, games, game.table.id, game.table.at, won, skill.mu, skill.sigma)
            )

    def write(self, sql: Sql) -> None:
        standings = [
            (*who, games, wins, skill.mu, skill.sigma, skill.rating)
            for who, (games, wins, skill) in self._standings.items()
        ]
        sql.insert(self._edition.table("standings"), standings, _REPLACE)
        sql.insert(self._edition.table("ratings"), self._history)

    def _load(self, ruleset: str, players: list[str]) -> None:
        if not players:
            return
        self._standings |= {(ruleset, player): _Standing() for player in players}
        for player, games, wins, mu, sigma in self._database.query(
            f"SELECT player, games, wins, mu, sigma FROM {self._edition.table('standings')} "
            f"WHERE ruleset = ? AND player IN ({marks(players)})",
            [ruleset, *players],
        ):
            self._standings[ruleset, player] = _Standing(games, wins, Skill(mu, sigma))
