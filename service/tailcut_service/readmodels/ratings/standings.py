"""Each player's record and rating in each ruleset, and how a person's rating got there."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from eventsourcing.persistence import Notification

from tailcut_domain.table.state import is_bot
from tailcut_projections.ratings import NEWCOMER, Skill, bot_skill, rate
from tailcut_projections.stats.finished import FinishedGame
from tailcut_service.readmodels.finished import finished_games
from tailcut_service.readmodels.generations import Generation, ReadModel
from tailcut_service.readmodels.layout import Layout, storable
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store.database import Database
from tailcut_service.store.sql import Row, Statement, inserts, marks
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

_WHO: dict[str, type] = {"ruleset": str, "player": str}
_SKILL: dict[str, type] = {"mu": float, "sigma": float}

_TABLES = {
    "standings": Layout(
        _WHO | {"games": int, "wins": int, "rated_games": int} | _SKILL | {"rating": float},
        key=("ruleset", "player"),
        indexes=("ruleset, rating, player",),
    ),
    "history": Layout(
        _WHO | {"games": int, "game": str, "ended_at": str, "won": int, "rated": int} | _SKILL,
        key=("ruleset", "player", "games"),
    ),
}
_REPLACE = "ON CONFLICT (ruleset, player) DO UPDATE SET " + ", ".join(
    f"{column} = excluded.{column}" for column in _TABLES["standings"].columns if column not in _WHO
)


class _Career(NamedTuple):
    """A player's totals in a ruleset: games played, won and rated, and their current skill."""

    games: int = 0
    wins: int = 0
    rated: int = 0
    skill: Skill = NEWCOMER


_Careers = dict[tuple[str, str], _Career]
"""Careers by ruleset and player."""


def _project(
    store: Store, generation: Generation, batch: Sequence[Notification]
) -> list[Statement]:
    games = [game for _, game in finished_games(store, batch)]
    known = _stored(store.database, generation, games)
    unranked = store.sanctions.among("unranked", {it for game in games for it in game.players})
    history: list[Row] = []
    for game in games:
        with setting_aside(), audited_on_failure(store, game.table.id):
            for text in (game.table.at, *game.players):
                storable(text)
            after = _after(game, known, is_rated=unranked.isdisjoint(game.players))
            history += _history(game, known, after)
            known |= after
    standings = [
        (*who, played, wins, rated, skill.mu, skill.sigma, skill.rating)
        for who, (played, wins, rated, skill) in known.items()
    ]
    return [
        *inserts(generation.table("standings"), standings, _REPLACE),
        *inserts(generation.table("history"), history),
    ]


def _after(game: FinishedGame, known: _Careers, *, is_rated: bool) -> _Careers:
    """Return the careers of a game's players with that game added. Each of a bot's seats counts."""
    ruleset = game.table.ruleset.name
    standings = {player: known.get((ruleset, player), _Career()) for player in game.players}
    before = {player: standing.skill for player, standing in standings.items()}
    skills = rate(game, before) if is_rated else {}
    for seat, player in enumerate(game.players):
        played, wins, rated, skill = standings[player]
        skill = bot_skill(ruleset, player) if is_bot(player) else skills.get(player, skill)
        won = seat in game.outcome.winners
        standings[player] = _Career(played + 1, wins + won, rated + (player in skills), skill)
    return {(ruleset, player): standing for player, standing in standings.items()}


def _history(game: FinishedGame, before: _Careers, after: _Careers) -> list[Row]:
    table, winners = game.table, {game.players[seat] for seat in game.outcome.winners}
    rows: list[Row] = []
    for who, (played, _, rated, skill) in after.items():
        if not is_bot(who[1]):
            won, counted = int(who[1] in winners), rated - before.get(who, _Career()).rated
            rows.append((*who, played, table.id, table.at, won, counted, skill.mu, skill.sigma))
    return rows


def _stored(database: Database, generation: Generation, games: Sequence[FinishedGame]) -> _Careers:
    seated: dict[str, set[str]] = defaultdict(set)
    for game in games:
        seated[game.table.ruleset.name].update(game.players)
    return {
        (ruleset, player): _Career(played, wins, rated, Skill(mu, sigma))
        for ruleset, players in seated.items()
        for player, played, wins, rated, mu, sigma in database.query(
            f"SELECT player, games, wins, rated_games, mu, sigma "
            f"FROM {generation.table('standings')} "
            f"WHERE ruleset = ? AND player IN ({marks([*players])})",
            [ruleset, *players],
        )
    }


RATINGS = ReadModel(name="ratings", revision=1, tables=_TABLES, project=_project)
