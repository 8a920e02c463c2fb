"""The tables that a subject's declaration leads to: its games, its facts, and running sums."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from eventsourcing.persistence import Notification
from msgspec import inspect
from msgspec.structs import asdict

from tailcut_projections.stats import SUBJECTS
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.periods import Grain, start_of
from tailcut_projections.stats.subject import Rollup, Subject
from tailcut_projections.stats.tables import game_values
from tailcut_service.readmodels.finished import finished_games
from tailcut_service.readmodels.generations import Generation, ReadModel
from tailcut_service.readmodels.layout import Layout, storable
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store.sql import Row, Statement, inserts
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

GAMES, FACTS = "games", "facts"
TIME = "quarter"
"""The column with the quarter of an hour of a game's end, or of a longer grain's start."""

Values = dict[str, Any]


class Sums(NamedTuple):
    """The key and the grain of time of one table of running sums."""

    key: tuple[str, ...]
    grain: Grain | None

    @classmethod
    def of(cls, rollup: Rollup) -> "Sums":
        time = [TIME] if rollup.grain else []
        return cls((*time, *rollup.columns.split(), "bots", "standard"), rollup.grain)


class Counted(NamedTuple):
    """A game and its facts, as they are stored."""

    game: Values
    facts: list[Values]


def to_column(value: object) -> object:
    """Return a value as it is stored. The databases differ over booleans and over null in a key."""
    return "" if value is None else int(value) if type(value) is bool else value


class FactTables:
    """The read model of one subject of statistics, and the code that turns games into its rows."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        shapes = {name: _shape(kind) for name, kind in subject.columns.items()}
        self._booleans = {name for name, it in shapes.items() if isinstance(it, inspect.BoolType)}
        # `ending` is the log position of the game's end, and `number` counts its facts.
        self.types: dict[str, type] = {"ending": int, "number": int, TIME: int, "opponent": str} | {
            name: int if isinstance(shape, inspect.IntType | inspect.BoolType) else str
            for name, shape in shapes.items()
        }
        self._of_a_game = [name for name in subject.columns if name not in subject.own_columns]
        self.indexed = {it.column for it in subject.groupings if it.indexed}
        self.rollups = {f"sums_{n}": Sums.of(it) for n, it in enumerate(subject.rollups)}
        self.sums = ["facts", *(f"total_{column}" for column in subject.summed)]
        self.model = ReadModel(
            name=subject.name,
            revision=subject.revision,
            tables=self._layouts(),
            project=partial(_project, subject.name),
        )

    def _layouts(self) -> dict[str, Layout]:
        def layout(key: Sequence[str], rest: Iterable[str], *indexes: str) -> Layout:
            columns = {name: self.types.get(name, int) for name in (*key, *rest)}
            more = [f"{it}, {', '.join(key)}" for it in rest if it in self.indexed]
            return Layout(columns, tuple(key), (*indexes, *more))

        return {
            GAMES: layout(["ending"], [TIME, *self._of_a_game], "ended_at, ending"),
            FACTS: layout(["ending", "number"], self.subject.own_columns),
            **{name: layout(sums.key, self.sums) for name, sums in self.rollups.items()},
        }

    def from_columns(self, names: Sequence[str], row: Row) -> Values:
        return {
            name: bool(value) if name in self._booleans else None if value == "" else value
            for name, value in zip(names, row, strict=False)
        }

    def counted(self, ending: int, game: FinishedGame) -> Counted:
        values, time = game_values(game), start_of(game.table.at, "quarter")
        facts = [_stored(asdict(row)) for row in self.subject.table.rows(game)]
        shared = _stored({name: values[name] for name in self._of_a_game}) if facts else {}
        return Counted({"ending": ending, TIME: time, **shared}, facts)

    def changes(self, generation: Generation, games: Sequence[Counted]) -> list[Statement]:
        """Return the statements that store these games' facts and add them to the running sums."""
        games = [it for it in games if it.facts]
        facts = [
            (game["ending"], number, *fact.values())
            for game, its_facts in games
            for number, fact in enumerate(its_facts)
        ]
        changes = [
            *inserts(generation.table(GAMES), [tuple(it.game.values()) for it in games]),
            *inserts(generation.table(FACTS), facts),
        ]
        for name, sums in self.rollups.items():
            table = generation.table(name)
            added = ", ".join(f"{it} = {table}.{it} + excluded.{it}" for it in self.sums)
            clause = f"ON CONFLICT ({', '.join(sums.key)}) DO UPDATE SET {added}"
            changes += inserts(table, self._sum(games, sums), clause)
        return changes

    def _sum(self, games: Sequence[Counted], sums: Sums) -> list[Row]:
        key_of, groups = itemgetter(*sums.key), defaultdict(list)
        for game, facts in games:
            values = game | {TIME: start_of(game["ended_at"], sums.grain or "quarter")}
            for fact in _by_opponent(facts) if "opponent" in sums.key else facts:
                values |= fact
                groups[key_of(values)].append(fact)
        totals = list(map(itemgetter, self.subject.summed))
        return [
            (*key, len(facts), *[sum(map(total, facts)) for total in totals])
            for key, facts in groups.items()
        ]


def _stored(values: Values) -> Values:
    return {name: storable(to_column(value)) for name, value in values.items()}


def _by_opponent(facts: Sequence[Values]) -> list[Values]:
    """Return each fact once for each opponent. A bot that holds several seats is one opponent."""
    return [
        fact | {"opponent": opponent}
        for fact in facts
        for opponent in sorted({it["player"] for it in facts if it["side"] != fact["side"]})
    ]


def _shape(annotation: Any) -> inspect.Type:
    shape = inspect.type_info(annotation)
    return shape.type if isinstance(shape, inspect.Metadata) else shape


def _project(
    name: str, store: Store, generation: Generation, batch: Sequence[Notification]
) -> list[Statement]:
    tables, games = FACT_TABLES[name], []
    for ending, game in finished_games(store, batch):
        with setting_aside(), audited_on_failure(store, game.table.id):
            games.append(tables.counted(ending, game))
    return tables.changes(generation, games)


FACT_TABLES = {subject.name: FactTables(subject) for subject in SUBJECTS}
