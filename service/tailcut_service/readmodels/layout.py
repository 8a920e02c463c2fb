"""The shape of a read model's table, on either database."""

from dataclasses import dataclass
from typing import TypeVar

from tailcut_service.store.sql import Dialect

T = TypeVar("T")


@dataclass(frozen=True)
class Layout:
    """The columns, key and indexes of one table of a read model."""

    columns: dict[str, type]
    key: tuple[str, ...]
    indexes: tuple[str, ...] = ()
    """The table's indexes, each as a list of columns in SQL."""

    def statements(self, dialect: Dialect, table: str) -> list[str]:
        types = {int: dialect.integer, float: dialect.real, str: dialect.text}
        columns = ", ".join(f"{name} {types[kind]}" for name, kind in self.columns.items())
        storage = dialect.clustered if len(self.key) > 1 else ""
        return [
            f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({', '.join(self.key)})) {storage}",
            *(f"CREATE INDEX {table}_i{n} ON {table} ({it})" for n, it in enumerate(self.indexes)),
        ]


def storable(value: T) -> T:
    """Return the value, or raise if no column can hold it, so that it fails only its own game."""
    if (isinstance(value, int) and abs(value) >= 2**31) or (
        isinstance(value, str) and (len(value) > 200 or "\0" in value)
    ):
        raise ValueError("no column can hold this")
    return value
