"""Questions put to the index of games."""

import msgspec
from msgspec import Struct

from tailcut_projections.summary import GameSummary
from tailcut_service.store.database import Database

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
    # A search for a person walks that person's games, however many others there are.
    person = search.winner or search.player
    source = "game_players AS o CROSS JOIN games AS g" if person else "games AS g"
    order = "o" if person else "g"
    member = "EXISTS (SELECT 1 FROM game_players AS p WHERE p.place = g.place AND p.player = ?"
    conditions = {
        f"(g.visibility = 'public' OR {member}))": search.caller or "",
        "g.place = o.place AND o.seated = 1 AND o.player = ?": person,
        "o.won = ?": search.winner and 1,
        f"{member} AND p.seated = 1)": search.winner and search.player,
        "g.ruleset = ?": search.ruleset,
        "g.status = ?": search.status,
        "g.seats = ?": search.seats,
        f"{order}.created_at >= ?": search.since,
        f"{order}.created_at < ?": search.until,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    where, parameters = list(given), list(given.values())
    if before:
        where.append(f"({order}.created_at, {order}.place) < (?, ?)")
        parameters += before
    rows = database.query(
        f"SELECT g.created_at, g.place, g.summary FROM {source} WHERE {' AND '.join(where)} "
        f"ORDER BY {order}.created_at DESC, {order}.place DESC LIMIT ?",
        [*parameters, limit],
    )
    return [((created_at, place), _decode_summary(summary)) for created_at, place, summary in rows]


def unfinished_games(database: Database) -> list[str]:
    rows = database.query("SELECT id FROM games WHERE status IN ('waiting', 'playing')")
    return [game_id for (game_id,) in rows]
