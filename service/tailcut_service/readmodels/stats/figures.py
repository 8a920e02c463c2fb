"""Questions put to the facts: one body of SQL, for every subject and both databases."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tailcut_service.readmodels.generations import Generation
from tailcut_service.readmodels.stats.tables import FACT_TABLES, FACTS, FactTables, to_column
from tailcut_service.store.sql import Row, Sql, marks

Found = list[tuple[Row, dict[str, Any]]]
"""Items, each with the key that the next page starts after."""
Condition = tuple[str, str, object]
"""A column, a comparison and a value."""

_STARTS = {"month": "-01T00:00:00.000Z", "day": "T00:00:00.000Z"}


@dataclass(frozen=True)
class Question:
    subject: str
    conditions: Sequence[Condition] = ()
    opponent: str | None = None
    group_by: Sequence[str] = ()

    @property
    def tables(self) -> FactTables:
        return FACT_TABLES[self.subject]


def figures(
    sql: Sql, generation: Generation, question: Question, after: Row | None, limit: int
) -> Found:
    """The measures of each group, in the order of the grouped values."""
    tables, groups = question.tables, ", ".join(question.group_by)
    subject = tables.subject
    table, conditions = _source(question, tables.rollups)
    if table in tables.rollups:
        sums = [f"SUM({column})" for column in tables.sums]
    else:
        sums = ["COUNT(*)", *(f"SUM({measure.column})" for measure in subject.measures)]
    selection, parameters = _selection(generation, table, conditions, question.opponent)
    if after:
        selection += f" AND ({groups}) > ({marks(after)})"
    rows = sql.run(
        f"SELECT {', '.join([*question.group_by, *sums])} {selection} "
        f"{groups and f'GROUP BY {groups} ORDER BY {groups}'} LIMIT ?",
        [*parameters, *(after or ()), limit],
    )
    width, found = len(question.group_by), []
    for row in rows:
        if row[width]:  # With no grouping, SQL gives a row even for no facts.
            measured = subject.measured(int(row[width]), map(int, row[width + 1 :]))
            found.append((row[:width], tables.from_columns(question.group_by, row) | measured))
    return found


def facts(
    sql: Sql, generation: Generation, question: Question, after: Row | None, limit: int
) -> Found:
    """The facts themselves, the latest in the log first."""
    names = list(question.tables.subject.columns)
    conditions = _by_time(question.conditions)
    selection, parameters = _selection(generation, FACTS, conditions, question.opponent)
    if after:
        selection += " AND (ending, number) < (?, ?)"
    rows = sql.run(
        f"SELECT {', '.join(names)}, ending, number {selection} "
        "ORDER BY ending DESC, number DESC LIMIT ?",
        [*parameters, *(after or ()), limit],
    )
    return [(row[-2:], question.tables.from_columns(names, row)) for row in rows]


def _source(
    question: Question, rollups: Mapping[str, Collection[str]]
) -> tuple[str, Sequence[Condition]]:
    """The first roll-up that can answer, or else the facts; with the conditions in its terms."""
    if question.opponent is None:
        for table, columns in rollups.items():
            conditions = [_by_period(condition, columns) for condition in question.conditions]
            if {*question.group_by, *(column for column, _, _ in conditions)} <= set(columns):
                return table, conditions
    return FACTS, _by_time(question.conditions)


def _by_period(condition: Condition, columns: Collection[str]) -> Condition:
    """A bound that falls on the start of a month or a day can be tested against that."""
    column, comparison, value = condition
    for period, start in _STARTS.items():
        if column == "ended_at" and period in columns and str(value).endswith(start):
            return period, comparison, str(value).removesuffix(start)
    return condition


def _by_time(conditions: Sequence[Condition]) -> list[Condition]:
    """A day or a month is also a range of times, for which the facts have an index."""
    ranges: list[Condition] = []
    for period in (value for column, _, value in conditions if column in _STARTS):
        ranges += [("ended_at", ">", period), ("ended_at", "<", f"{period}~")]
    return [*conditions, *ranges]


def _selection(
    generation: Generation, table: str, conditions: Sequence[Condition], opponent: str | None
) -> tuple[str, list[object]]:
    """The FROM and WHERE clauses, with their parameters."""
    source = generation.table(table)
    tests = [f"{column} {comparison} ?" for column, comparison, _ in conditions]
    parameters = [to_column(value) for _, _, value in conditions]
    if opponent is not None:
        # One row for each of the opponent's games, in which a bot may be on several sides.
        source = (
            "(SELECT ending AS met, MIN(side) AS first_side, MAX(side) AS last_side "
            f"FROM {source} WHERE player = ? GROUP BY ending) AS meetings CROSS JOIN {source}"
        )
        tests.append("ending = met AND (side <> first_side OR side <> last_side)")
        parameters.insert(0, opponent)
    return f"FROM {source} WHERE {' AND '.join(tests) or 'TRUE'}", parameters
