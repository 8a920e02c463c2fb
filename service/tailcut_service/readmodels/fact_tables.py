"""The tables that a subject's declaration leads to: one of facts, and some of running sums."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec import inspect

from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.subject import Subject
from tailcut_service.readmodels.dialects import Layout
from tailcut_service.readmodels.editions import Edition
from tailcut_service.store.database import Row, Sql


def to_column(value: object) -> object:
    """The databases differ over booleans, and over how null sorts and behaves in a key."""
    return "" if value is None else int(value) if isinstance(value, bool) else value


class FactTables:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        shapes = {name: _shape(kind) for name, kind in subject.columns_and_periods.items()}
        self._booleans = {name for name, it in shapes.items() if isinstance(it, inspect.BoolType)}
        # `place` is the log position of the game's end, and `number` counts its facts.
        self.types: dict[str, type] = {"place": int, "number": int} | {
            name: int if isinstance(shape, inspect.IntType | inspect.BoolType) else str
            for name, shape in shapes.items()
        }
        self.rollups = {f"{subject.name}_{n}": key for n, key in enumerate(subject.rollups)}
        self.sums = ["facts", *(f"total_{measure.column}" for measure in subject.measures)]

    def layouts(self) -> dict[str, Layout]:
        indexes = ["ended_at"]
        if "player" in self.types:
            # It holds all that a figure can need, since one player's facts lie far apart.
            needed = ["player", "place", "number", "ended_at", "bots"]
            needed += [it.column for it in (*self.subject.groupings, *self.subject.measures)]
            needed += ["side"] if self.subject.has_opponents else []
            indexes.append(", ".join(dict.fromkeys(needed)))
        layouts = {self.subject.name: Layout(self.types, ("place", "number"), tuple(indexes))}
        for name, key in self.rollups.items():
            columns = {column: self.types[column] for column in key} | dict.fromkeys(self.sums, int)
            layouts[name] = Layout(columns, key)
        return layouts

    def from_columns(self, names: Sequence[str], row: Row) -> dict[str, Any]:
        return {
            name: bool(value) if name in self._booleans else None if value == "" else value
            for name, value in zip(names, row, strict=False)
        }

    def adding(self, edition: Edition, games: Mapping[int, FinishedGame]) -> Callable[[Sql], None]:
        """What stores the facts of these games, by place, and adds them to the running sums."""
        stored = [
            (place, number, *map(to_column, row))
            for place, game in games.items()
            for number, row in enumerate(self.subject.rows(game))
        ]
        summed = {name: self._sum(stored, key) for name, key in self.rollups.items()}

        def write(sql: Sql) -> None:
            sql.insert(edition.table(self.subject.name), stored)
            for name, key in self.rollups.items():
                table = edition.table(name)
                added = ", ".join(f"{it} = {table}.{it} + excluded.{it}" for it in self.sums)
                clause = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {added}"
                sql.insert(table, summed[name], clause)

        return write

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


tables_of = cache(FactTables)


def _shape(annotation: Any) -> inspect.Type:
    shape = inspect.type_info(annotation)
    return shape.type if isinstance(shape, inspect.Metadata) else shape
