"""Read models, and their editions: the sets of tables that are built from them.

An edition is named for its model, the model's schema and a number, as in
`tailcut_games_3f9a01bc_2`. It exists exactly as long as it has a tracking record. So two releases
with different schemas each have their own, and a rebuild works beside the one in use. Of a schema's
editions, the one in use has the lowest number.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from eventsourcing.persistence import Notification

from tailcut_service.readmodels.dialects import Layout
from tailcut_service.store.database import Database, Sql
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.store import Store

T = TypeVar("T")


class Edition(NamedTuple):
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
    """Raise it when the same tables are to hold different rows."""
    tables: Mapping[str, Layout]
    topics: tuple[str, ...]
    """The types of event that it follows."""
    page: int
    """How many of those go into one commit, which on SQLite holds up moves."""
    project: Callable[[Store, Edition, Sequence[Notification]], Callable[[Sql], None]]
    """Works out a page's changes and returns what writes them, so the lock is held briefly."""

    @cached_property
    def series(self) -> str:
        digest = hashlib.sha256(repr((self.revision, self.topics, self.tables)).encode())
        return f"tailcut_{self.name}_{digest.hexdigest()[:8]}"


def positions(database: Database, sql: Sql | None = None) -> dict[str, int]:
    """How far in the log every edition has got, by name."""
    statement = f"SELECT application_name, notification_id FROM {database.tracking_table}"
    return dict(sql.run(statement) if sql else database.query(statement))


def editions(database: Database, model: ReadModel, sql: Sql | None = None) -> dict[Edition, int]:
    """The model's editions with their positions, the one in use first."""
    found = {
        Edition(model.series, int(name.rpartition("_")[2])): position
        for name, position in positions(database, sql).items()
        if name.startswith(f"{model.series}_")
    }
    return dict(sorted(found.items()))


def read(database: Database, model: ReadModel, reader: Callable[[Sql, Edition], T]) -> T:
    """Read one moment of the edition in use, and start again if a rebuild takes it away."""
    while True:
        edition = None
        try:
            with database.snapshot() as sql:
                edition = next(iter(editions(database, model, sql)), None)
                if edition is None:
                    raise Unavailable(f"The {model.name} tables are being built.")
                return reader(sql, edition)
        except Unavailable:
            raise
        except StoreError:
            if edition is None or edition in editions(database, model):
                raise
