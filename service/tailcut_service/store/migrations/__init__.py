"""The database's format, and the numbered steps that lead to it from any earlier one.

These steps are the one declaration of the durable tables. `tailcut copy` carries whatever they
create, except what TRANSIENT names. A step never changes once it has been released, so it uses no
code of the product's but `Sql`. Derived tables are filled after the last step.
"""

import random
import time
from contextlib import nullcontext

from tailcut_domain.registry import Registry
from tailcut_service.store.database import Database
from tailcut_service.store.derived import Transactions, fill_derived_tables
from tailcut_service.store.errors import InUse, StoreError
from tailcut_service.store.migrations import format_1, format_2, format_3, format_4
from tailcut_service.store.sql import Sql

MIGRATIONS = (format_1.migrate, format_2.migrate, format_3.migrate, format_4.migrate)
FORMAT = len(MIGRATIONS)
TRANSIENT = frozenset({"heartbeats"})
"""Tables that describe running servers, and mean nothing elsewhere."""

_TIMEOUT_SECONDS = 3


def bring_up_to_date(database: Database, registry: Registry, *, create: bool) -> int | None:
    """Migrate the database if it needs that, and return the format that it was upgraded from.

    All the steps share one transaction, so a kill leaves the format that there was.
    """
    give_up, upgraded_from = time.monotonic() + _TIMEOUT_SECONDS, None
    while True:
        with database.inspection() as sql:
            found = format_of(sql, database.label, create=create)
        if create:
            database.prepare_for_writing()
        if found == FORMAT:
            return upgraded_from
        if time.monotonic() > give_up:
            raise StoreError(
                f"{database.label} must be upgraded from format {found} to {FORMAT}, but is in "
                "use. Stop every server of the older release, and try again. Nothing has changed."
            )
        try:
            with database.migration() as sql:
                if (found := format_of(sql, database.label, create=create)) < FORMAT:
                    migrate(sql, database, found, FORMAT)
                    fill_derived_tables(same := _always(sql), same, registry)
            upgraded_from = found if 0 < found < FORMAT else None
        except InUse:  # Perhaps only by another process that has come to do the same.
            time.sleep(random.uniform(0.02, 0.2))


def migrate(sql: Sql, database: Database, found: int, wanted: int) -> None:
    """Run the steps from one format to a later one. An empty database has the format 0."""
    for statement in database.recorder_statements():
        sql.run(statement)
    for step in MIGRATIONS[found:wanted]:
        step(sql)
    sql.run("UPDATE tailcut_meta SET value = ? WHERE name = 'format'", [str(wanted)])


def _always(sql: Sql) -> Transactions:
    return lambda: nullcontext(sql)


def setting(sql: Sql, label: str, name: str) -> str:
    found = sql.run("SELECT value FROM tailcut_meta WHERE name = ?", [name])
    if not found:
        raise StoreError(f"{label} is damaged: tailcut_meta has no {name}. Restore a backup.")
    return str(found[0][0])


def format_of(sql: Sql, label: str, *, create: bool) -> int:
    """Return the database's format, or 0 if it is empty. Refuse one that is not ours to use."""
    tables = sql.table_names()
    if "tailcut_meta" not in tables:
        if sql.dialect.name == "postgresql":  # There we may share a schema with others.
            tables &= {"players", "stored_events", sql.dialect.tracking_table}
        if tables or not create:
            raise StoreError(f"{label} is not a Tailcut database. Check --database.")
        return 0
    found = setting(sql, label, "format")
    if found not in map(str, range(1, FORMAT + 1)):
        raise StoreError(
            f"{label} is in format {found}, from a newer release; "
            f"this one reads formats up to {FORMAT}. Upgrade Tailcut."
        )
    return int(found)
