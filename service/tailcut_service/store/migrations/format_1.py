"""Settings and players, beside the recorders' log."""

import secrets

from tailcut_service.store.sql import Sql


def migrate(sql: Sql) -> None:
    sql.run("CREATE TABLE tailcut_meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)")
    sql.run(
        """CREATE TABLE players (
            id TEXT PRIMARY KEY,
            name TEXT,
            folded_name TEXT,
            token_hash TEXT UNIQUE,
            next_token_hash TEXT UNIQUE,
            created_at TEXT NOT NULL
        )"""
    )
    sql.run("CREATE INDEX players_by_name ON players (folded_name, id)")
    settings = {"format": "1", "secret": secrets.token_hex(32), "players_revision": "0"}
    sql.insert("tailcut_meta", list(settings.items()))
