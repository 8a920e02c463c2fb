"""Statements that read the same on SQLite and on PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

Row = tuple[Any, ...]

_MOST_PARAMETERS = 10_000


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The little that must be said differently."""

    name: Literal["sqlite", "postgresql"]
    position: str
    """The column of the log that orders it."""
    tracking_table: str
    integer: str
    real: str
    text: str
    """The type of text that sorts by its bytes."""
    as_in_the_log: str
    """What must follow such text, for a comparison with the log's to use the log's index."""
    clustered: str
    """What ends CREATE TABLE if the rows are to be stored by a key that is not one integer."""
    skip_locked: str
    """What ends a SELECT that takes its rows for an update, and waits for none."""
    first_of_month: str
    """With `{0}` for a day's ordinal, as Python counts them: that of the first of its month."""


class Statement(NamedTuple):
    text: str
    parameters: Sequence[object] = ()


def marks(values: Sequence[object]) -> str:
    """A placeholder for each value, as in `IN (?, ?)`."""
    return ", ".join("?" * len(values))


def inserts(table: str, rows: Sequence[Row], clause: str = "") -> Iterator[Statement]:
    """Whole rows, many to a statement: each one costs a turn at the interpreter lock."""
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
        """The rows of a query that are too many to hold at once."""

    @abstractmethod
    def track(self, name: str, position: int) -> None:
        """Move a read model's tracking record forward, as part of this transaction."""

    @abstractmethod
    def table_names(self) -> set[str]: ...

    def insert(self, table: str, rows: Sequence[Row], clause: str = "") -> None:
        for statement in inserts(table, rows, clause):
            self.run(*statement)
