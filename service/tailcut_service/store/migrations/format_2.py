"""Unfinished games in tables, so that no server need track them all; notices; tokens; the tree."""

import base64
import re
import secrets

from tailcut_service.store.sql import Sql

_WITH_A_TOKEN = "WHERE token_hash IS NOT NULL ORDER BY token_hash LIMIT 500"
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
    reseated text[] := ARRAY(SELECT jsonb_array_elements_text(batch->'reseated'));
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
    INSERT INTO turns SELECT it->>0, it->>1, it->>2, (it->3)::bigint, (it->4)::bigint, it->>5
    FROM jsonb_array_elements(batch->'turns') AS it;
    DELETE FROM members WHERE game = ANY(reseated);
    INSERT INTO members SELECT it->>0, it->>1, (it->2)::bigint
    FROM jsonb_array_elements(batch->'members') AS it;
    INSERT INTO notices SELECT (
        SELECT 2 * notification_id FROM stored_events
        WHERE originator_id = it->>0 AND originator_version = (it->1)::bigint
    ), it->>0, (it->1)::bigint, it->>2, it->>3, it->>4
    FROM jsonb_array_elements(batch->'notices') AS it;
    RETURN reached;
END $$
"""


def migrate(sql: Sql) -> None:
    _create_tables(sql)
    _create_account_tables(sql)
    _create_tree_tables(sql)
    _move_players(sql)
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
            since {integer},
            at {text},
            PRIMARY KEY (game, player)
        ) {dialect.clustered}""",
        "CREATE INDEX turns_by_player ON turns (player, deadline, game)",
        f"""CREATE TABLE members (
            game {text},
            player {text},
            invited {integer},
            PRIMARY KEY (game, player)
        ) {dialect.clustered}""",
        "CREATE INDEX members_by_player ON members (player, invited)",
        f"""CREATE TABLE notices (
            id {integer},
            game {text},
            version {integer},
            player {text},
            type {text},
            at {text},
            PRIMARY KEY (id, player)
        ) {dialect.clustered}""",
        "CREATE INDEX notices_by_player ON notices (player, id)",
        f"CREATE TABLE queues (name {text} PRIMARY KEY, number {integer})",
        f"""CREATE TABLE tickets (
            id {text} PRIMARY KEY,
            request {text},
            number {integer},
            seated {integer}
        )""",
        f"""CREATE TABLE heartbeats (
            server {text} PRIMARY KEY,
            answered {integer},
            recovered {integer}
        ) {dialect.clustered}""",
        f"CREATE INDEX stored_events_starts ON stored_events ({endings}) "
        "WHERE topic = 'GameStarted'",
        f"CREATE INDEX stored_events_endings ON stored_events ({endings}) "
        "WHERE topic = 'GameEnded'",
    ):
        sql.run(statement)
    if dialect.name == "postgresql":
        sql.run(_APPEND)
        # To give pages back, VACUUM would lock the table against writes.
        for table in ("stored_events", "live_games", "turns", "members", "notices", "heartbeats"):
            sql.run(f"ALTER TABLE {table} SET (vacuum_truncate = false)")


def _create_account_tables(sql: Sql) -> None:
    text, integer = sql.dialect.text, f"{sql.dialect.integer} NOT NULL"
    for statement in (
        f"ALTER TABLE players ADD COLUMN revision {integer} DEFAULT 0",
        f"ALTER TABLE players ADD COLUMN bot {integer} DEFAULT 0",
        "DROP INDEX players_by_name",
        "ALTER TABLE players DROP COLUMN folded_name",
        f"ALTER TABLE players ADD COLUMN name_key {text}",
        "CREATE INDEX players_by_name ON players (name_key, id)",
        "CREATE INDEX players_by_revision ON players (revision)",
        """CREATE TABLE tokens (
            id TEXT PRIMARY KEY,
            player TEXT NOT NULL,
            hash TEXT NOT NULL UNIQUE,
            next_hash TEXT UNIQUE,
            label TEXT,
            scope TEXT NOT NULL,
            created_at TEXT NOT NULL,
            last_used_at TEXT
        )""",
        "CREATE INDEX tokens_by_player ON tokens (player)",
        """CREATE TABLE codes (
            player TEXT NOT NULL,
            kind TEXT NOT NULL,
            hash TEXT NOT NULL UNIQUE,
            token TEXT NOT NULL,
            expires_at TEXT,
            PRIMARY KEY (player, kind)
        )""",
        "CREATE TABLE departures (player TEXT PRIMARY KEY, at TEXT NOT NULL)",
    ):
        sql.run(statement)


def _create_tree_tables(sql: Sql) -> None:
    dialect = sql.dialect
    integer, blob = f"{dialect.integer} NOT NULL", "BLOB" if dialect.name == "sqlite" else "BYTEA"
    for statement in (
        f"CREATE TABLE tree_head (size {integer}, reached {integer}, key TEXT, private_key TEXT)",
        f"""CREATE TABLE tree_entries (
            number {dialect.integer} PRIMARY KEY,
            record {integer} UNIQUE,
            line TEXT NOT NULL
        )""",
        f"""CREATE TABLE tree_tiles (
            level {integer},
            number {integer},
            hashes {blob} NOT NULL,
            PRIMARY KEY (level, number)
        )""",
    ):
        sql.run(statement)


def _move_players(sql: Sql) -> None:
    """Move each player's one token to `tokens`. SQLite cannot drop its columns, so they stay."""
    columns = "id, token_hash, next_token_hash, created_at"
    for page in iter(lambda: sql.run(f"SELECT {columns} FROM players {_WITH_A_TOKEN}"), []):
        tokens = [(_new_token_id(), *player, "account") for player in page]
        sql.insert("tokens (id, player, hash, next_hash, created_at, scope)", tokens)
        sql.run(
            "UPDATE players SET token_hash = NULL, next_token_hash = NULL "
            f"WHERE id IN (SELECT id FROM players {_WITH_A_TOKEN})"
        )


def _new_token_id() -> str:
    return "t_" + base64.b32encode(secrets.token_bytes(10)).decode().lower()


def _drop_old_read_models(sql: Sql) -> None:
    for table in filter(_is_old_read_model, sql.table_names()):
        sql.run(f"DROP TABLE {table}")
    sql.run(f"DELETE FROM {sql.dialect.tracking_table} WHERE application_name LIKE 'tailcut%'")
