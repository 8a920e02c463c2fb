"""The event log: every game's stream, in one order of commits."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from eventsourcing.persistence import Notification, StoredEvent
from msgspec import Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold
from tailcut_service.store import rows
from tailcut_service.store.database import Database
from tailcut_service.store.errors import Conflict, Damaged, StoreError, Unavailable

_PROMPT_SECONDS = 1
_LAST_VERSION = 2**62

Write = Sequence[StoredEvent]
"""Consecutive rows of one game, which are stored together or not at all."""


class Appended(Struct, frozen=True):
    lost: set[int]
    """The writes, by index, whose first version somebody else had taken."""
    positions: Sequence[int]
    """Where in the log the other writes' rows went, if that is known."""


class StoredGame(Struct, frozen=True):
    """A game read back from the log."""

    first: Table
    """As it stood after its first record."""
    seed: bytes
    records: list[Record]

    def folded(self) -> Table:
        with reading(self.first.id):
            return fold(self.first, self.records[1:])


@contextmanager
def reading(game_id: str) -> Iterator[None]:
    """Names the game when its rows do not decode, or do not fold."""
    try:
        yield
    except Refusal as refusal:  # Of its ruleset or its options.
        raise StoreError(f"The game {game_id} is from a newer release. {refusal.detail}") from None
    except (msgspec.DecodeError, ValueError, LookupError, TypeError) as error:
        raise Damaged(game_id) from error


def no_such_game() -> Refusal:
    return Refusal("not_found", "There is no game with that id. Check the id.")


class Log:
    def __init__(self, database: Database, registry: Registry) -> None:
        self._database = database
        self._registry = registry

    def append(self, writes: Sequence[Write]) -> Appended:
        """Store the writes in one transaction, leaving out those that lose a race."""
        pending = dict(enumerate(writes))
        lost: set[int] = set()
        in_doubt, started = False, time.monotonic()
        while pending:
            try:
                with self._database.guarded():
                    events = [event for write in pending.values() for event in write]
                    return Appended(lost, self._database.appender.insert_events(events) or ())
            except Unavailable:
                # The connection may only have been stale, or only the acknowledgement lost.
                if in_doubt or time.monotonic() - started > _PROMPT_SECONDS:
                    raise
                self._require_predecessors(writes)
                in_doubt = True
            except Conflict:
                taken = self._taken(pending)
                if not taken:
                    raise
                for index, found in taken.items():
                    # Equal rows prove nothing by themselves: a rival may make the same move.
                    if not (in_doubt and found == [event.state for event in pending[index]]):
                        lost.add(index)
                    del pending[index]
        return Appended(lost, ())

    def _require_predecessors(self, writes: Sequence[Write]) -> None:
        """The recorders accept gaps, and after a failover the log may lack what a write follows."""
        for write in writes:
            before = write[0].originator_version - 1
            if before and not self.read(str(write[0].originator_id), before - 1, before):
                raise Unavailable("The database has lost records that a write was to follow.")

    def _taken(self, writes: dict[int, Write]) -> dict[int, list[bytes]]:
        """The rows that already stand where each write was to go."""
        found = {
            index: self.read(
                str(write[0].originator_id),
                after=write[0].originator_version - 1,
                upto=write[-1].originator_version,
            )
            for index, write in writes.items()
        }
        return {index: stored for index, stored in found.items() if stored}

    def read(self, game_id: str, after: int = 0, upto: int | None = None) -> list[bytes]:
        """A game's rows as they were stored, secrets included."""
        # The recorder's own query wraps each row in an object, which takes five times as long.
        return self._database.states(
            "SELECT state FROM stored_events WHERE originator_id = ? "
            "AND originator_version > ? AND originator_version <= ? ORDER BY originator_version",
            [game_id, after, _LAST_VERSION if upto is None else upto],
        )

    def game(self, game_id: str, upto: int | None = None) -> StoredGame:
        return self.decode(game_id, self.read(game_id, upto=upto))

    def decode(self, game_id: str, stored: Sequence[bytes]) -> StoredGame:
        """A game from its rows, the first among them."""
        if not stored:
            raise no_such_game()
        with reading(game_id):
            first, seed = rows.opening(game_id, stored[0], self._registry)
            return StoredGame(first, seed, rows.decode(first.ruleset, stored))

    def tail(
        self, after: int, limit: int, *, upto: int | None = None, topics: Sequence[str] = ()
    ) -> Sequence[Notification]:
        """Rows of all games in log order, optionally of some event types only."""
        with self._database.guarded():
            return self._database.reader.select_notifications(after + 1, limit, upto, topics)

    def head(self) -> int:
        """The position of the last row. Positions rise with each commit, and may have gaps."""
        with self._database.guarded():
            return self._database.reader.max_notification_id() or 0
