"""Declaring a subject. Its tables, SQL, routes, query parameters and reply types all follow."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.table.events import AnyId
from tailcut_domain.table.records import Instant
from tailcut_projections.game import GameId
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Measure

_MONTH = "^[0-9]{4}-(0[1-9]|1[0-2])$"

Seats = Annotated[int, Meta(description="How many seats the table had.")]
Day = Annotated[
    str,
    Meta(description="The UTC date on which the game ended.", extra_json_schema={"format": "date"}),
]
Month = Annotated[str, Meta(description="The UTC month in which it ended.", examples=["2026-12"])]


@dataclass(frozen=True)
class Grouping:
    """A column to group by, which is also a filter of the same name."""

    column: str
    accepts: Any = None
    """The filter's type, if that is narrower than the column's."""
    read: Callable[[Any], object] = lambda given: given
    """From the filter's value to the column's. A ValueError says how to write it."""
    ranged: bool = False
    """Whether there are also filters that end in `_min` and `_max`."""
    indexed: bool = False
    """For a column in which each value picks out few facts."""


def between(least: int, most: int) -> Any:
    return Annotated[int, Meta(ge=least, le=most)]


def _read_day(given: str) -> str:
    with suppress(ValueError):
        if date.fromisoformat(given).isoformat() == given:
            return given
    raise ValueError("write a date as 2026-12-25")


def _read_month(given: str) -> str:
    if not re.fullmatch(_MONTH, given):
        raise ValueError("write a month as 2026-12")
    return given


PLAYER = Grouping("player", AnyId)
PERIODS = (
    Grouping("day", read=_read_day),
    Grouping("month", Annotated[str, Meta(extra_json_schema={"pattern": _MONTH})], _read_month),
)


class _Common(Struct):
    game: GameId
    ended_at: Annotated[Instant, Meta(description="When the game ended.")]
    bots: Annotated[bool, Meta(description="Whether a built-in bot made any move in the game.")]


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject:
    """One kind of fact, and all that can be asked about it."""

    name: str
    """Its route is /v1/stats/NAME."""
    revision: int = 1
    """Raise it with any change to the columns, the roll-ups or the facts that a game yields."""
    ruleset: str | None
    """Whose games yield these facts. None means every ruleset's."""
    about: str
    """What the facts are, in the plural."""
    fact: type[Struct]
    """Its fields are the columns: integers, booleans, and text that may be None."""
    facts_of: Callable[[FinishedGame], Iterable[Struct]]
    groupings: tuple[Grouping, ...]
    count: str
    """The name of the measure that counts the facts."""
    measures: tuple[Measure, ...]
    rollups: tuple[tuple[str, ...], ...] = ()
    """Columns to keep running sums by, the fewest rows first. They change only a query's speed."""

    @cached_property
    def columns(self) -> Mapping[str, Any]:
        """The type of each value of a fact, beginning with those that every fact has."""
        fields = (*msgspec.structs.fields(_Common), *msgspec.structs.fields(self.fact))
        return {field.name: field.type for field in fields}

    @cached_property
    def columns_and_periods(self) -> Mapping[str, Any]:
        return {**self.columns, "day": Day, "month": Month}

    @property
    def has_opponents(self) -> bool:
        return {"player", "side"} <= self.columns.keys()

    def rows(self, game: FinishedGame) -> list[tuple[object, ...]]:
        """The game's facts, each in the order of `columns_and_periods`."""
        table = game.table
        if self.ruleset not in (None, table.ruleset.name):
            return []
        common, periods = (table.id, table.at, game.bots), (table.at[:10], table.at[:7])
        return [(*common, *msgspec.structs.astuple(it), *periods) for it in self.facts_of(game)]

    @cached_property
    def measure_types(self) -> Mapping[str, Any]:
        types = {self.count: Annotated[int, Meta(description=f"How many {self.about}.")]}
        return types | {
            name: it for measure in self.measures for name, it in measure.fields.items()
        }

    def measured(self, facts: int, totals: Iterable[int]) -> dict[str, float]:
        """The measures of some facts, given the total of each measure's column over them."""
        values: list[float] = [facts]
        for measure, total in zip(self.measures, totals, strict=True):
            values += measure.values(total, facts)
        return dict(zip(self.measure_types, values, strict=True))
