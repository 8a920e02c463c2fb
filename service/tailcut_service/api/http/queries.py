"""Query strings, read into Structs: strict about meaning, kind about spelling."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct, inspect

from tailcut_domain.refusal import invalid
from tailcut_domain.seats import VIEWER_PATTERN
from tailcut_domain.table.events import ID_PATTERN
from tailcut_domain.table.records import Instant, instant

Q = TypeVar("Q", bound="Query")

MOST_WAIT_SECONDS = 60
LARGEST_NUMBER = 2**31 - 1

Wait = Annotated[
    float, Meta(ge=0, le=MOST_WAIT_SECONDS, description="Seconds for which to hold the reply.")
]
RulesetName = Annotated[
    str, Meta(extra_json_schema={"$ref": "#/components/schemas/RulesetName"}, max_length=100)
]
RoleName = Annotated[
    str, Meta(extra_json_schema={"$ref": "#/components/schemas/RoleName"}, max_length=100)
]
Moment = Annotated[
    str,
    Meta(
        examples=["2026-12-25"],
        extra_json_schema={"anyOf": [{"format": "date"}, {"format": "date-time"}]},
    ),
]

# The space is a "+" that was not percent-encoded.
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[-+ ]\d\d:\d\d))?", re.ASCII)
_INTEGER = re.compile(r"-?\d{1,20}", re.ASCII)
_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_PATTERNS_IN_WORDS: dict[str | None, str] = {
    ID_PATTERN: "an id, as the service gave it",
    VIEWER_PATTERN: "a seat's number, spectator or all",
}
_ZONES = {name.lower(): name for name in available_timezones() - {"localtime"}}
_CONTROL = re.compile(r"[\x00-\x1f]")


class Query(Struct, kw_only=True):
    """The base of a route's query parameters. `__post_init__` may raise a Refusal."""


class OptionsQuery(Query, kw_only=True):
    """The base of a query whose other parameters are a ruleset's options, for it to check."""

    options: dict[str, object] = {}


def read_query(query_string: bytes, kind: type[Q]) -> Q:
    readers = _readers(kind)
    given: dict[str, object] = {}
    options: dict[str, object] = {}
    for name, text in _pairs(query_string):
        if name not in readers and not issubclass(kind, OptionsQuery):
            takes = ", ".join(readers) or "none"
            raise invalid(f"Unknown query parameter {name[:40]!r}. This route takes {takes}.")
        if name in given or name in options:
            raise invalid(f"Give the query parameter {name[:40]} only once.")
        if _CONTROL.search(text):
            raise invalid(f"The query parameter {name[:40]} holds a control character.")
        if name in readers:
            given[name] = readers[name](text)
        else:
            options[name] = int(text) if _INTEGER.fullmatch(text) else _as_boolean(text)
    for name in _required(kind):
        if name not in given:
            raise invalid(f"This route needs the query parameter {name}.")
    return kind(**given | {"options": options}) if options else kind(**given)


def parameters_of(kind: type[Query]) -> list[msgspec.structs.FieldInfo]:
    """Return the fields of a query that are each one parameter."""
    is_open = issubclass(kind, OptionsQuery)
    return [it for it in msgspec.structs.fields(kind) if not (is_open and it.name == "options")]


def read_moment(name: str, text: str | None, zone: tzinfo = UTC) -> Instant | None:
    """Parse a date or an RFC 3339 time, rounded up to the millisecond as times are stored."""
    if text is None:
        return None
    try:
        if not _MOMENT.fullmatch(text.upper()):
            raise ValueError(text)
        moment = datetime.fromisoformat(text.upper().replace(" ", "+"))
        moment += timedelta(microseconds=-moment.microsecond % 1000)
        return instant(moment if moment.tzinfo else moment.replace(tzinfo=zone))
    except OverflowError:
        return "0000" if text < "5" else "9999-99"  # Before or after every stored time.
    except ValueError:
        raise invalid(f"Write {name} as 2026-12-25 or as 2026-12-25T10:00:00Z.") from None


def read_zone(text: str) -> tzinfo:
    """Parse a time zone's name in any case. A space stands for an unencoded "+" or for "_"."""
    for sign in "+_":
        if name := _ZONES.get(text.replace(" ", sign).lower()):
            return UTC if name == "UTC" else ZoneInfo(name)
    raise invalid(f"There is no time zone {text[:40]!r}. Write tz as UTC or as Europe/Berlin.")


def _pairs(query_string: bytes) -> list[tuple[str, str]]:
    try:
        return parse_qsl(query_string.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid("The query string is not UTF-8.") from None


@cache
def _required(kind: type[Query]) -> list[str]:
    return [field.name for field in msgspec.structs.fields(kind) if field.required]


@cache
def _readers(kind: type[Query]) -> dict[str, Callable[[str], object]]:
    return {field.name: _reader(field.name, field.type) for field in parameters_of(kind)}


def _as_boolean(text: str) -> bool | str:
    return {"true": True, "false": False}.get(text.lower(), text)


def _reader(name: str, annotation: Any) -> Callable[[str], object]:
    shape = inspect.type_info(annotation)
    while isinstance(shape, inspect.Metadata | inspect.UnionType):
        shape = shape.type if isinstance(shape, inspect.Metadata) else shape.types[0]

    def read(text: str) -> object:
        value: object = text
        if isinstance(shape, inspect.IntType) and _INTEGER.fullmatch(text):
            value = int(text)
        elif isinstance(shape, inspect.FloatType) and _NUMBER.fullmatch(text):
            value = float(text)
        elif isinstance(shape, inspect.BoolType):
            value = _as_boolean(text)
        try:
            return msgspec.convert(value, annotation)
        except msgspec.ValidationError:
            raise invalid(f"The query parameter {name} must be {_expected(shape)}.") from None

    return read


def _expected(shape: inspect.Type) -> str:
    match shape:
        case inspect.IntType():
            return f"a whole number from {shape.ge} to {shape.le}"
        case inspect.FloatType():
            return f"a number from {shape.ge} to {shape.le}"
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType():
            return "one of " + ", ".join(map(str, shape.values))
        case inspect.StrType() if shape.pattern in _PATTERNS_IN_WORDS:
            return _PATTERNS_IN_WORDS[shape.pattern]
        case inspect.StrType() if shape.pattern:
            return f"text that matches {shape.pattern}"
        case inspect.StrType():
            return f"{shape.min_length or 0} to {shape.max_length} characters long"
    return "as /docs describes it"
