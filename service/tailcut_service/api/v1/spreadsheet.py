"""Tables as CSV that is safe to open in a spreadsheet."""

import asyncio
import csv
import io
import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence

from litestar.response.streaming import ASGIStreamingResponse

Items = Sequence[Mapping[str, object]]

MEDIA_TYPE = "text/csv"
_ROWS_AT_ONCE = 100

# Some spreadsheets start a cell at a semicolon, skip blanks, or take full-width signs for plain.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


def csv_reply(
    name: str, columns: Sequence[str], pages: AsyncIterator[Items]
) -> ASGIStreamingResponse:
    """A failure on the way breaks the transfer off, so part of a table never passes for all."""

    async def chunks() -> AsyncIterator[bytes]:
        yield _lines([columns])
        async for items in pages:
            for start in range(0, len(items), _ROWS_AT_ONCE):
                some = items[start : start + _ROWS_AT_ONCE]
                yield _lines([item[column] for column in columns] for item in some)
                await asyncio.sleep(0)  # Moves may be waiting.

    headers = {
        "cache-control": "no-store",
        "content-disposition": f'attachment; filename="{name}.csv"',
    }
    return ASGIStreamingResponse(iterator=chunks(), media_type=MEDIA_TYPE, headers=headers)


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return _FORMULA.sub("'", value) if isinstance(value, str) else value
