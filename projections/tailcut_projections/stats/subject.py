"""Declaring a subject. Its tables, SQL, routes, query parameters and reply types all follow."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from tailcut_domain.cards import read_rank
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import AnyId
from tailcut_domain.table.notes import Tag, tidy_tag
from tailcut_projections.stats.measures import Measure
from tailcut_projections.stats.periods import PERIODS, Grain
from tailcut_projections.stats.tables import FlatTable, GameRow

_OF_EVERY_GAME = ("game", "ended_at", "bots")
_FURTHER = ("standard", "creator", "tag")


@dataclass(frozen=True)
class Grouping:
    """A column to group by, which is also a filter of the same name."""

    column: str
    accepts: Any = None
    """The filter's type, if that is narrower than the column's."""
    read: Callable[[Any], object] = lambda given: given
    """The function from the filter's value to the column's. Its ValueError says what to write."""
    ranged: bool = False
    """Whether there are also filters that end in `_min` and `_max`."""
    indexed: bool = False
    """Whether the column has an index, which pays if each value picks out few facts."""


class Rollup(NamedTuple):
    """Running sums that only speed queries up. Each roll-up also goes by `bots` and `standard`."""

    columns: str
    """The columns to group by, spaced. `opponent` counts a fact once for each opposing player."""
    grain: Grain | None = None


def between(least: int, most: int) -> Any:
    return Annotated[int, Meta(ge=least, le=most)]


def or_null(read: Callable[[Any], object] = str) -> Callable[[Any], object]:
    return lambda given: None if given == "null" else read(given)


def by_rank(column: str) -> Grouping:
    pattern = "^([AKQJTakqjt2-9]|10|[Jj][Kk]|[Jj][Oo][Kk][Ee][Rr]|null)$"
    rank = Annotated[str, Meta(extra_json_schema={"pattern": pattern})]
    return Grouping(column, rank, or_null(read_rank))


PLAYER = Grouping("player", AnyId, indexed=True)
PARTNER = Grouping("partner", AnyId, or_null())
_COMMON = (
    Grouping("standard"),
    Grouping("creator", AnyId, indexed=True),
    Grouping("tag", Tag, or_null(tidy_tag), indexed=True),
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """A topic of statistics, such as Snoozer's rounds, with its table and the queries it allows."""

    name: str
    """The subject's name, as in its route /v1/stats/NAME."""
    revision: int = 1
    """A number to raise with any change to the columns, the roll-ups or a game's facts."""
    about: str
    """What the facts are, in the plural."""
    table: FlatTable
    """The table whose rows are the facts. Fields are integers, booleans, or text or None."""
    order: str
    """The columns that come first, with spaces between. These may also be a GameRow's or options.

    Programs may read a CSV by position, so nothing here is ever moved.
    """
    last: tuple[str, ...] = ()
    """The columns that were added after a release, and so come after all the others."""
    own_groupings: tuple[Grouping, ...]
    count: str
    """The name of the measure that counts the facts."""
    measures: tuple[Measure, ...]
    rollups: tuple[Rollup, ...] = ()
    """The roll-ups, starting with the one that has the fewest rows."""

    @cached_property
    def groupings(self) -> tuple[Grouping, ...]:
        return (*self.own_groupings, *_COMMON)

    @cached_property
    def own_columns(self) -> Mapping[str, Any]:
        return _types(self.table.row)

    @cached_property
    def columns(self) -> Mapping[str, Any]:
        """The type of each value of a fact, with those that it has from its game."""
        ruleset = self.table.ruleset
        options = _types(RULESETS.find(ruleset).options_type) if ruleset else {}
        known = options | _types(GameRow) | dict(self.own_columns)
        own = [name for name in self.own_columns if name not in self.last]
        names = *_OF_EVERY_GAME, *self.order.split(), *own, *_FURTHER, *self.last
        return {name: known[name] for name in names}

    @cached_property
    def groupable(self) -> Mapping[str, Any]:
        """The columns and periods that facts can be grouped by, with their types."""
        columns = {it.column: self.columns[it.column] for it in self.groupings}
        return columns | {name: period.kind for name, period in PERIODS.items()}

    @property
    def has_opponents(self) -> bool:
        return {"player", "side"} <= self.columns.keys()

    @cached_property
    def measure_types(self) -> Mapping[str, Any]:
        types = {self.count: Annotated[int, Meta(description=f"How many {self.about}.")]}
        return types | {
            name: it for measure in self.measures for name, it in measure.fields.items()
        }

    @cached_property
    def summed(self) -> list[str]:
        """The columns whose totals the measures come from."""
        return list(dict.fromkeys(measure.column for measure in self.measures))

    def measured(self, facts: int, totals: Iterable[int]) -> dict[str, float]:
        """Return the measures of some facts, given the total of each of `summed` over them."""
        values: list[float] = [facts]
        total_of = dict(zip(self.summed, totals, strict=True))
        for measure in self.measures:
            values += measure.values(total_of[measure.column], facts)
        return dict(zip(self.measure_types, values, strict=True))


def _types(row: Any) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(row)}
