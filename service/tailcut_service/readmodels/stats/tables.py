"""The tables that a subject's declaration leads to: one of facts, and some of running sums."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import inspect

from tailcut_projections.stats import SUBJECTS
from tailcut_projections.stats.subject import Subject
from tailcut_service.readmodels.finished import finished_game, next_endings
from tailcut_service.readmodels.generations import Generation, ReadModel
from tailcut_service.readmodels.layout import Layout, storable
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store.log import Entry
from tailcut_service.store.sql import Row, Statement, inserts
from tailcut_service.store.store import Store

FACTS = "facts"


def to_column(value: object) -> object:
    """The databases differ over booleans, and over how null sorts and behaves in a key."""
    return "" if value is None else int(value) if isinstance(value, bool) else value


class FactTables:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        shapes = {name: _shape(kind) for name, kind in subject.columns_and_periods.items()}
        self._booleans = {name for name, it in shapes.items() if isinstance(it, inspect.BoolType)}
        # `ending` is the log position of the game's end, and `number` counts its facts.
        self.types: dict[str, type] = {"ending": int, "number": int} | {
            name: int if isinstance(shape, inspect.IntType | inspect.BoolType) else str
            for name, shape in shapes.items()
        }
        self.rollups = {f"sums_{n}": key for n, key in enumerate(subject.rollups)}
        self.sums = ["facts", *(f"total_{measure.column}" for measure in subject.measures)]
        self.model = ReadModel(
            name=subject.name,
            revision=subject.revision,
            tables=self._layouts(),
            next_page=next_endings,
            project=partial(_project, subject.name),
        )

    def _layouts(self) -> dict[str, Layout]:
        indexed = [it.column for it in self.subject.groupings if it.indexed]
        indexes = ["ended_at", *(f"{column}, ending, number" for column in indexed)]
        if "player" in self.types:
            # It holds all that a figure can need, since one player's facts lie far apart.
            needed = ["player", "ending", "number", "ended_at", "bots"]
            needed += [it.column for it in self.subject.groupings if not it.indexed]
            needed += [it.column for it in self.subject.measures]
            needed += ["side"] if self.subject.has_opponents else []
            indexes.append(", ".join(dict.fromkeys(needed)))
        layouts = {FACTS: Layout(self.types, ("ending", "number"), tuple(indexes))}
        for name, key in self.rollups.items():
            columns = {column: self.types[column] for column in key} | dict.fromkeys(self.sums, int)
            layouts[name] = Layout(columns, key)
        return layouts

    def from_columns(self, names: Sequence[str], row: Row) -> dict[str, Any]:
        return {
            name: bool(value) if name in self._booleans else None if value == "" else value
            for name, value in zip(names, row, strict=False)
        }

    def changes(
        self, store: Store, generation: Generation, page: Sequence[Entry]
    ) -> list[Statement]:
        """What stores the facts of these games, and adds them to the running sums."""
        stored: list[Row] = []
        for ending in page:
            with setting_aside(ending.game):
                if game := finished_game(store.log, ending):
                    stored += [
                        (ending.position, number, *[storable(to_column(it)) for it in row])
                        for number, row in enumerate(self.subject.rows(game))
                    ]
        changes = list(inserts(generation.table(FACTS), stored))
        for name, key in self.rollups.items():
            table = generation.table(name)
            added = ", ".join(f"{it} = {table}.{it} + excluded.{it}" for it in self.sums)
            clause = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {added}"
            changes += inserts(table, self._sum(stored, key), clause)
        return changes

    def _sum(self, rows: Sequence[Row], key: Sequence[str]) -> list[Row]:
        names = list(self.types)
        keyed = [names.index(column) for column in key]
        measured = [names.index(measure.column) for measure in self.subject.measures]
        groups: dict[Row, list[Row]] = {}
        for row in rows:
            groups.setdefault(tuple([row[at] for at in keyed]), []).append(row)
        return [
            (*group, len(facts), *[sum([fact[at] for fact in facts]) for at in measured])
            for group, facts in groups.items()
        ]


def _shape(annotation: Any) -> inspect.Type:
    shape = inspect.type_info(annotation)
    return shape.type if isinstance(shape, inspect.Metadata) else shape


def _project(
    name: str, store: Store, generation: Generation, page: Sequence[Entry]
) -> list[Statement]:
    return FACT_TABLES[name].changes(store, generation, page)


FACT_TABLES = {subject.name: FactTables(subject) for subject in SUBJECTS}
