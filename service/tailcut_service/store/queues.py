"""Where to begin looking in each of matchmaking's series of tables. The log has the last word."""

from collections.abc import Sequence
from typing import NamedTuple

from tailcut_domain.table.records import Instant
from tailcut_service.store.database import Database
from tailcut_service.store.rows import IdempotencyKey

_LAPSED_AT_ONCE = 500


class Ticket(NamedTuple):
    """What is remembered of a request for matchmaking that had an Idempotency-Key."""

    request: str
    number: int
    """The table at which the request began to look, or if it was `seated`, where."""
    seated: int


class Hold(NamedTuple):
    """A seat at a waiting table, which is freed unless its player asks again in time."""

    game: str
    player: str
    series: str
    joins: int
    """How often the player had joined the table. A later join is not this hold's."""
    until: Instant


class Queues:
    """The tables of matchmaking's series, tickets and holds."""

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

    def hold(self, hold: Hold) -> None:
        anew = "DO UPDATE SET joins = excluded.joins, until = excluded.until"
        newest = "WHERE holds.joins <= excluded.joins"  # A repeat may be of an earlier join.
        with self._database.transaction() as sql:
            sql.insert("holds", [hold], f"ON CONFLICT (game, player) {anew} {newest}")

    def unhold(self, game: str, player: str) -> None:
        own = "FROM holds WHERE game = ? AND player = ?"
        if self._database.query(f"SELECT 1 {own}", [game, player]):
            with self._database.transaction() as sql:
                sql.run(f"DELETE {own}", [game, player])

    def lapsed(self, now: Instant, series: str | None = None) -> list[Hold]:
        """Return some of the holds that have run out, in one series or in any."""
        found = self._database.query(
            f"SELECT * FROM holds WHERE until <= ? AND series {'=' if series else '<>'} ? LIMIT ?",
            [now, series or "", _LAPSED_AT_ONCE],
        )
        return [Hold(*row) for row in found]

    def forget(self, lapsed: Sequence[Hold]) -> None:
        """Delete holds that have been acted on, unless they have been renewed meanwhile."""
        unchanged = "DELETE FROM holds WHERE game = ? AND player = ? AND until = ?"
        with self._database.transaction() as sql:
            for hold in sorted(lapsed):
                sql.run(unchanged, [hold.game, hold.player, hold.until])
