"""Questions put to the index of games."""

import msgspec
from msgspec import Struct

from tailcut_domain.table.state import is_bot
from tailcut_projections.summary import GameSummary
from tailcut_service.readmodels.editions import Edition, positions, read
from tailcut_service.readmodels.game_index import GAME_INDEX
from tailcut_service.store.database import Database, Row, Sql

_decode_summary = msgspec.json.Decoder(GameSummary).decode

Age = tuple[str, int]
"""A game's creation time and log position, which order the lists."""


class Search(Struct, frozen=True, kw_only=True):
    caller: str | None = None
    ruleset: str | None = None
    status: str | None = None
    player: str | None = None
    winner: str | None = None
    seats: int | None = None
    since: str | None = None
    until: str | None = None


def find_games(
    database: Database, search: Search, before: Age | None, limit: int
) -> list[tuple[Age, GameSummary]]:
    """Newest first. Unlisted games are found only by their own people."""
    rows = read(database, GAME_INDEX, lambda sql, it: _search(sql, it, search, before, limit))
    return [((created_at, place), _decode_summary(summary)) for created_at, place, summary in rows]


def _search(
    sql: Sql, edition: Edition, search: Search, before: Age | None, limit: int
) -> list[Row]:
    games, players = edition.table("games"), edition.table("game_players")
    # The search walks whichever games are likely to be fewest: the unfinished ones, or else one
    # person's. An expression in place of a bare column keeps SQLite from choosing another index.
    unfinished = search.status in ("waiting", "playing")
    people = sorted(filter(None, (search.winner, search.player)), key=is_bot)
    person = people[0] if people and not unfinished else None
    source = f"{players} AS o CROSS JOIN {games} AS g" if person else f"{games} AS g"
    order = "o" if person else "g"
    member = f"EXISTS (SELECT 1 FROM {players} AS p WHERE p.place = g.place AND p.player = ?"
    conditions = {
        f"(g.visibility = 'public' OR {member}))": search.caller or "",
        "g.place = o.place AND o.player = ?": person,
        f"{member} AND p.seated = 1)": search.player,
        f"{member} AND p.won = 1)": search.winner,
        "g.ruleset || '' = ?" if unfinished else "g.ruleset = ?": search.ruleset,
        "g.seats + 0 = ?" if unfinished else "g.seats = ?": search.seats,
        "g.status = ?": search.status,
        f"{order}.created_at >= ?": search.since,
        f"{order}.created_at < ?": search.until,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    where, parameters = list(given), list(given.values())
    if before:
        where.append(f"({order}.created_at, {order}.place) < (?, ?)")
        parameters += before
    return sql.run(
        f"SELECT g.created_at, g.place, g.summary FROM {source} WHERE {' AND '.join(where)} "
        f"ORDER BY {order}.created_at DESC, {order}.place DESC LIMIT ?",
        [*parameters, limit],
    )


def unfinished_games(database: Database) -> list[str]:
    """Those in the index, and in case it is stuck, every game created past it."""

    def find(sql: Sql, edition: Edition) -> list[Row]:
        return sql.run(
            f"SELECT id FROM {edition.table('games')} WHERE status IN ('waiting', 'playing') "
            "UNION ALL SELECT originator_id FROM stored_events "
            f"WHERE {database.position_column} > ? AND originator_version = 1",
            [positions(database, sql)[edition.name]],
        )

    return [game_id for (game_id,) in read(database, GAME_INDEX, find)]
