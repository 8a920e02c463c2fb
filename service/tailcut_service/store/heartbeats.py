"""How promptly each server is answering, so that none times out a move that another still holds."""

from typing import NamedTuple

from tailcut_service.store.database import Database

_FORGOTTEN_AFTER_MS = 86_400_000
_STARTING, _STARTING_MS = "starting ", 25_000


class Heartbeat(NamedTuple):
    """How promptly one server is answering. Its times are in milliseconds from 1970."""

    answered: int
    """The time by which the server has dealt with every move that had reached it."""
    recovered: int
    """When the server last came back from a stall or an outage."""


class Heartbeats:
    """The table of the busy servers' heartbeats."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def beat(self, server: str, heartbeat: Heartbeat) -> None:
        with self._database.transaction() as sql:
            sql.insert(
                "heartbeats",
                [(server, *heartbeat)],
                "ON CONFLICT (server) DO UPDATE "
                "SET answered = excluded.answered, recovered = excluded.recovered",
            )

    def starting(self, start_id: str, now: int) -> None:
        """Hold up the others' time-outs, for a server that listens but cannot yet answer."""
        self.beat(_STARTING + start_id, Heartbeat(now, 0))

    def started(self, start_id: str, now: int) -> None:
        self.stop(_STARTING + start_id, now)

    def stop(self, server: str, now: int) -> None:
        with self._database.transaction() as sql:
            statement = "DELETE FROM heartbeats WHERE server = ? OR answered < ?"
            sql.run(statement, [server, now - _FORGOTTEN_AFTER_MS])

    def of_others(self, server: str, since: int, until: int) -> list[Heartbeat]:
        found = self._database.query(
            "SELECT answered, recovered FROM heartbeats "
            "WHERE server <> ? AND answered <= ? "
            "AND (answered >= ? OR (answered >= ? AND server LIKE ?))",
            [server, until, since, since - _STARTING_MS, f"{_STARTING}%"],
        )
        return [Heartbeat(*row) for row in found]
