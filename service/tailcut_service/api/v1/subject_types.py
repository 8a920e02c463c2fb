"""The query parameters and the replies that follow from a subject's declaration."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType, inspect

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import AnyId
from tailcut_projections.stats.subject import Grouping, Subject
from tailcut_service.api.http.paging import Paged
from tailcut_service.api.http.queries import Moment, RoleName, RulesetName, read_moment
from tailcut_service.readmodels.stats.figures import Condition, Question
from tailcut_service.readmodels.stats.listings import with_name

MOST_GROUPINGS = 3

_Name = Annotated[str | None, Meta(description="The player's name now. Null once erased.")]
_FROM_THE_REGISTRY = {"ruleset": RulesetName, "role": RoleName}
_BOUNDS = {"min": (">=", "At least this"), "max": ("<=", "At most this")}


class StatsQuery(Paged, kw_only=True):
    since: Annotated[Moment, Meta(description="Games that ended at or after this.")] | None = None
    until: Annotated[Moment, Meta(description="Games that ended before this.")] | None = None
    bots: Annotated[
        bool, Meta(description="False leaves out every game in which a built-in bot moved.")
    ] = True
    format: Annotated[
        Literal["json", "csv"],
        Meta(description="`csv` gives the whole table at once, whatever `limit` and `cursor` say."),
    ] = "json"


def query_type(subject: Subject, *, grouped: bool) -> type[StatsQuery]:
    parameters: dict[str, Any] = {"group_by": _group_by(subject)} if grouped else {}
    for grouping in subject.groupings:
        name, column = grouping.column, subject.columns_and_periods[grouping.column]
        accepts = _FROM_THE_REGISTRY.get(name) or grouping.accepts or column
        parameters[name] = _described(accepts, _description(column))
        for bound, (_, words) in _BOUNDS.items() if grouping.ranged else ():
            parameters[f"{name}_{bound}"] = _described(accepts, f"{words} `{name}`.")
    if subject.has_opponents:
        parameters["opponent"] = _described(AnyId, "A player who was on another side.")
    fields = [(name, kind | None, None) for name, kind in parameters.items()]
    return msgspec.defstruct("Query", fields, bases=(StatsQuery,), kw_only=True)  # type: ignore[return-value]


def read_question(subject: Subject, query: StatsQuery) -> Question:
    given = {name: it for name, it in msgspec.structs.asdict(query).items() if it is not None}
    conditions: list[Condition] = [] if query.bots else [("bots", "=", False)]
    for name, comparison in (("since", ">="), ("until", "<")):
        if name in given:
            conditions.append(("ended_at", comparison, read_moment(name, given[name])))
    tests = {"": "="} | {f"_{bound}": comparison for bound, (comparison, _) in _BOUNDS.items()}
    for grouping in subject.groupings:
        for ending, comparison in tests.items():
            if (name := grouping.column + ending) in given:
                conditions.append((grouping.column, comparison, _read(grouping, name, given[name])))
    group_by = _read_group_by(subject, given.get("group_by", ""))
    return Question(subject.name, conditions, given.get("opponent"), group_by)


def fact_type(subject: Subject) -> type[Struct]:
    fields = list(with_name(subject.columns, _Name).items())
    return _wire_type(subject, "Fact", fields, subject.fact.__doc__)


def figure_type(subject: Subject) -> type[Struct]:
    groups = with_name(
        {it.column: subject.columns_and_periods[it.column] for it in subject.groupings}, _Name
    )
    fields = [(name, kind | UnsetType, UNSET) for name, kind in groups.items()]
    about = f"The measures of some {subject.about}, with the values that they were grouped by."
    return _wire_type(subject, "Figure", [*fields, *subject.measure_types.items()], about)


def _wire_type(subject: Subject, kind: str, fields: list[Any], about: str | None) -> type[Struct]:
    name = subject.name.title().replace("_", "") + kind
    return msgspec.defstruct(name, fields, kw_only=True, namespace={"__doc__": about})


def _read(grouping: Grouping, name: str, given: object) -> object:
    try:
        return grouping.read(given)
    except ValueError as error:
        raise invalid(f"Bad {name}: {error}.") from None


def _group_by(subject: Subject) -> Any:
    names = [grouping.column for grouping in subject.groupings]
    one = f"({'|'.join(names)})"
    # Only in the schema, so that the refusal can list the names instead of quoting the pattern.
    pattern = {"pattern": f"^({one}(,{one}){{0,{MOST_GROUPINGS - 1}}})?$"}
    description = f"Up to {MOST_GROUPINGS}, with commas between, of {', '.join(names)}."
    return Annotated[str, Meta(description=description, extra_json_schema=pattern)]


def _read_group_by(subject: Subject, text: str) -> list[str]:
    allowed = [grouping.column for grouping in subject.groupings]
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
