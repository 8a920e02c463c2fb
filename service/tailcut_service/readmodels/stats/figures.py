"""Answers from the facts: one body of SQL, for every subject and both databases."""

from datetime import UTC, date
from typing import Any

from tailcut_projections.stats.periods import PERIODS, QUARTERS_A_DAY, offsets, start_of
from tailcut_service.readmodels.generations import Generation
from tailcut_service.readmodels.stats.question import Question
from tailcut_service.readmodels.stats.tables import GAMES, TIME
from tailcut_service.store.sql import Row, Sql, marks

Found = list[tuple[Row, dict[str, Any]]]
"""The items of a reply, each with the key that a next page would start after."""


def figures(
    sql: Sql, generation: Generation, question: Question, after: Row | None, limit: int
) -> Found:
    """Return the measures of each group, in the order of the grouped values."""
    tables, subject, group_by = question.tables, question.tables.subject, question.group_by
    if selection := question.of_sums(generation):
        sums = [f"SUM({column})" for column in tables.sums]
    else:
        selection = question.of_facts(sql, generation)
        sums = ["COUNT(*)", *(f"SUM({column})" for column in subject.summed)]
    clauses, keys = selection.clauses, list(group_by)
    if PERIODS.keys() & group_by:
        # Summing by day first leaves few rows whose week or month has to be worked out.
        inner = [_local_day(sql, generation, question), *(it for it in keys if it not in PERIODS)]
        named = [f"{it} AS {name}" for it, name in zip(sums, tables.sums, strict=True)]
        days = f"SELECT {', '.join(inner + named)} {clauses} {_grouped(inner)}"
        clauses = f"FROM ({days}) AS days WHERE TRUE"
        month = sql.dialect.first_of_month.format("local_day")
        first_days = {"day": "local_day", "week": "(local_day - 1) / 7 * 7 + 1", "month": month}
        keys, sums = [first_days.get(it, it) for it in keys], [f"SUM({it})" for it in tables.sums]
    if after:
        clauses += f" AND ({', '.join(keys)}) > ({marks(after)})"
    ordered = keys and f"{_grouped(keys)} ORDER BY {', '.join(keys)}"
    rows = sql.run(
        f"SELECT {', '.join(keys + sums)} {clauses} {ordered or ''} LIMIT ?",
        [*selection.parameters, *(after or ()), limit],
    )
    width, found = len(keys), []
    for row in rows:
        if row[width]:  # With no grouping, SQL gives a row even for no facts.
            values = tables.from_columns(group_by, row)
            for name in sorted(PERIODS.keys() & values):
                values[name] = PERIODS[name].name(date.fromordinal(values[name]))
            measured = subject.measured(int(row[width]), map(int, row[width + 1 :]))
            # A grouping and a measure may share a name, as `made` does, and then the first wins.
            found.append((row[:width], values | measured | values))
    return found


def facts(
    sql: Sql, generation: Generation, question: Question, after: Row | None, limit: int
) -> Found:
    """Return the facts that match a question, the latest in the log first."""
    names = list(question.tables.subject.columns)
    clauses, parameters, ending = question.of_facts(sql, generation)
    if after:
        clauses += f" AND {ending} <= ? AND ({ending} < ? OR number < ?)"
        parameters = [*parameters, after[0], *after]
    rows = sql.run(
        f"SELECT {', '.join(names)}, {ending}, number {clauses} "
        f"ORDER BY {ending} DESC, number DESC LIMIT ?",
        [*parameters, limit],
    )
    return [(row[-2:], question.tables.from_columns(names, row)) for row in rows]


def _grouped(columns: list[str]) -> str:
    return f"GROUP BY {', '.join(str(place) for place, _ in enumerate(columns, 1))}"


def _local_day(sql: Sql, generation: Generation, question: Question) -> str:
    """Return SQL for a game's day in the question's zone, whose offsets the databases may lack."""
    offset, games = "0", generation.table(GAMES)
    if question.zone is not UTC:
        (span,) = sql.run(
            f"SELECT (SELECT MIN(ended_at) FROM {games}), (SELECT MAX(ended_at) FROM {games})"
        )
        if all(span):
            (_, first), *later = offsets(question.zone, *(start_of(at, "quarter") for at in span))
            changes = [f"WHEN {TIME} >= {since} THEN {its}" for since, its in reversed(later)]
            offset = f"CASE {' '.join(changes)} ELSE {first} END" if later else f"({first})"
    return f"({TIME} + {offset}) / {QUARTERS_A_DAY} AS local_day"
