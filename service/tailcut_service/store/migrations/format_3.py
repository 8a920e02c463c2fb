"""Positions as stored data; followers' tracking; the archive; rulings and blocks; apps."""

import json
from datetime import UTC, datetime

from tailcut_service.store.sql import Sql

# This wraps format 2's function. The packer does not take the log's lock, so the archive is looked
# at after the insert, which has waited for any packer that was deleting the same versions.
_APPEND = """
CREATE FUNCTION tailcut_append(batch jsonb) RETURNS bigint LANGUAGE plpgsql
SET lock_timeout = '2s' SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    games text[] := ARRAY(SELECT jsonb_array_elements_text(batch->'games'));
    reached bigint := tailcut_append_rows(batch);
BEGIN
    IF EXISTS (SELECT FROM archive WHERE game = ANY(games)) THEN
        RAISE unique_violation;
    END IF;
    INSERT INTO archive SELECT it->>0, decode(it->>1, 'base64')
    FROM jsonb_array_elements(batch->'packed') AS it;
    INSERT INTO invitations SELECT it->>0, it->>1, it->>2, it->>3
    FROM jsonb_array_elements(batch->'invitations') AS it;
    IF batch->'told' <> '[]' THEN
        INSERT INTO notices SELECT (
            SELECT 2 * notification_id FROM stored_events
            WHERE originator_id = it->>0 AND originator_version = (it->1)::bigint
        ), it->>0, (it->1)::bigint, it->>2, it->>3, it->>4, it->>5
        FROM jsonb_array_elements(batch->'told') AS it;
    END IF;
    PERFORM pg_notify(it->>0, it->>1) FROM jsonb_array_elements(batch->'news') AS it;
    RETURN reached;
END $$
"""


def migrate(sql: Sql) -> None:
    sql.run("DROP INDEX stored_events_starts")
    if sql.dialect.name == "sqlite":
        _store_positions(sql)
    _track_the_tree(sql)
    _log_departures(sql)
    _create_archive(sql)
    _date_tickets(sql)
    _create_tables_against_abuse(sql)
    _create_webhooks(sql)
    _scope_codes(sql)
    _create_holds(sql)


def _store_positions(sql: Sql) -> None:
    """Declare `rowid` as a column, so that a dump keeps it and no position is given out twice."""
    columns = "originator_id, originator_version, topic, state, rowid"
    for statement in (
        "ALTER TABLE stored_events RENAME TO old_events",
        """CREATE TABLE stored_events (
            originator_id TEXT,
            originator_version INTEGER,
            topic TEXT,
            state BLOB,
            rowid INTEGER PRIMARY KEY AUTOINCREMENT,
            UNIQUE (originator_id, originator_version)
        )""",
        f"INSERT INTO stored_events SELECT {columns} FROM old_events ORDER BY rowid",
        "DROP TABLE old_events",
        "CREATE INDEX stored_events_endings ON stored_events (topic) WHERE topic = 'GameEnded'",
    ):
        sql.run(statement)


def _track_the_tree(sql: Sql) -> None:
    """Key each entry by the game and version in its line, so that none can be entered twice."""
    dialect = sql.dialect
    for statement in (
        f"INSERT INTO {dialect.tracking_table} SELECT 'public_log', reached FROM tree_head",
        "ALTER TABLE tree_head DROP COLUMN reached",
        "ALTER TABLE tree_entries RENAME TO old_entries",
        f"""CREATE TABLE tree_entries (
            number {dialect.integer} CONSTRAINT tree_entries_by_number PRIMARY KEY,
            stream {dialect.text} NOT NULL,
            version {dialect.integer} NOT NULL,
            line TEXT NOT NULL
        )""",
    ):
        sql.run(statement)
    later, last = "SELECT number, line FROM old_entries WHERE number > ? ORDER BY number", -1
    while page := sql.run(f"{later} LIMIT 1000", [last]):
        words = [(number, line.split(), line) for number, line in page]
        sql.insert("tree_entries", [(n, it[1], int(it[2]), line) for n, it, line in words])
        last = page[-1][0]
    sql.run("DROP TABLE old_entries")
    # It is not unique, since format 2 could enter a game twice and the tree must stay as signed.
    sql.run("CREATE INDEX tree_entries_by_stream ON tree_entries (stream, version)")


def _log_departures(sql: Sql) -> None:
    """Turn the erasures that are under way into events, and have any erased name scrubbed."""
    events = []
    for player, at in sql.run("SELECT player, at FROM departures ORDER BY at"):
        timestamp = {"_type_": "datetime_iso", "_data_": at}
        state = {"timestamp": timestamp, "originator_topic": "Departure", "player": player}
        events.append((f"departure/{player}", 1, "PlayerDeparted", json.dumps(state).encode()))
    sql.insert("stored_events (originator_id, originator_version, topic, state)", events)
    sql.run("DROP TABLE departures")
    if sql.run("SELECT 1 FROM players WHERE name IS NULL LIMIT 1"):
        sql.insert("tailcut_meta", [("scrub", "due")])


def _create_archive(sql: Sql) -> None:
    if sql.dialect.name == "sqlite":
        sql.run("CREATE TABLE archive (game TEXT NOT NULL PRIMARY KEY, packed BLOB NOT NULL)")
        return
    for statement in (
        'CREATE TABLE archive (game TEXT COLLATE "C" PRIMARY KEY, packed BYTEA NOT NULL)',
        "ALTER TABLE archive ALTER packed SET STORAGE EXTERNAL",  # It is compressed already.
        "ALTER FUNCTION tailcut_append RENAME TO tailcut_append_rows",
        _APPEND,
        # The library expects no row ever to be deleted, and puts VACUUM off for 100 million.
        "ALTER TABLE stored_events "
        "SET (autovacuum_vacuum_threshold = 100000, autovacuum_vacuum_scale_factor = 0.1)",
    ):
        sql.run(statement)


def _date_tickets(sql: Sql) -> None:
    """Give each ticket a time, from which it expires. Those that exist count from now."""
    sql.run(f"ALTER TABLE tickets ADD COLUMN at {sql.dialect.text}")
    sql.run("UPDATE tickets SET at = ?", [f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z"])
    sql.run("CREATE INDEX tickets_by_age ON tickets (at)")


def _create_tables_against_abuse(sql: Sql) -> None:
    dialect = sql.dialect
    text = f"{dialect.text} NOT NULL"
    for statement in (
        f"""CREATE TABLE rulings (
            id {dialect.integer} PRIMARY KEY,
            type {text},
            subject {text},
            reason {text},
            at {text}
        )""",
        "CREATE INDEX rulings_by_subject ON rulings (subject)",
        f"""CREATE TABLE sanctions (
            subject {text},
            type {text},
            reason {text},
            PRIMARY KEY (subject, type)
        ) {dialect.clustered}""",
        f"""CREATE TABLE blocks (
            player {text},
            blocked {text},
            PRIMARY KEY (player, blocked)
        ) {dialect.clustered}""",
        "CREATE INDEX blocks_by_blocked ON blocks (blocked)",
        f"CREATE TABLE invitations (creator {text}, guest {text}, fate {text}, at {text})",
        "CREATE INDEX invitations_by_pair ON invitations (creator, guest, fate, at)",
        "CREATE INDEX invitations_by_age ON invitations (at)",
        "ALTER TABLE players ADD COLUMN invitations TEXT NOT NULL DEFAULT 'anybody'",
    ):
        sql.run(statement)


def _create_webhooks(sql: Sql) -> None:
    dialect = sql.dialect
    text, integer = f"{dialect.text} NOT NULL", f"{dialect.integer} NOT NULL"
    for statement in (
        "ALTER TABLE notices ADD COLUMN details TEXT",
        f"""CREATE TABLE webhooks (
            id {text} PRIMARY KEY,
            player {text},
            token {text},
            url {text},
            types TEXT,
            secret {text},
            created_at {text},
            position {integer},
            stopped {integer} DEFAULT 0,
            slow {integer} DEFAULT 0,
            failures {integer} DEFAULT 0,
            held_until {integer} DEFAULT 0,
            due {dialect.integer},
            last_error TEXT,
            last_error_at TEXT,
            last_delivered_at TEXT
        )""",
        "CREATE INDEX webhooks_by_player ON webhooks (player)",
        "CREATE INDEX webhooks_by_due ON webhooks (due) WHERE due IS NOT NULL",
        f"""CREATE TABLE deliveries (
            id {text} PRIMARY KEY,
            webhook {text},
            notice {integer},
            type {text},
            game {text},
            version {integer},
            at {text},
            details TEXT,
            queued {integer},
            attempts {integer},
            due {integer}
        ) {dialect.clustered}""",
        "CREATE INDEX deliveries_by_webhook ON deliveries (webhook)",
    ):
        sql.run(statement)


def _scope_codes(sql: Sql) -> None:
    """Give each code a scope, allow a player several of one kind, and let tokens ask for resets."""
    for statement in (
        "ALTER TABLE codes RENAME TO old_codes",
        """CREATE TABLE codes (
            player TEXT NOT NULL,
            kind TEXT NOT NULL,
            hash TEXT NOT NULL CONSTRAINT codes_by_hash PRIMARY KEY,
            token TEXT NOT NULL,
            expires_at TEXT,
            scope TEXT NOT NULL,
            label TEXT
        )""",
        "INSERT INTO codes SELECT *, 'account', NULL FROM old_codes",
        "DROP TABLE old_codes",
        "CREATE INDEX codes_by_player ON codes (player)",
        "CREATE INDEX codes_by_expiry ON codes (expires_at) WHERE expires_at IS NOT NULL",
        "ALTER TABLE tokens ADD COLUMN reset_at TEXT",
    ):
        sql.run(statement)


def _create_holds(sql: Sql) -> None:
    text = f"{sql.dialect.text} NOT NULL"
    sql.run(
        f"""CREATE TABLE holds (
            game {text},
            player {text},
            series {text},
            joins {sql.dialect.integer} NOT NULL,
            until {text},
            PRIMARY KEY (game, player)
        ) {sql.dialect.clustered}"""
    )
    sql.run("CREATE INDEX holds_by_end ON holds (until)")
