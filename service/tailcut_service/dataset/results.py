"""A query's result as plain values, which JSON, CSV and a terminal can all show.

Numbers, booleans, lists, structs and maps keep their shape, and times are spelt as the API spells
them. Every other value is the text that DuckDB itself prints for it.
"""

import math
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import duckdb
from duckdb.sqltypes import VARCHAR, DuckDBPyType

_ROWS_AT_ONCE = 10_000


class _Reading(NamedTuple):
    """The type that DuckDB casts a value to, and the function that makes the result plain."""

    cast: DuckDBPyType
    plain: Callable[[Any], object] = lambda value: value

    def read(self, value: object) -> object:
        return None if value is None else self.plain(value)


def plain_rows(result: duckdb.DuckDBPyRelation) -> Iterator[list[object]]:
    """Run the query and return its rows, of which only some thousands are held at once."""
    readings = [_reading(kind) for kind in result.types]
    columns = [
        duckdb.SQLExpression(f"#{place}").cast(it.cast) for place, it in enumerate(readings, 1)
    ]
    batches = result.select(*columns).to_arrow_reader(_ROWS_AT_ONCE)
    return (
        [reading.read(value) for reading, value in zip(readings, row, strict=True)]
        for batch in batches
        for row in zip(*(column.to_pylist() for column in batch), strict=True)
    )


def _reading(kind: DuckDBPyType) -> _Reading:
    match kind.id:
        case "boolean":
            return _Reading(kind)
        case "hugeint" | "uhugeint" | "bignum" | "decimal":  # Sums are the first of these.
            return _Reading(VARCHAR, _exact_number)
        case name if name.endswith(("int", "integer")):
            return _Reading(kind)
        case "float" | "double":
            return _Reading(VARCHAR, lambda text: it if math.isfinite(it := float(text)) else text)
        case name if name.startswith("timestamp"):
            return _Reading(VARCHAR, _time)
        case "list" | "array":
            item = _parts(kind)["child"]
            return _Reading(duckdb.list_type(item.cast), lambda items: [*map(item.read, items)])
        case "map":
            key, value = _parts(kind).values()
            return _Reading(
                duckdb.map_type(key.cast, value.cast),
                lambda pairs: [[key.read(one), value.read(other)] for one, other in pairs],
            )
        case "struct" if all(fields := _parts(kind)):  # Those of (1, 2) have no names.
            return _Reading(
                duckdb.struct_type({name: it.cast for name, it in fields.items()}),
                lambda values: {name: it.read(values[name]) for name, it in fields.items()},
            )
    return _Reading(VARCHAR)


def _parts(kind: DuckDBPyType) -> dict[str, _Reading]:
    return {name: _reading(it) for name, it in kind.children if isinstance(it, DuckDBPyType)}


def _exact_number(text: str) -> int | float | Decimal:
    if "." not in text:
        return int(text)
    return near if Decimal(repr(near := float(text))) == Decimal(text) else Decimal(text)


def _time(text: str) -> str:
    """Respell a time as the API would. One that Python cannot hold keeps DuckDB's spelling."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return text
    if re.search(r"\.\d{7}", text):
        return text
    precision = "microseconds" if moment.microsecond % 1_000 else "milliseconds"
    return moment.isoformat(timespec=precision).replace("+00:00", "Z")
