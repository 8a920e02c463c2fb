"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence

from litestar.response.streaming import ASGIStreamingResponse

Items = Sequence[Mapping[str, object]]

MEDIA_TYPE = "text/csv"
_STARTS_A_FORMULA = frozenset("=+-@")


def csv_reply(
    name: str, columns: Sequence[str], first: Items, rest: AsyncIterator[Items]
) -> ASGIStreamingResponse:
    """A failure in `rest` breaks the transfer off, so part of a table never passes for all."""

    async def chunks() -> AsyncIterator[bytes]:
        yield _lines([columns]) + _lines([item[column] for column in columns] for item in first)
        async for items in rest:
            yield _lines([item[column] for column in columns] for item in items)

    headers = {
        "cache-control": "no-store",
        "content-disposition": f'attachment; filename="{name}.csv"',
    }
    return ASGIStreamingResponse(iterator=chunks(), media_type=MEDIA_TYPE, headers=headers)


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    # Quoting all text keeps a name whole where a semicolon is taken to divide cells.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and _looks_like_a_formula(value):
        return f"'{value}"
    return value


def _looks_like_a_formula(text: str) -> bool:
    """Some spreadsheets skip leading blanks, and some read full-width signs as plain ones."""
    return unicodedata.normalize("NFKC", text).lstrip()[:1] in _STARTS_A_FORMULA
