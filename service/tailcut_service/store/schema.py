"""The tables that hold what cannot be rebuilt, and the version of their format."""

import secrets

from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError

FORMAT = 1

_META = "tailcut_meta"
TABLES = (
    f"CREATE TABLE IF NOT EXISTS {_META} (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE IF NOT EXISTS players (
        id TEXT PRIMARY KEY,
        name TEXT,
        folded_name TEXT,
        token_hash TEXT UNIQUE,
        next_token_hash TEXT UNIQUE,
        created_at TEXT NOT NULL
    )""",
    "CREATE INDEX IF NOT EXISTS players_by_name ON players (folded_name, id)",
)


def prepare(database: Database, *, create: bool) -> None:
    """Create the schema in an empty database, and refuse one that is not ours to use."""
    tables = database.table_names()
    if _META not in tables:
        if not create or database.is_foreign(tables):
            raise StoreError(f"{database.label} is not a Tailcut database. Check --database.")
        with database.transaction(lock="schema") as sql:
            for statement in TABLES:
                sql.run(statement)
            settings = {"format": FORMAT, "secret": secrets.token_hex(32), "players_revision": 0}
            rows = [(name, str(value)) for name, value in settings.items()]
            sql.insert(_META, rows, "ON CONFLICT DO NOTHING")
    if (found := setting(database, "format")) != str(FORMAT):
        raise StoreError(
            f"{database.label} is in format {found}, from a newer release; "
            f"this one reads format {FORMAT}. Upgrade Tailcut."
        )
    if not {"stored_events", database.tracking_table} <= tables:
        database.create_recorder_tables()


def setting(database: Database, name: str) -> str:
    rows = database.query(f"SELECT value FROM {_META} WHERE name = ?", [name])
    if not rows:
        raise StoreError(f"{database.label} is damaged: {_META} has no {name}. Restore a backup.")
    return str(rows[0][0])


def probe(database: Database) -> None:
    """Prove that a write would succeed, with one large enough to need room on the disk."""
    with database.transaction(lock="probe") as sql:
        sql.run(f"DELETE FROM {_META} WHERE name = 'probe'")
        sql.insert(_META, [("probe", secrets.token_hex(16_384))])
