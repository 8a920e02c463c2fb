"""Statements that read the same on SQLite and on PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

from eventsourcing.persistence import Tracking

Row = tuple[Any, ...]

READ_MODEL_PREFIX = "tailcut_"
"""The start of the names of read models' tables and tracking records, and of no other record's."""

_MOST_PARAMETERS = 10_000


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The pieces of SQL that differ between the two databases."""

    name: Literal["sqlite", "postgresql"]
    position: str
    """The column of the log that orders it."""
    tracking_table: str
    integer: str
    real: str
    text: str
    """The type of text that sorts by its bytes."""
    as_in_the_log: str
    """The collation with which `text` must be compared to the log's ids, to use their index."""
    clustered: str
    """The end of a CREATE TABLE whose rows are stored by a key that is not one integer."""
    skip_locked: str
    """The end of a SELECT that takes its rows for an update, and waits for none."""
    last_position: str
    """A query for the highest position that the log has ever given a row, or null."""
    first_of_month: str
    """An expression for the first of the month of day `{0}`, both as Python's ordinals."""


class Statement(NamedTuple):
    """A statement of SQL with its parameters."""

    text: str
    parameters: Sequence[object] = ()


def marks(values: Sequence[object]) -> str:
    """Return a placeholder for each value, as in `IN (?, ?)`."""
    return ", ".join("?" * len(values))


def inserts(table: str, rows: Sequence[Row], clause: str = "") -> Iterator[Statement]:
    """Yield statements that insert many rows each, since each waits for the interpreter lock."""
    step = _MOST_PARAMETERS // len(rows[0]) if rows else 1
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        values = ", ".join([f"({marks(some[0])})"] * len(some))
        yield Statement(f"INSERT INTO {table} VALUES {values} {clause}", [*chain(*some)])


class Sql(ABC):
    """A transaction. Statements mark their parameters with `?` on both kinds of database."""

    dialect: Dialect

    @abstractmethod
    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Execute one statement and return its rows, if it has any."""

    @abstractmethod
    def pages(self, statement: str, size: int) -> Iterator[list[Row]]:
        """Yield in pages the rows of a query that are too many to hold at once."""

    @abstractmethod
    def track(self, tracking: Tracking) -> None:
        """Create a follower's tracking record or move it forward, as part of this transaction."""

    @abstractmethod
    def table_names(self) -> set[str]: ...

    def insert(self, table: str, rows: Sequence[Row], clause: str = "") -> None:
        for statement in inserts(table, rows, clause):
            self.run(*statement)

    def lock(self, name: str) -> None:  # noqa: B027
        """Hold a named lock until the transaction ends. SQLite's one write lock stands for all."""

    def analyze(self, tables: Iterable[str]) -> None:  # noqa: B027
        """Tell the query planner about tables that have just been filled, if it needs telling."""

    def states(self, statement: str, parameters: Sequence[object]) -> list[bytes]:
        """Run a query whose one column is the log's `state`, and return those values."""
        return [state or b"" for (state,) in self.run(statement, parameters)]

    def untrack(self, name: str) -> None:
        """Delete a follower's tracking record."""
        self.run(f"DELETE FROM {self.dialect.tracking_table} WHERE application_name = ?", [name])

    def tracked(self) -> dict[str, int]:
        """Return the log position that each follower has reached, by its tracking record's name."""
        table = self.dialect.tracking_table
        return dict(self.run(f"SELECT application_name, notification_id FROM {table}"))
