"""Filling the tables that follow from other data, after an upgrade and for `tailcut rebuild`.

These are the unfinished games' entries, which follow from the log, and the keys by which names are
looked up. Servers may be writing meanwhile, so a row is replaced only if its source is the same.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from tailcut_domain.registry import Registry
from tailcut_service.store import decoding
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.names import name_key
from tailcut_service.store.sql import Sql, marks
from tailcut_service.store.writes import LiveGame, Write, keep_entries

Transactions = Callable[[], AbstractContextManager[Sql]]

_AT_ONCE = 100
_UNFINISHED = """
SELECT originator_id FROM stored_events WHERE originator_id NOT LIKE '%/%'
EXCEPT SELECT originator_id FROM stored_events WHERE topic = 'GameEnded'
"""
_PACKED = "SELECT game FROM archive WHERE game IN ({})"


def fill_derived_tables(reading: Transactions, writing: Transactions, registry: Registry) -> None:
    """Bring the derived rows into line with their sources. `writing` must keep appends out."""
    with reading() as sql:
        found = {*sql.run(_UNFINISHED), *sql.run("SELECT game FROM live_games")}
    game_ids = sorted(game_id for (game_id,) in found)
    for start in range(0, len(game_ids), _AT_ONCE):
        _fill_entries(reading, writing, registry, game_ids[start : start + _AT_ONCE])
    _fill_name_keys(reading, writing)


def _fill_entries(
    reading: Transactions, writing: Transactions, registry: Registry, game_ids: Sequence[str]
) -> None:
    stream = "SELECT state FROM stored_events WHERE originator_id = ? ORDER BY originator_version"
    with reading() as sql:
        versions = _versions(sql, game_ids)
        packed = {game_id for (game_id,) in sql.run(_PACKED.format(marks(game_ids)), game_ids)}
        stored = {it: sql.states(stream, [it]) for it in game_ids if it not in packed}
    writes, unreadable = [Write(game_id, ()) for game_id in packed], []
    for game_id, rows in stored.items():
        try:
            table = decoding.whole_game(game_id, rows, registry).folded()
            writes.append(Write.restating(table, table.at))
        except UnreadableGame:  # It is due at once, so that a server looks at it and reports it.
            unreadable.append(LiveGame(game_id, 1, "", 0, "bots_alone", 0))
    with writing() as sql:
        moved = {game_id for game_id, _ in _versions(sql, game_ids) - versions}
        keep_entries(sql, [write for write in writes if write.game not in moved])
        waiting = [game for game in unreadable if game.game not in moved]
        sql.insert("live_games", waiting, "ON CONFLICT DO NOTHING")


def _versions(sql: Sql, game_ids: Sequence[str]) -> set[tuple[str, int]]:
    statement = (
        "SELECT originator_id, MAX(originator_version) FROM stored_events "
        f"WHERE originator_id IN ({marks(game_ids)}) GROUP BY originator_id"
    )
    return set(sql.run(statement, game_ids))


def _fill_name_keys(reading: Transactions, writing: Transactions) -> None:
    named = "SELECT id, name, name_key FROM players WHERE id > ? AND name IS NOT NULL ORDER BY id"
    last = ""
    while True:
        with reading() as sql:
            if not (players := sql.run(f"{named} LIMIT {_AT_ONCE}", [last])):
                return
        if stale := [(player, name) for player, name, key in players if key != name_key(name)]:
            with writing() as sql:
                for player, name in stale:
                    statement = "UPDATE players SET name_key = ? WHERE id = ? AND name = ?"
                    sql.run(statement, [name_key(name), player, name])
        last = players[-1][0]
