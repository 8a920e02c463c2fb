"""Questions put to the index of games."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from tailcut_domain.table.state import is_bot
from tailcut_projections.rulings import tag_digest
from tailcut_projections.summary import GameSummary, summary_row
from tailcut_service.readmodels.games.damage_marks import still_damaged
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.generations import Generation, read
from tailcut_service.store.log import Entry
from tailcut_service.store.sql import Row, Sql
from tailcut_service.store.store import Store

_ENDINGS_AT_ONCE = 101
_decode_summary = msgspec.json.Decoder(GameSummary).decode
_encode = msgspec.json.Encoder().encode

Age = tuple[str, int]
"""A game's creation time and log position, which order the lists."""


class Search(Struct, frozen=True, kw_only=True):
    """The filters of a search for games. None or False leaves a filter out."""

    caller: str | None = None
    ruleset: str | None = None
    status: str | None = None
    player: str | None = None
    winner: str | None = None
    creator: str | None = None
    tag: str | None = None
    joinable: bool = False
    mine: bool = False
    seats: int | None = None
    since: str | None = None
    until: str | None = None
    ended_since: str | None = None
    ended_until: str | None = None


def find_games(
    store: Store, search: Search, before: Age | None, limit: int
) -> list[tuple[Age, Raw]]:
    """Return summaries as JSON, newest first. An unlisted game is found only by its own people."""
    found = _summaries(store, search, before, limit)
    damaged = still_damaged(store, [game.id for _, game in found])
    return [
        (age, Raw(_encode(replace(game, damaged=True) if game.id in damaged else game)))
        for age, game in found
    ]


def game_rows(
    store: Store, search: Search, before: Age | None, limit: int
) -> list[tuple[Age, Iterable[object]]]:
    """Return what `find_games` does, as rows for a spreadsheet."""
    return [(age, summary_row(game)) for age, game in _summaries(store, search, before, limit)]


def public_endings(
    ruleset: str | None, since: str | None, store: Store, after: int
) -> Iterator[Entry]:
    """Yield the ends of matching public games in log order, without reading any other game."""

    def some(sql: Sql, generation: Generation) -> list[Row]:
        games, since_when = generation.table("games"), since or ""
        start = after
        if since and not after:
            start = (_least(sql, games, "ending + 0", since) or 2**62) - 1
        return sql.run(
            f"SELECT id, ending FROM {games} WHERE ending > ? AND ended_at || '' >= ? AND "
            f"visibility = 'public' AND ruleset || '' {'=' if ruleset else '<>'} ? "
            "ORDER BY ending LIMIT ?",
            [start, since_when, ruleset or "", _ENDINGS_AT_ONCE],
        )

    while found := read(store.database, GAME_INDEX, some):
        yield from filter(None, (store.log.last(game_id) for game_id, _ in found))
        after = found[-1][1]


def have_played(store: Store, player: str, other: str) -> bool:
    """Return whether two players have finished a game together."""

    def find(sql: Sql, generation: Generation) -> list[Row]:
        return sql.run(
            f"SELECT 1 {_meetings(generation)} AND o.player = ? LIMIT 1", [player, other]
        )

    return bool(read(store.database, GAME_INDEX, find))


def most_met(store: Store, player: str, limit: int) -> list[Row]:
    """Return those with whom a player has finished the most games, each with that number."""

    def find(sql: Sql, generation: Generation) -> list[Row]:
        return sql.run(
            f"SELECT o.player, COUNT(*) {_meetings(generation)} AND o.player <> p.player "
            "GROUP BY o.player ORDER BY 2 DESC, 1 LIMIT ?",
            [player, limit],
        )

    return read(store.database, GAME_INDEX, find)


def _meetings(generation: Generation) -> str:
    """Return the FROM and WHERE for each player `o` in each finished game of a given player `p`."""
    games, players = generation.table("games"), generation.table("game_players")
    return (
        f"FROM {players} AS p CROSS JOIN {players} AS o CROSS JOIN {games} AS g "
        "WHERE p.player = ? AND o.position = p.position AND g.position = p.position "
        "AND p.sits = 1 AND o.sits = 1 AND g.status || '' = 'finished'"
    )


def _least(sql: Sql, games: str, column: str, ended_since: str) -> Any:
    """Return a column's least value among the games that have ended since a time."""
    statement = f"SELECT MIN({column}) FROM {games} WHERE ended_at >= ?"
    return sql.run(statement, [ended_since])[0][0]


def _summaries(
    store: Store, search: Search, before: Age | None, limit: int
) -> list[tuple[Age, GameSummary]]:
    rows = read(store.database, GAME_INDEX, lambda sql, it: _search(sql, it, search, before, limit))
    games = [_decode_summary(summary) for _, _, summary in rows]
    voided = store.sanctions.among("voided", [game.id for game in games])
    hidden = store.sanctions.among("hidden", {tag_digest(it.tag) for it in games if it.tag})
    games = [
        replace(
            it,
            voided=it.id in voided,
            tag=None if it.tag and tag_digest(it.tag) in hidden else it.tag,
        )
        for it in games
    ]
    profiles = store.players.profiles({it.player for g in games for it in g.seats if it.player})
    for game in games:
        for number, seat in enumerate(game.seats):
            if profile := profiles.get(seat.player or ""):
                game.seats[number] = replace(seat, name=profile.name, bot=profile.bot)
    return [(row[:2], game) for row, game in zip(rows, games, strict=True)]


def _search(
    sql: Sql, generation: Generation, search: Search, before: Age | None, limit: int
) -> list[Row]:
    games, players = generation.table("games"), generation.table("game_players")
    # The search walks whichever games are likely to be fewest: the unfinished ones, or else one
    # person's. An expression in position of a bare column keeps SQLite from choosing another index.
    unfinished = search.joinable or search.status in ("waiting", "playing")
    narrowed = unfinished or search.creator or search.tag
    people = sorted(filter(None, (search.winner, search.player)), key=is_bot)
    person = people[0] if people and not unfinished else None
    person = (search.caller or "") if search.mine else person
    source = f"{players} AS o CROSS JOIN {games} AS g" if person is not None else f"{games} AS g"
    order = "o" if person is not None else "g"
    member = f"EXISTS (SELECT 1 FROM {players} AS p WHERE p.position = g.position AND p.player = ?"
    # When games ended bounds when they were created, which is what the walk goes by.
    earliest = search.ended_since and (
        _least(sql, games, "created_at || ''", search.ended_since) or "~"
    )
    conditions = {
        f"(g.visibility = 'public' OR {member}))": search.caller or "",
        "g.position = o.position AND o.player = ?": person,
        "o.involved = ?": int(search.mine) or None,
        f"{member} AND p.seated = 1)": search.player,
        f"{member} AND p.won = 1)": search.winner,
        "g.ruleset || '' = ?" if narrowed else "g.ruleset = ?": search.ruleset,
        "g.seats + 0 = ?" if narrowed else "g.seats = ?": search.seats,
        "g.status = ?" if unfinished or not narrowed else "g.status || '' = ?": search.status,
        "g.creator = ?": search.creator,
        "g.tag = ?": search.tag,
        f"{order}.created_at >= ?": max(search.since or "", earliest or "") or None,
        f"{order}.created_at < ?": search.until,
        "g.ended_at || '' >= ?": search.ended_since,
        "g.ended_at || '' < ?": search.ended_until,
        f"{order}.created_at <= ?": search.ended_until,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    where, parameters = list(given), list(given.values())
    if search.joinable:
        where.append(f"g.status = 'waiting' AND NOT {member} AND p.sits = 1)")
        where.append(f"(g.has_room = 1 OR {member} AND p.seated = 1))")
        parameters += [search.caller or ""] * 2
    if before:
        where.append(f"({order}.created_at, {order}.position) < (?, ?)")
        parameters += before
    return sql.run(
        f"SELECT g.created_at, g.position, g.summary FROM {source} WHERE {' AND '.join(where)} "
        f"ORDER BY {order}.created_at DESC, {order}.position DESC LIMIT ?",
        [*parameters, limit],
    )
