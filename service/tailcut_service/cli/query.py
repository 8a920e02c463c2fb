"""The `tailcut query` command."""

import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from contextlib import closing
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

import click
import msgspec

from tailcut_projections.spreadsheet import csv_lines
from tailcut_projections.story.words import printable
from tailcut_service.cli.extras import require_data
from tailcut_service.cli.output import emit, say
from tailcut_service.cli.paths import LOCATION, UserPath

Rows = Iterable[Sequence[object]]

_ROWS_AT_ONCE = 10_000
_NO_QUERY = 'Give a query, such as "SELECT count(*) FROM games".'
_encode = msgspec.json.Encoder(decimal_format="number").encode


# SQL may begin with "-- a comment", which is no option.
@click.command("query", context_settings={"ignore_unknown_options": True})
@click.argument("folder", metavar="OUT", type=UserPath(exists=True, file_okay=False))
@click.argument("sql", required=False)
@click.option("--file", metavar="FILE", type=LOCATION, help="Read the SQL from this file.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option("--bom", is_flag=True, help="Start a CSV with the byte-order mark that Excel needs.")
def command(folder: Path, sql: str | None, file: str | None, form: str, bom: bool) -> None:
    """Run SQL, in DuckDB's dialect, over the tables that `tailcut dataset` wrote to OUT.

    `tailcut dataset --columns` describes them. With no SQL, or with -, standard input is read.
    """
    require_data()
    import duckdb

    from tailcut_service.dataset.files import Unusable
    from tailcut_service.dataset.results import plain_rows
    from tailcut_service.dataset.views import Views

    if sql is not None and file is not None:
        raise click.UsageError("Give the SQL or --file, not both.")
    try:
        with closing(Views(folder)) as views:
            text = _read_sql(file or "-") if sql is None or sql == "-" else sql
            if not (statements := views.statements(text)):
                raise click.UsageError(_NO_QUERY)
            for statement in statements[:-1]:
                views.run(statement).execute()
            result = views.run(statements[-1])
            names, rows = result.columns, plain_rows(result)
            if form == "csv":
                _print_csv(names, rows, BOM_UTF8 * bom)
            else:
                (_print_json if form == "json" else _print_table)(names, rows)
    except BrokenPipeError:
        raise
    except (Unusable, duckdb.Error, OSError, UnicodeError) as error:
        raise click.ClickException("\n".join(map(printable, str(error).splitlines()))) from None


def _read_sql(name: str) -> str:
    if name == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise click.UsageError(_NO_QUERY)
    label = printable("Standard input" if name == "-" else name)
    try:
        with click.open_file(name, encoding="utf-8-sig") as stream:
            return str(stream.read())
    except OSError as error:
        raise click.UsageError(f"Cannot read {label}: {error.strerror}.") from None
    except UnicodeError:
        raise click.UsageError(f"{label} is not UTF-8 text. Save it as UTF-8.") from None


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
    """Print aligned columns. The first rows decide the widths, so no long result is held whole."""
    first = list(islice(rest := iter(rows), _ROWS_AT_ONCE))
    columns = list(zip(names, *first, strict=True))
    widths = [max(len(_cell(value)) for value in column) for column in columns]
    pads = [
        str.rjust if any(type(it) in (int, float, Decimal) for it in column) else str.ljust
        for column in columns
    ]
    for row in chain([names, ["-" * width for width in widths]], first, rest):
        cells = zip(pads, row, widths, strict=True)
        say("  ".join(pad(_cell(value), width) for pad, value, width in cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if abs(value) >= 0.001 or not value else f"{value:.4g}"
    return printable(value if isinstance(value, str) else _encode(value).decode())
