"""`tailcut query`."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

import click
import msgspec

from tailcut_projections.spreadsheet import csv_lines
from tailcut_projections.story.words import printable
from tailcut_service.cli.extras import require_data
from tailcut_service.cli.output import emit, say

Rows = Iterable[Sequence[object]]

_ROWS_AT_ONCE = 10_000
_encode = msgspec.json.Encoder(enc_hook=str).encode


@click.command("query")
@click.argument(
    "folder", metavar="OUT", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.argument("sql")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("--bom", is_flag=True, help="Start a CSV with the byte-order mark that Excel needs.")
def command(folder: Path, sql: str, form: str, bom: bool) -> None:
    """Run SQL, in DuckDB's dialect, over the tables that `tailcut dataset` wrote to OUT.

    `tailcut dataset --columns` describes them.
    """
    require_data()
    import duckdb

    from tailcut_service.dataset.views import connect, is_dataset

    if not is_dataset(folder):
        raise click.ClickException(f"{folder} holds no dataset. Write one with tailcut dataset.")
    if not sql.strip("; \n"):
        raise click.UsageError('Give a query, such as "SELECT count(*) FROM games".')
    try:
        with connect(folder) as database:
            batches = database.execute(sql).to_arrow_reader(_ROWS_AT_ONCE)
            columns = ([column.to_pylist() for column in batch] for batch in batches)
            rows = ([*map(_plain, row)] for some in columns for row in zip(*some, strict=True))
            names = batches.schema.names
            if form == "csv":
                _print_csv(names, rows, BOM_UTF8 * bom)
            else:
                (_print_json if form == "json" else _print_table)(names, rows)
    except BrokenPipeError:
        raise
    except (duckdb.Error, OSError, UnicodeError) as error:
        raise click.ClickException("\n".join(map(printable, str(error).splitlines()))) from None


def _plain(value: object) -> object:
    """Numbers and times as the API spells them. DuckDB's sums are decimals."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return value


def _print_csv(names: Sequence[str], rows: Rows, mark: bytes) -> None:
    lines = chain([names], rows)
    while some := list(islice(lines, _ROWS_AT_ONCE)):
        emit(mark + csv_lines(some).removesuffix(b"\n"))
        mark = b""


def _print_json(names: Sequence[str], rows: Rows) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise click.ClickException(
            f"Two columns are called {printable(repeated[0])}. For JSON, rename one with AS."
        )
    line = b"["
    for row in rows:
        emit(line if line == b"[" else line + b",")
        line = _encode(dict(zip(names, row, strict=True)))
    emit(b"[]" if line == b"[" else line + b"\n]")


def _print_table(names: Sequence[str], rows: Rows) -> None:
    """The first rows decide the widths, so that a long result is never held whole."""
    first = list(islice(rest := iter(rows), _ROWS_AT_ONCE))
    columns = list(zip(names, *first, strict=True))
    widths = [max(len(_cell(value)) for value in column) for column in columns]
    pads = [
        str.rjust if any(type(it) in (int, float) for it in column) else str.ljust
        for column in columns
    ]
    for row in chain([names, ["-" * width for width in widths]], first, rest):
        cells = zip(pads, row, widths, strict=True)
        say("  ".join(pad(_cell(value), width) for pad, value, width in cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.4g}"
    return printable(value if isinstance(value, str) else _encode(value).decode())
