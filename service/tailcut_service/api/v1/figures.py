"""The two routes of each subject: its figures, and the facts behind them."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from litestar.handlers import HTTPRouteHandler
from litestar.response.base import ASGIResponse

from tailcut_domain.refusal import invalid
from tailcut_domain.registry import Registry
from tailcut_projections.stats import SUBJECTS
from tailcut_projections.stats.subject import Subject
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Key, Page, Position, page_of, read_cursor
from tailcut_service.api.v1 import spreadsheet
from tailcut_service.api.v1.statistics import read_statistics
from tailcut_service.api.v1.subject_types import (
    StatsQuery,
    fact_type,
    figure_type,
    query_type,
    read_question,
    with_name,
)
from tailcut_service.readmodels.editions import Edition
from tailcut_service.readmodels.fact_tables import tables_of
from tailcut_service.readmodels.figures import Found, Question, facts, figures
from tailcut_service.store.database import Row, Sql

Finder = Callable[[Sql, Edition, Question, Row | None, int], Found]

_CSV_ROWS = 1000
_KEY_TYPES = {int: Position, str: Key}


async def _list_figures(call: Call, query: StatsQuery, question: Question) -> object:
    columns = [*with_name(dict.fromkeys(question.group_by)), *question.subject.measure_types]
    return await _list(call, query, question, figures, question.group_by, columns)


async def _list_facts(call: Call, query: StatsQuery, question: Question) -> object:
    columns = list(with_name(question.subject.columns))
    return await _list(call, query, question, facts, ("place", "number"), columns)


async def _list(
    call: Call,
    query: StatsQuery,
    question: Question,
    finder: Finder,
    key: Sequence[str],
    columns: Sequence[str],
) -> Page[dict[str, Any]] | ASGIResponse:
    async def find(after: Row | None, limit: int) -> Found:
        found = await read_statistics(call, lambda sql, it: finder(sql, it, question, after, limit))
        if "name" in columns:
            names = await call.service.roster.names(item["player"] for _, item in found)
            for _, item in found:
                item["name"] = names.get(item["player"])
        return found

    async def pages(found: Found) -> AsyncIterator[spreadsheet.Items]:
        yield [item for _, item in found]
        while len(found) == _CSV_ROWS:
            found = await find(found[-1][0], _CSV_ROWS)
            yield [item for _, item in found]

    if query.format == "csv":
        first = await find(None, _CSV_ROWS)  # Before the reply begins, so that it can be a 503.
        return spreadsheet.csv_reply(question.subject.name, columns, pages(first))
    types = tables_of(question.subject).types
    shape = tuple.__class_getitem__(tuple(_KEY_TYPES[types[column]] for column in key))
    found = await find(read_cursor(query.cursor, shape), query.limit + 1)
    page = page_of(found, query.limit, lambda entry: entry[0])
    return Page([item for _, item in page.items], page.next)


def _require_known(query: StatsQuery, registry: Registry) -> None:
    """A mistyped filter must not look like a lack of games."""
    if (ruleset := getattr(query, "ruleset", None)) is not None:
        registry.find(ruleset)
    roles = [*registry.roles, "null"]
    if (role := getattr(query, "role", None)) is not None and role not in roles:
        raise invalid(f"There is no role {role[:40]!r}. Choose {', '.join(roles)}.")


def _route(subject: Subject, *, grouped: bool) -> HTTPRouteHandler:
    async def handler(call: Call, query: StatsQuery) -> object:
        _require_known(query, call.service.store.registry)
        lister = _list_figures if grouped else _list_facts
        return await lister(call, query, read_question(subject, query))

    if grouped:
        path, item = f"/v1/stats/{subject.name}", figure_type(subject)
        handler.__name__ = f"list_{subject.name}_figures"
        handler.__doc__ = (
            f"Sum up {subject.about}.\n\nThere is an item for each group, in the order of the "
            "grouped values. Without `group_by` there is one, or none if nothing matches."
        )
    else:
        path, item = f"/v1/stats/{subject.name}/facts", fact_type(subject)
        handler.__name__ = f"list_{subject.name}_facts"
        handler.__doc__ = (
            f"List the {subject.about} behind a figure.\n\nThe filters are the figure's own. "
            "The latest come first, and each names its game."
        )
    handler.__annotations__ |= {
        "query": query_type(subject, grouped=grouped),
        "return": Page[item] | ASGIResponse,  # type: ignore[valid-type]
    }
    as_csv = {spreadsheet.MEDIA_TYPE: "With `format=csv`: a line of column names, then every item."}
    return operation("GET", path, tag="Statistics", other_media=as_csv)(handler)


ROUTES = [_route(subject, grouped=grouped) for subject in SUBJECTS for grouped in (True, False)]
