"""What the rest of the service needs of a database, whichever kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from eventsourcing import persistence

from tailcut_service.store.errors import Conflict, StoreError, Unavailable

Row = tuple[Any, ...]

_MOST_PARAMETERS = 10_000


def marks(values: Sequence[object]) -> str:
    """A placeholder for each value, as in `IN (?, ?)`."""
    return ", ".join("?" * len(values))


class Sql(ABC):
    """A transaction. Statements mark their parameters with `?` on both kinds of database."""

    @abstractmethod
    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Execute one statement and return its rows, if it has any."""

    @abstractmethod
    def track(self, name: str, position: int) -> None:
        """Move a read model's tracking record forward, as part of this transaction."""

    def insert(self, table: str, rows: Sequence[Row], clause: str = "") -> None:
        """Insert whole rows, many to a statement: each one costs a turn at the interpreter lock."""
        step = _MOST_PARAMETERS // len(rows[0]) if rows else 1
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            values = ", ".join([f"({marks(some[0])})"] * len(some))
            self.run(f"INSERT INTO {table} VALUES {values} {clause}", [*chain.from_iterable(some)])


class Head(NamedTuple):
    """How far the database has got. While this stands still, every cache is current."""

    position: int
    players_revision: int
    reconnected: bool = False
    """Whether the answer came over a new connection, and so perhaps from another server."""


class Pulse(ABC):
    """The event loop's own line to the database, for noticing other processes' writes."""

    @abstractmethod
    async def head(self) -> Head: ...

    @abstractmethod
    async def changed(self) -> None:
        """Return when it is worth asking for the head again."""

    @abstractmethod
    async def close(self) -> None: ...


def head_query(position_column: str) -> str:
    return (
        f"SELECT (SELECT COALESCE(MAX({position_column}), 0) FROM stored_events), "
        "CAST(value AS BIGINT) FROM tailcut_meta WHERE name = 'players_revision'"
    )


class Database(ABC):
    position_column: ClassVar[str]
    """The column of `stored_events` that orders the log."""
    tracking_table: ClassVar[str]
    driver_error: ClassVar[type[Exception]]

    label: str
    """How to name this database to a person."""
    appender: persistence.ApplicationRecorder
    reader: persistence.ApplicationRecorder
    tracker: persistence.TrackingRecorder

    @abstractmethod
    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Run one read-only statement by itself."""

    def states(self, statement: str, parameters: Sequence[object]) -> list[bytes]:
        """Run a query whose one column is the log's `state`."""
        return [state for (state,) in self.query(statement, parameters)]

    @abstractmethod
    def transaction(self, lock: str | None = None) -> AbstractContextManager[Sql]:
        """A durable write. Transactions that name the same lock take turns, across processes."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Sql]:
        """Reads that all see one moment."""

    @abstractmethod
    def table_names(self) -> set[str]: ...

    @abstractmethod
    def is_foreign(self, tables: set[str]) -> bool:
        """Whether these tables, which are not ours, stand in the way of our schema."""

    @abstractmethod
    def create_recorder_tables(self) -> None:
        """Create the log and the tracking table, safely beside others who do the same."""

    @abstractmethod
    def pulse(self) -> Pulse: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _is_outage(self, error: BaseException) -> bool: ...

    @abstractmethod
    def _is_conflict(self, error: BaseException) -> bool: ...

    def _after_outage(self) -> None:  # noqa: B027
        """Drop whatever an outage may have spoiled."""

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn the driver's and the recorders' errors into ours. Bugs pass through."""
        try:
            yield
        except (self.driver_error, persistence.PersistenceError) as error:
            cause = error.__cause__ if isinstance(error.__cause__, self.driver_error) else error
            if self._is_conflict(cause):
                raise Conflict(f"{self.label}: a unique key is taken") from None
            reason = " ".join(str(cause).splitlines()[0].split()) if str(cause) else repr(cause)
            if isinstance(cause, persistence.OperationalError) or self._is_outage(cause):
                self._after_outage()
                raise Unavailable(f"Cannot use {self.label}: {reason}") from None
            raise StoreError(f"Cannot use {self.label}: {reason}") from error
