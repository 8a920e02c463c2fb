"""The dataset's tables and columns, as the projections declare them."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec
import pyarrow as pa
from msgspec import Meta, Struct, inspect

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import PlayerId
from tailcut_projections.stats import TABLES
from tailcut_projections.stats.tables import GameRow

GAMES, PLAYERS = "games", "players"
TIME = pa.timestamp("ms", "UTC")


class _Player(Struct):
    """A player who has a seat in one of the games."""

    player: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.")]


class Column(NamedTuple):
    name: str
    type: pa.DataType
    description: str


def _columns(row: Any, prefix: str = "") -> list[Column]:
    columns = []
    for field in msgspec.structs.fields(row):
        shape = inspect.type_info(field.type)
        notes = (shape.extra_json_schema if isinstance(shape, inspect.Metadata) else None) or {}
        kind = TIME if notes.get("format") == "date-time" else _type(shape)
        columns.append(Column(field.name, kind, prefix + notes.get("description", "")))
    return columns


def _type(shape: inspect.Type) -> pa.DataType:
    match shape:
        case inspect.Metadata():
            return _type(shape.type)
        case inspect.UnionType():  # With None.
            return _type(shape.types[0])
        case inspect.VarTupleType():
            return pa.list_(_type(shape.item_type))
        case inspect.BoolType():
            return pa.bool_()
        case inspect.IntType():
            return pa.int32()
    return pa.string()


_OF_A_GAME = _columns(GameRow)
_OPTIONS = [it for rules in RULESETS for it in _columns(rules.options_type, f"{rules.title}: ")]
_ABOUT = {GAMES: "A game. The options of other rulesets are null.", PLAYERS: _Player.__doc__} | {
    table.name: table.row.__doc__ for table in TABLES
}
COLUMNS = {
    GAMES: _OF_A_GAME + _OPTIONS,
    **{table.name: _OF_A_GAME[:1] + _columns(table.row) for table in TABLES},
    PLAYERS: _columns(_Player),
}
SCHEMAS = {
    table: pa.schema([(it.name, it.type) for it in columns]) for table, columns in COLUMNS.items()
}


def markdown() -> Iterator[str]:
    for table, columns in COLUMNS.items():
        yield from (f"### {table}", "", _ABOUT[table] or "", "")
        yield from ("| Column | Type | Holds |", "|---|---|---|")
        for name, kind, description in columns:
            spelt = str(kind).replace("item: ", "").replace("[ms, tz=UTC]", "")
            yield f"| `{name}` | `{spelt}` | {description} |"
        yield ""
