"""Read models, and their generations: the sets of tables that are built from them.

A generation is named for its model, the model's revision and schema, and a number, as in
`tailcut_games_r1_3f9a01bc_2`. It exists exactly as long as it has a tracking record. So two
releases with different schemas each have their own, and a rebuild works beside the one in use. Of
a schema's generations, the one in use has the lowest number.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from tailcut_service.readmodels.layout import Layout
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.log import Entry, Log
from tailcut_service.store.sql import Sql, Statement
from tailcut_service.store.store import Store

T = TypeVar("T")


class Generation(NamedTuple):
    series: str
    number: int

    @property
    def name(self) -> str:
        return f"{self.series}_{self.number}"

    def table(self, name: str) -> str:
        return f"{self.name}_{name}"


@dataclass(frozen=True, kw_only=True)
class ReadModel:
    name: str
    revision: int
    """Raise it with any change to the tables or their rows. It tells which release is the newer."""
    tables: Mapping[str, Layout]
    next_page: Callable[[Log, int, int], Sequence[Entry]]
    """The next rows that it follows, between two positions. On SQLite, a commit holds up moves."""
    project: Callable[[Store, Generation, Sequence[Entry]], list[Statement]]
    """Works out a page's changes, perhaps in another process, and writes nothing."""
    is_small: Callable[[Sequence[Entry]], bool] = lambda page: False
    """Whether a page is little enough work for a thread of the server's own."""

    @cached_property
    def series(self) -> str:
        digest = hashlib.sha256(repr(self.tables).encode()).hexdigest()
        return f"tailcut_{self.name}_r{self.revision}_{digest[:8]}"


def positions(database: Database, sql: Sql | None = None) -> dict[str, int]:
    """How far in the log every generation has got, by name."""
    statement = f"SELECT application_name, notification_id FROM {database.dialect.tracking_table}"
    return dict(sql.run(statement) if sql else database.query(statement))


def generations(
    database: Database, model: ReadModel, sql: Sql | None = None
) -> dict[Generation, int]:
    """The model's generations with their positions, the one in use first."""
    found = {
        Generation(model.series, int(name.rpartition("_")[2])): position
        for name, position in positions(database, sql).items()
        if name.startswith(f"{model.series}_")
    }
    return dict(sorted(found.items()))


def read(database: Database, model: ReadModel, reader: Callable[[Sql, Generation], T]) -> T:
    """Read one moment of the generation in use, and start again if a rebuild takes it away."""
    while True:
        generation = None
        try:
            with database.snapshot() as sql:
                generation = next(iter(generations(database, model, sql)), None)
                if generation is None:
                    raise Unavailable(f"The {model.name} tables are being built.")
                return reader(sql, generation)
        except Unavailable:
            raise
        except StoreError:
            if generation is None or generation in generations(database, model):
                raise
