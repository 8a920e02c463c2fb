"""The query parameters and the replies that follow from a subject's declaration."""

from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, inspect

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import AnyId
from tailcut_projections.stats.periods import PERIODS
from tailcut_projections.stats.subject import Subject
from tailcut_service.api.http.queries import (
    Moment,
    Query,
    RoleName,
    RulesetName,
    read_moment,
    read_zone,
)
from tailcut_service.api.http.spreadsheets import Tabular
from tailcut_service.readmodels.stats.listings import with_name
from tailcut_service.readmodels.stats.question import Condition, Question

T = TypeVar("T")

MOST_GROUPINGS = 3

_Name = Annotated[str | None, Meta(description="The player's name now. Null once erased.")]
_FROM_THE_REGISTRY = {"ruleset": RulesetName, "role": RoleName}
_BOUNDS = {"min": (">=", "At least this"), "max": ("<=", "At most this")}


class StatsFilter(Query, kw_only=True):
    since: Annotated[Moment, Meta(description="Games that ended at or after this.")] | None = None
    until: Annotated[Moment, Meta(description="Games that ended before this.")] | None = None
    tz: Annotated[
        str,
        Meta(
            max_length=100,
            description="The IANA time zone of days, weeks and months, and of a bare date.",
            examples=["Europe/Berlin"],
        ),
    ] = "UTC"
    bots: Annotated[
        bool, Meta(description="False leaves out every game in which a built-in bot moved.")
    ] = True


def query_type(subject: Subject, *, grouped: bool) -> Any:
    parameters: dict[str, Any] = {"group_by": _group_by(subject)} if grouped else {}
    if subject.has_opponents:
        parameters["opponent"] = _described(AnyId, "A player who was on another side.")
    return with_filters(Tabular, subject, subject.groupable, parameters)


def with_filters(
    base: type[Query], subject: Subject, names: Container[str], parameters: Mapping[str, Any] = {}
) -> Any:
    """Return a query type with a StatsFilter's parameters, the named filters and `parameters`."""
    optional = dict(parameters)
    for grouping in subject.groupings:
        if (name := grouping.column) in names:
            accepts = _FROM_THE_REGISTRY.get(name) or grouping.accepts or subject.columns[name]
            optional[name] = _described(accepts, _description(subject.columns[name]))
            for bound, (_, words) in _BOUNDS.items() if grouping.ranged else ():
                optional[f"{name}_{bound}"] = _described(accepts, f"{words} `{name}`.")
    optional |= {name: period.kind for name, period in PERIODS.items()}
    fields = [(it.name, it.type, it.default) for it in msgspec.structs.fields(StatsFilter)]
    fields += [(name, kind | None, None) for name, kind in optional.items()]
    return msgspec.defstruct("Query", fields, bases=(base,), kw_only=True)


def read_question(subject: Subject, query: Query) -> Question:
    given = {name: it for name, it in msgspec.structs.asdict(query).items() if it is not None}
    conditions: list[Condition] = [] if given["bots"] else [("bots", "=", False)]
    tests = {"": "="} | {f"_{bound}": comparison for bound, (comparison, _) in _BOUNDS.items()}
    for grouping in subject.groupings:
        for ending, comparison in tests.items():
            if (name := grouping.column + ending) in given:
                conditions.append(
                    (grouping.column, comparison, _read(grouping.read, name, given[name]))
                )
    zone = read_zone(given["tz"])
    ends = [
        (comparison, moment)
        for name, comparison in (("since", ">="), ("until", "<"))
        if (moment := read_moment(name, given.get(name), zone))
    ]
    for name in [it for it in PERIODS if it in given]:
        span = _read(partial(PERIODS[name].span, zone=zone), name, given[name])
        ends += zip((">=", "<"), span, strict=True)
    group_by = _read_group_by(subject, given.get("group_by", ""))
    return Question(subject.name, conditions, given.get("opponent"), group_by, ends, zone)


def fact_type(subject: Subject) -> type[Struct]:
    fields = list(with_name(subject.columns, _Name).items())
    return _wire_type(subject, "Fact", fields, subject.table.row.__doc__)


def figure_type(subject: Subject) -> type[Struct]:
    groups, measures = with_name(subject.groupable, _Name), dict(subject.measure_types)
    for name in groups.keys() & measures.keys():
        about = (
            f"{_description(measures[name])} Grouped by `{name}`, the group's own value instead."
        )
        measures[name] = _described(int | bool, about)
    fields = [(name, it | UnsetType, UNSET) for name, it in groups.items() if name not in measures]
    about = f"The measures of some {subject.about}, with the values that they were grouped by."
    return _wire_type(subject, "Figure", [*fields, *measures.items()], about)


def _wire_type(subject: Subject, kind: str, fields: list[Any], about: str | None) -> type[Struct]:
    name = subject.name.title().replace("_", "") + kind
    return msgspec.defstruct(name, fields, kw_only=True, namespace={"__doc__": about})


def _read(read: Callable[[Any], T], name: str, given: object) -> T:
    try:
        return read(given)
    except ValueError as error:
        raise invalid(f"Bad {name}: {error}.") from None


def _group_by(subject: Subject) -> Any:
    names = list(subject.groupable)
    one = f"({'|'.join(names)})"
    # Only in the schema, so that the refusal can list the names instead of quoting the pattern.
    pattern = {"pattern": f"^({one}(,{one}){{0,{MOST_GROUPINGS - 1}}})?$"}
    description = f"Up to {MOST_GROUPINGS}, with commas between, of {', '.join(names)}."
    return Annotated[str, Meta(description=description, extra_json_schema=pattern)]


def _read_group_by(subject: Subject, text: str) -> list[str]:
    allowed = list(subject.groupable)
    names = text.split(",") if text else []
    choices = f"Give group_by up to {MOST_GROUPINGS} of {', '.join(allowed)}."
    for name in names:
        if name not in allowed:
            raise invalid(f"There is no grouping {name[:40]!r} here. {choices}")
    if len(names) > MOST_GROUPINGS:
        raise invalid(f"That is {len(names)} groupings. {choices}")
    return list(dict.fromkeys(names))


def _described(kind: Any, description: str) -> Any:
    return Annotated[kind, Meta(description=description)]


def _description(kind: Any) -> str:
    shape = inspect.type_info(kind)
    notes = shape.extra_json_schema if isinstance(shape, inspect.Metadata) else None
    return str((notes or {}).get("description", ""))
