"""A whole list as CSV."""

from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from litestar.response.base import ASGIResponse
from litestar.response.streaming import ASGIStreamingResponse
from msgspec import Meta

from tailcut_projections.spreadsheet import csv_lines
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.paging import Paged
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.store import Store

_CSV = "text/csv"
_ROWS_AT_ONCE = 1_000
AS_CSV = {_CSV: "With `format=csv`: a line of column names, then every item."}


class Tabular(Paged, kw_only=True):
    format: Annotated[
        Literal["json", "csv"],
        Meta(description="`csv` gives the whole table at once, whatever `limit` and `cursor` say."),
    ] = "json"
    bom: Annotated[
        bool, Meta(description="True starts a CSV with the byte-order mark that Excel needs.")
    ] = False


class Sheet(NamedTuple):
    name: str
    columns: Sequence[str]
    find: Callable[[Store, Any, Any, int], Sequence[tuple[Any, Iterable[object]]]]
    """From what is wanted, a key to start after and a limit: rows, each with its key."""
    wanted: object


async def csv_reply(
    request: RequestContext, query: Tabular, bulk: FairQueue, sheet: Sheet
) -> ASGIResponse:
    """A failure on the way breaks the transfer off, so part of a table never passes for all."""
    first = await bulk.run(_part, sheet, None)  # Before the reply begins: it may be a 503.

    async def parts() -> AsyncIterator[bytes]:
        lines, after = first
        yield BOM_UTF8 * query.bom + csv_lines([sheet.columns]) + lines
        while after and request.method == "GET":
            lines, after = await bulk.run_admitted(_part, sheet, after)
            yield lines

    saving = {"content-disposition": f'attachment; filename="{sheet.name}.csv"'}
    return ASGIStreamingResponse(iterator=parts(), media_type=_CSV, headers=NO_STORE | saving)


def _part(store: Store, sheet: Sheet, after: object) -> tuple[bytes, object]:
    """Some lines, and the key that the next part starts after, if there is one."""
    found = sheet.find(store, sheet.wanted, after, _ROWS_AT_ONCE)
    return csv_lines(row for _, row in found), found[-1][0] if len(found) == _ROWS_AT_ONCE else None
