"""Unfinished games and their turns in tables, so that no server need keep track of them all."""

import re
from collections.abc import Sequence

from tailcut_domain.registry import Registry
from tailcut_service.store import decoding
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.sql import Sql
from tailcut_service.store.writes import LiveGame, Turn, live_game, turns

_GAMES_AT_ONCE = 200
_is_old_read_model = re.compile(r"tailcut_(games|stats)_[0-9a-f]{8}_\d+(_\w+)?").fullmatch

# One call takes the lock, writes and commits, so the lock is held across no round trip. It is an
# advisory lock because a lock on the table would wait for VACUUM.
_APPEND = """
CREATE FUNCTION tailcut_append(batch jsonb) RETURNS bigint LANGUAGE plpgsql
SET lock_timeout = '2s' SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    games text[] := ARRAY(SELECT jsonb_array_elements_text(batch->'games'));
    ended text[] := ARRAY(SELECT jsonb_array_elements_text(batch->'ended'));
    reached bigint;
BEGIN
    PERFORM pg_notify(channel, batch->>'origin')
    FROM jsonb_array_elements_text(batch->'channels') AS channel;
    PERFORM pg_advisory_xact_lock(CAST('stored_events' AS regclass)::oid::integer, 0);
    WITH added AS (
        INSERT INTO stored_events (originator_id, originator_version, topic, state)
        SELECT it->>0, (it->1)::bigint, it->>2, decode(it->>3, 'base64')
        FROM jsonb_array_elements(batch->'rows') AS it
        RETURNING notification_id
    ) SELECT COALESCE(MAX(notification_id), 0) INTO reached FROM added;
    DELETE FROM live_games WHERE game = ANY(ended);
    INSERT INTO live_games
    SELECT it->>0, (it->1)::bigint, it->>2, (it->3)::bigint, it->>4, (it->5)::bigint
    FROM jsonb_array_elements(batch->'live') AS it
    ON CONFLICT (game) DO UPDATE
    SET version = excluded.version, waits_for = excluded.waits_for, due = excluded.due;
    DELETE FROM turns WHERE game = ANY(games);
    INSERT INTO turns SELECT it->>0, it->>1, it->>2, (it->3)::bigint
    FROM jsonb_array_elements(batch->'turns') AS it;
    RETURN reached;
END $$
"""


def migrate(sql: Sql, registry: Registry) -> None:
    _create_tables(sql)
    _enter_unfinished_games(sql, registry)
    _drop_old_read_models(sql)
    # A format-1 server reads this as a number before all that it does. So one that was cut off,
    # and escaped notice, can neither answer nor write when it comes back, and logs why.
    fence = "The database has been upgraded. Upgrade this server."
    sql.run("UPDATE tailcut_meta SET value = ? WHERE name = 'players_revision'", [fence])


def _create_tables(sql: Sql) -> None:
    dialect = sql.dialect
    text, integer = f"{dialect.text} NOT NULL", f"{dialect.integer} NOT NULL"
    # An index on SQLite ends in the rowid of itself.
    endings = "topic" if dialect.name == "sqlite" else dialect.position
    for statement in (
        f"""CREATE TABLE live_games (
            game {text} PRIMARY KEY,
            version {integer},
            creator {text},
            turn_seconds {integer},
            waits_for {text},
            due {integer}
        ) {dialect.clustered}""",
        "CREATE INDEX live_games_by_due ON live_games (waits_for, due, turn_seconds)",
        "CREATE INDEX live_games_by_creator ON live_games (creator)",
        f"""CREATE TABLE turns (
            game {text},
            player {text},
            deadline {text},
            version {integer},
            PRIMARY KEY (game, player)
        ) {dialect.clustered}""",
        "CREATE INDEX turns_by_player ON turns (player, deadline, game)",
        f"""CREATE TABLE heartbeats (
            server {text} PRIMARY KEY,
            answered {integer},
            recovered {integer}
        ) {dialect.clustered}""",
        f"ALTER TABLE players ADD COLUMN revision {integer} DEFAULT 0",
        "CREATE INDEX players_by_revision ON players (revision)",
        f"CREATE INDEX stored_events_endings ON stored_events ({endings}) "
        "WHERE topic = 'GameEnded'",
    ):
        sql.run(statement)
    if dialect.name == "postgresql":
        sql.run(_APPEND)
        # To give pages back, VACUUM would lock the table against writes.
        for table in ("stored_events", "live_games", "turns", "heartbeats"):
            sql.run(f"ALTER TABLE {table} SET (vacuum_truncate = false)")


def _enter_unfinished_games(sql: Sql, registry: Registry) -> None:
    unfinished = sql.run(
        "SELECT DISTINCT originator_id FROM stored_events "
        "EXCEPT SELECT originator_id FROM stored_events WHERE topic = 'GameEnded'"
    )
    for start in range(0, len(unfinished), _GAMES_AT_ONCE):
        some = unfinished[start : start + _GAMES_AT_ONCE]
        entries = [_entries(sql, registry, it) for (it,) in some]
        sql.insert("live_games", [live for live, _ in entries if live])
        sql.insert("turns", [turn for _, awaited in entries for turn in awaited])


def _entries(sql: Sql, registry: Registry, game_id: str) -> tuple[LiveGame | None, Sequence[Turn]]:
    stored = sql.run(
        "SELECT state FROM stored_events WHERE originator_id = ? ORDER BY originator_version",
        [game_id],
    )
    try:
        table = decoding.whole_game(game_id, [state for (state,) in stored], registry).folded()
    except UnreadableGame:  # It is due at once, so that a server looks at it and reports it.
        return LiveGame(game_id, 1, "", 0, "bots_alone", 0), ()
    return live_game(table, table.at), turns(table)


def _drop_old_read_models(sql: Sql) -> None:
    for table in filter(_is_old_read_model, sql.table_names()):
        sql.run(f"DROP TABLE {table}")
    sql.run(f"DELETE FROM {sql.dialect.tracking_table} WHERE application_name LIKE 'tailcut%'")
