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
_FORMATS = {"date-time": TIME, "int64": pa.int64()}


class _Player(Struct):
    """A player who has a seat in one of the games."""

    player: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.")]


class Column(NamedTuple):
    """A column's name, its Parquet type, and its description in the manual."""

    name: str
    type: pa.DataType
    description: str


def _columns(row: Any, prefix: str = "") -> list[Column]:
    columns = []
    for field in msgspec.structs.fields(row):
        shape = inspect.type_info(field.type)
        notes = (shape.extra_json_schema if isinstance(shape, inspect.Metadata) else None) or {}
        kind = _FORMATS.get(notes.get("format", "")) or _type(shape)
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
        case inspect.DateTimeType():
            return TIME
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
    **{
        table.name: _OF_A_GAME[:1]
        + _columns(table.row)
        + [it for it in _OF_A_GAME if it.name in table.from_game]
        for table in TABLES
    },
    PLAYERS: _columns(_Player),
}
SCHEMAS = {
    table: pa.schema([(it.name, it.type) for it in columns]) for table, columns in COLUMNS.items()
}
_NEWER_TABLES = {"moves", "snoozer_scores"}
_NEWER_COLUMNS = {
    ("snoozer_rounds", "seats"),
    ("snoozer_bids", "move"),
    ("snoozer_plays", "move"),
    ("seats", "present"),
}
EARLIER_SCHEMAS = {
    table: pa.schema([it for it in schema if (table, it.name) not in _NEWER_COLUMNS])
    for table, schema in SCHEMAS.items()
    if table not in _NEWER_TABLES
}
"""The first release's layout. A dataset that has it keeps it, since readers need files alike."""


def markdown() -> Iterator[str]:
    for table, columns in COLUMNS.items():
        yield from (f"### {table}", "", _ABOUT[table] or "", "")
        yield from ("| Column | Type | Holds |", "|---|---|---|")
        for name, kind, description in columns:
            spelt = str(kind).replace("item: ", "").replace("[ms, tz=UTC]", "")
            yield f"| `{name}` | `{spelt}` | {description} |"
        yield ""
