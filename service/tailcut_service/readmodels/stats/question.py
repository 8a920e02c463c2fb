"""A question about a subject, and which of its tables can answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import NamedTuple

from tailcut_domain.table.records import Instant
from tailcut_projections.stats.periods import PERIODS, begins, start_of
from tailcut_service.readmodels.generations import Generation
from tailcut_service.readmodels.stats.tables import (
    FACT_TABLES,
    FACTS,
    GAMES,
    TIME,
    FactTables,
    Sums,
    to_column,
)
from tailcut_service.store.sql import Sql

Condition = tuple[str, str, object]
"""A column, a comparison and a value."""


class Selection(NamedTuple):
    """The part of a query that picks the rows for a question."""

    clauses: str
    """The query's FROM and WHERE clauses."""
    parameters: list[object]
    ending: str = ""
    """The column by which to order facts, which belongs to the table that is walked."""


@dataclass(frozen=True)
class Question:
    """The filters and groupings that a client has asked for, over one subject of statistics."""

    subject: str
    conditions: Sequence[Condition] = ()
    opponent: str | None = None
    group_by: Sequence[str] = ()
    ends: Sequence[tuple[str, Instant]] = ()
    """Comparisons that a game's end must pass: `>=` or `<`."""
    zone: tzinfo = UTC

    @property
    def tables(self) -> FactTables:
        return FACT_TABLES[self.subject]

    def of_sums(self, generation: Generation) -> Selection | None:
        """Return the selection from the first table of running sums that can answer, if any can."""
        for name, sums in self.tables.rollups.items():
            if self._is_answered_by(sums):
                conditions = [
                    *self.conditions,
                    *((TIME, test, start_of(at, "quarter")) for test, at in self.ends),
                    *([("opponent", "=", self.opponent)] if self.opponent else []),
                ]
                return _selection(generation.table(name), conditions)
        return None

    def _is_answered_by(self, sums: Sums) -> bool:
        periods = PERIODS.keys() & self.group_by
        needed = {*self.group_by, *(column for column, _, _ in self.conditions)} - periods
        if not needed <= set(sums.key) or bool(self.opponent) != ("opponent" in sums.key):
            return False
        if sums.grain is None:
            return not (periods or self.ends)
        if not all(begins(at, sums.grain) for _, at in self.ends):
            return False
        in_utc = self.zone is UTC and (sums.grain == "day" or periods == {"month"})
        return not periods or sums.grain == "quarter" or in_utc

    def of_facts(self, sql: Sql, generation: Generation) -> Selection:
        """Return the selection from the facts themselves.

        SQLite joins in the order written, and uses no index for a column inside an expression.
        """
        games, facts = generation.table(GAMES), generation.table(FACTS)
        conditions = [*self.conditions, *(("ended_at", test, at) for test, at in self.ends)]
        picks = self.tables.indexed & {column for column, _, value in conditions if value}
        facts_first = "tag" not in picks and not picks.isdisjoint(self.tables.subject.own_columns)
        source = [f"{games} AS g", f"{facts} AS f"][:: -1 if facts_first else 1]
        ending, tests = "f.ending" if facts_first else "g.ending", ["g.ending = f.ending"]
        if self.ends:
            # Positions nearly follow times, so these bounds let it walk the table in order.
            ends = _selection(games, conditions[len(self.conditions) :])
            ((first, last),) = sql.run(
                f"SELECT MIN(ending), MAX(ending) {ends.clauses}", ends.parameters
            )
            conditions[len(self.conditions) :] = [("ended_at || ''", *it) for it in self.ends]
            conditions += [(ending, ">=", first or 0), (ending, "<=", last or 0)]
        if "tag" in picks:
            conditions = [
                ("creator || ''", *it[1:]) if it[0] == "creator" else it for it in conditions
            ]
        selection = _selection(" CROSS JOIN ".join(source), conditions, tests)._replace(
            ending=ending
        )
        return self._against_opponent(facts, selection) if self.opponent else selection

    def _against_opponent(self, facts: str, selection: Selection) -> Selection:
        """Narrow a selection to games against the opponent. A bot may be on several sides."""
        if any(column == "player" for column, _, _ in self.conditions):
            met = f"SELECT 1 FROM {facts} AS o WHERE o.ending = f.ending AND o.side <> f.side"
            clauses = f"{selection.clauses} AND EXISTS ({met} AND o.player = ?)"
            return Selection(clauses, [*selection.parameters, self.opponent], selection.ending)
        meetings = (
            "(SELECT ending AS met, MIN(side) AS first_side, MAX(side) AS last_side "
            f"FROM {facts} WHERE player = ? GROUP BY ending) AS meetings"
        )
        clauses = selection.clauses.replace("FROM ", f"FROM {meetings} CROSS JOIN ", 1)
        test = f"{selection.ending} = met AND (side <> first_side OR side <> last_side)"
        return Selection(f"{clauses} AND {test}", [self.opponent, *selection.parameters], "met")


def _selection(
    source: str, conditions: Sequence[Condition], tests: Sequence[str] = ()
) -> Selection:
    tests = [*tests, *(f"{column} {comparison} ?" for column, comparison, _ in conditions)]
    parameters = [to_column(value) for _, _, value in conditions]
    return Selection(f"FROM {source} WHERE {' AND '.join(tests) or 'TRUE'}", parameters)
