"""Where to begin looking in each of matchmaking's series of tables. The log has the last word."""

from typing import NamedTuple

from tailcut_domain.table.records import Instant
from tailcut_service.store.database import Database
from tailcut_service.store.rows import IdempotencyKey


class Ticket(NamedTuple):
    """What is remembered of a request for matchmaking that had an Idempotency-Key."""

    request: str
    number: int
    """The table at which the request began to look, or if it was `seated`, where."""
    seated: int


class Queues:
    """The tables of matchmaking's series and tickets."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, queue: str) -> int:
        found = self._database.query("SELECT number FROM queues WHERE name = ?", [queue])
        return int(found[0][0]) if found else 0

    def advance(self, queue: str, number: int) -> None:
        later = "DO UPDATE SET number = excluded.number WHERE queues.number < excluded.number"
        with self._database.transaction() as sql:
            sql.insert("queues", [(queue, number)], f"ON CONFLICT (name) {later}")

    def ticket(self, key: IdempotencyKey, number: int, now: Instant) -> Ticket:
        """Return the ticket of the first request with this key, which may be this request."""
        with self._database.transaction() as sql:
            sql.insert(
                "tickets", [(key.key, key.request, number, 0, now)], "ON CONFLICT DO NOTHING"
            )
            (found,) = sql.run(
                "SELECT request, number, seated FROM tickets WHERE id = ?", [key.key]
            )
        return Ticket(*found)

    def settle(self, key: IdempotencyKey, number: int) -> None:
        with self._database.transaction() as sql:
            sql.run("UPDATE tickets SET number = ?, seated = 1 WHERE id = ?", [number, key.key])

    def void(self, key: IdempotencyKey) -> None:
        with self._database.transaction() as sql:
            sql.run("DELETE FROM tickets WHERE id = ?", [key.key])
