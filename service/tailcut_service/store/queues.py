"""Where to begin looking in each of matchmaking's series of tables. The log has the last word."""

from tailcut_service.store.database import Database
from tailcut_service.store.rows import IdempotencyKey


class Queues:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, queue: str) -> int:
        found = self._database.query("SELECT number FROM queues WHERE name = ?", [queue])
        return int(found[0][0]) if found else 0

    def advance(self, queue: str, number: int) -> None:
        later = "DO UPDATE SET number = excluded.number WHERE queues.number < excluded.number"
        with self._database.transaction() as sql:
            sql.insert("queues", [(queue, number)], f"ON CONFLICT (name) {later}")

    def ticket(self, key: IdempotencyKey, number: int) -> tuple[IdempotencyKey, int]:
        """The first request with this key, and the number at which it began to look."""
        with self._database.transaction() as sql:
            sql.insert("tickets", [(key.key, key.request, number)], "ON CONFLICT DO NOTHING")
            ((request, first),) = sql.run(
                "SELECT request, number FROM tickets WHERE id = ?", [key.key]
            )
        return IdempotencyKey(key.key, request), first

    def void(self, key: IdempotencyKey) -> None:
        with self._database.transaction() as sql:
            sql.run("DELETE FROM tickets WHERE id = ?", [key.key])
