"""Deleting the rows that are of no more use: old notices, deliveries, codes and the like."""

from tailcut_domain.table.records import Instant, later
from tailcut_service.store.database import Database
from tailcut_service.store.invitations import INVITATIONS_KEPT_SECONDS

_KEPT_SECONDS = 31 * 86_400
_DELIVERY_SECONDS = 2 * 86_400  # Past the day of retries, for those that a backlog has held up.
_AT_ONCE = 2_000

# For each table: its key, the column that it is ordered by, its time, and for how long that lasts.
_EXPIRING = {
    "notices": ("id", "id", "at", _KEPT_SECONDS),
    "tickets": ("id", "at", "at", _KEPT_SECONDS),
    "invitations": ("at", "at", "at", INVITATIONS_KEPT_SECONDS),
    "deliveries": ("id", "queued", "queued", _DELIVERY_SECONDS),
    "codes": ("hash", "expires_at", "expires_at", 0),
}


def drop_expired(database: Database, now: Instant) -> None:
    """Delete a batch of the oldest expired rows of each table."""
    for table, (key, order, time, seconds) in _EXPIRING.items():
        oldest = (
            f"SELECT * FROM {table} WHERE {order} IS NOT NULL ORDER BY {order} LIMIT {_AT_ONCE}"
        )
        expired, before = (
            f"SELECT {key} FROM ({oldest}) AS oldest WHERE {time} < ?",
            [later(now, -seconds)],
        )
        if database.query(f"{expired} LIMIT 1", before):
            with database.transaction(lock=table) as sql:
                sql.run(f"DELETE FROM {table} WHERE {key} IN ({expired})", before)
