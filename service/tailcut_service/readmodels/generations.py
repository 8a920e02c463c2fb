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
from operator import attrgetter
from typing import NamedTuple, Self, TypeVar

from eventsourcing.persistence import Notification, Tracking

from tailcut_domain.table.events import GameEnded
from tailcut_service.readmodels.layout import Layout
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.sql import READ_MODEL_PREFIX, Sql, Statement
from tailcut_service.store.store import Store

T = TypeVar("T")


class Generation(NamedTuple):
    """A numbered copy of a read model's tables, so that a rebuild can fill a new copy.

    The generation's name is also the name of its tracking record.
    """

    series: str
    number: int

    @classmethod
    def named(cls, name: str) -> Self:
        series, _, number = name.rpartition("_")
        return cls(series, int(number))

    @property
    def name(self) -> str:
        return f"{self.series}_{self.number}"

    def table(self, name: str) -> str:
        return f"{self.name}_{name}"


@dataclass(frozen=True, kw_only=True)
class ReadModel:
    """The declaration of some tables that are built from the log, and of how they are filled."""

    name: str
    revision: int
    """A number to raise with any change to the tables or their rows, which orders releases."""
    tables: Mapping[str, Layout]
    project: Callable[[Store, Generation, Sequence[Notification]], list[Statement]]
    """Works out what a batch changes, perhaps in another process, and writes nothing."""
    topics: Sequence[str] = (GameEnded.__name__,)
    batch_size: int = 25
    """The most notifications in one commit, which on SQLite holds up moves."""
    records_read: Callable[[Notification], int] = attrgetter("originator_version")
    """How many of a game's records `project` reads for one notification."""

    @cached_property
    def series(self) -> str:
        digest = hashlib.sha256(repr(self.tables).encode()).hexdigest()
        return f"{READ_MODEL_PREFIX}{self.name}_r{self.revision}_{digest[:8]}"


def generations(sql: Sql, model: ReadModel) -> dict[Generation, int]:
    """Return the model's generations with their log positions, the one in use first."""
    found = {Generation.named(it): at for it, at in sql.tracked().items() if model.series in it}
    return dict(sorted(found.items()))


def current_generations(database: Database, model: ReadModel) -> dict[Generation, int]:
    """Return what `generations` does, outside any transaction."""
    with database.reading() as sql:
        return generations(sql, model)


def add_generation(sql: Sql, model: ReadModel) -> Generation:
    """Create a new, empty generation of a model, which is to replace the others once it is full."""
    sql.lock(model.series)
    last = max((generation.number for generation in generations(sql, model)), default=0)
    new = Generation(model.series, last + 1)
    for name, layout in model.tables.items():
        sql.run(f"DROP TABLE IF EXISTS {new.table(name)}")
        for statement in layout.statements(sql.dialect, new.table(name)):
            sql.run(statement)
    sql.track(Tracking(new.name, 0))
    return new


def read(database: Database, model: ReadModel, reader: Callable[[Sql, Generation], T]) -> T:
    """Read one moment of the generation in use, and start again if a rebuild takes it away."""
    while True:
        generation = None
        try:
            with database.snapshot() as sql:
                generation = next(iter(generations(sql, model)), None)
                if generation is None:
                    raise Unavailable(f"The {model.name} tables are being built.")
                return reader(sql, generation)
        except Unavailable:
            raise
        except StoreError:
            if generation is None or generation in current_generations(database, model):
                raise
