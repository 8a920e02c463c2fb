"""The two routes of each subject: its figures, and the facts behind them."""

from typing import Any

from litestar.di import NamedDependency
from litestar.handlers import HTTPRouteHandler
from litestar.response.base import ASGIResponse

from tailcut_domain.refusal import invalid
from tailcut_domain.registry import Registry
from tailcut_projections.stats import SUBJECTS
from tailcut_projections.stats.subject import Subject
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Page, Text, page_of, read_cursor
from tailcut_service.api.http.spreadsheets import AS_CSV, Sheet, Tabular, csv_reply
from tailcut_service.api.v1.players import identify_players
from tailcut_service.api.v1.subject_types import (
    fact_type,
    figure_type,
    query_type,
    read_question,
)
from tailcut_service.followers.runner import Followers
from tailcut_service.players.accounts import Accounts
from tailcut_service.readmodels.stats.listings import Listing, json_items, table_rows
from tailcut_service.runtime.fair_queue import FairQueue, Readers

_KEY_TYPES = {int: CursorNumber, str: Text}


async def _page(bulk: FairQueue, listing: Listing, query: Tabular) -> Page[Any]:
    types = listing.question.tables.types
    shape = tuple.__class_getitem__(
        tuple(_KEY_TYPES[types.get(column, int)] for column in listing.key)
    )
    found = await bulk.run(json_items, listing, read_cursor(query.cursor, shape), query.limit + 1)
    page = page_of(found, query.limit, lambda entry: entry[0])
    return Page([item for _, item in page.items], page.next)


def _require_known(query: Tabular, registry: Registry) -> None:
    """Refuse an unknown ruleset or role, so that a mistyped one does not look like no games."""
    if (ruleset := getattr(query, "ruleset", None)) is not None:
        registry.find(ruleset)
    roles = [*registry.roles, "null"]
    if (role := getattr(query, "role", None)) is not None and role not in roles:
        raise invalid(f"There is no role {role[:40]!r}. Choose {', '.join(roles)}.")


def _route(subject: Subject, *, grouped: bool) -> HTTPRouteHandler:
    async def handler(
        request: RequestContext,
        query: Tabular,
        rulesets: NamedDependency[Registry],
        followers: NamedDependency[Followers],
        readers: NamedDependency[Readers],
        accounts: NamedDependency[Accounts],
    ) -> object:
        _require_known(query, rulesets)
        await identify_players(request, query, accounts)
        listing = Listing(read_question(subject, query), grouped)
        await followers.catch_up(listing.question.tables.model.name)
        if query.format == "csv":
            name = subject.name if grouped else f"{subject.name}-facts"
            sheet = Sheet(name, listing.columns, table_rows, listing, is_summed=grouped)
            return await csv_reply(request, query, readers.bulk, sheet)
        return await _page(readers.bulk, listing, query)

    if grouped:
        path, item = f"/stats/{subject.name}", figure_type(subject)
        handler.__name__ = f"list_{subject.name}_figures"
        handler.__doc__ = (
            f"Sum up {subject.about}.\n\nThere is an item for each group, in the order of the "
            "grouped values. Without `group_by` there is one, or none if nothing matches."
        )
    else:
        path, item = f"/stats/{subject.name}/facts", fact_type(subject)
        handler.__name__ = f"list_{subject.name}_facts"
        handler.__doc__ = (
            f"List the {subject.about} behind a figure.\n\nThe filters are the figure's own. "
            "The latest come first, and each names its game."
        )
    handler.__annotations__ |= {
        "query": query_type(subject, grouped=grouped),
        "return": Page[item] | ASGIResponse,  # type: ignore[valid-type]
    }
    return operation("GET", path, tag="Statistics", other_media=AS_CSV)(handler)


ROUTES = [_route(subject, grouped=grouped) for subject in SUBJECTS for grouped in (True, False)]
