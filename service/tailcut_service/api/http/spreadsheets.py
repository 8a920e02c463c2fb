"""Serves all the pages of a list as one CSV file."""

import re
import unicodedata
import zlib
from codecs import BOM_UTF8
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from litestar.response.base import ASGIResponse
from litestar.response.streaming import ASGIStreamingResponse
from msgspec import Meta
from msgspec.structs import fields

from tailcut_projections.spreadsheet import csv_lines
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.etags import digest
from tailcut_service.api.http.paging import Paged
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.store import Store

_CSV = "text/csv"
_ROWS_AT_ONCE, _SUMS_AT_ONCE = 1_000, 200_000
_LONGEST_FILE_NAME, _DIGEST_LETTERS = 100, 6
AS_CSV = {_CSV: "With `format=csv`: a line of column names, then every item."}


class Tabular(Paged, kw_only=True):
    """The query parameters of a list that can also be read as CSV."""

    format: Annotated[
        Literal["json", "csv"],
        Meta(description="`csv` gives the whole table at once, whatever `limit` and `cursor` say."),
    ] = "json"
    bom: Annotated[
        bool, Meta(description="True starts a CSV with the byte-order mark that Excel needs.")
    ] = False


class Sheet(NamedTuple):
    """A list to send as CSV: its name, its columns and the way to find its rows."""

    name: str
    columns: Sequence[str]
    find: Callable[[Store, Any, Any, int], Sequence[tuple[Any, Iterable[object]]]]
    """Return rows with their keys, given the store, `wanted`, a key to start after and a limit."""
    wanted: object
    is_summed: bool = False
    """Whether finding any rows costs as much as finding all, so that parts should be few."""


async def csv_reply(
    request: RequestContext, query: Tabular, bulk: FairQueue, sheet: Sheet
) -> ASGIResponse:
    """Stream a sheet as CSV. A failure breaks the transfer, so no part passes for the whole."""
    first = await bulk.run(_part, sheet, None)  # Read early, so that a 503 is possible.

    async def parts() -> AsyncIterator[bytes]:
        pieces, after = first
        yield BOM_UTF8 * query.bom + csv_lines([sheet.columns])
        while request.method == "GET":
            for piece in pieces:
                yield zlib.decompress(piece)
            if not after:
                return
            pieces, after = await bulk.run_admitted(_part, sheet, after)

    saving = {"content-disposition": f'attachment; filename="{_file_name(sheet, query)}.csv"'}
    return ASGIStreamingResponse(iterator=parts(), media_type=_CSV, headers=NO_STORE | saving)


def _file_name(sheet: Sheet, query: Tabular) -> str:
    """Name a file after its list and the parameters that choose its rows, in safe characters.

    A name that has had to lose anything ends in a digest, so that other rows get another name.
    """
    words = [sheet.name]
    for field in fields(query):
        value = getattr(query, field.name)
        if field.name not in Tabular.__struct_fields__ and value != field.default:
            spelled = str(value).lower() if isinstance(value, bool) else str(value)
            is_grouping = field.name == "group_by"
            words += ["by", *spelled.split(",")] if is_grouping else [field.name, spelled]
    whole = "-".join(words)
    plain = unicodedata.normalize("NFKD", whole).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^\w]+", "-", plain)[:_LONGEST_FILE_NAME].strip("-")
    return safe if safe == whole else f"{safe}-{digest(whole.encode())[:_DIGEST_LETTERS]}"


def _part(store: Store, sheet: Sheet, after: object) -> tuple[list[bytes], object]:
    """Return some lines, and the key that the next part starts after if there is one.

    The lines are in compressed pieces, since they stay in the server while a slow client reads.
    """
    limit = _SUMS_AT_ONCE if sheet.is_summed else _ROWS_AT_ONCE
    found = sheet.find(store, sheet.wanted, after, limit)
    pieces = [
        zlib.compress(csv_lines(row for _, row in found[start : start + _ROWS_AT_ONCE]), 1)
        for start in range(0, len(found), _ROWS_AT_ONCE)
    ]
    return pieces, found[-1][0] if len(found) == limit else None
