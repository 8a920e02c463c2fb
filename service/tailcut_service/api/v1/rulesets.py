"""Routes that describe the rulesets that this server offers."""

from functools import cache
from typing import Annotated, Any

import msgspec
from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.messages import Options
from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.seating import bot_id
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Page, Paged, page_of, read_cursor
from tailcut_service.api.http.queries import OptionsQuery


class RulesetInfo(Struct):
    """A game that this server hosts."""

    name: Annotated[str, Meta(description="What to send as `ruleset`.", examples=["snoozer"])]
    title: str
    summary: str
    rules_version: int
    min_seats: int
    max_seats: int
    bots: Annotated[list[str], Meta(description="Seats for built-in bots, the default first.")]
    options: Annotated[
        dict[str, dict[str, Any]],
        Meta(
            description="By name, each option's JSON Schema. One with `x-needs` can be true only "
            "if `seats` or other options have those values. One with `x-below` is under `seats`."
        ),
    ]
    defaults: Annotated[
        dict[str, Options], Meta(description="By number of seats, every option's default.")
    ]


class RulesetWithRules(RulesetInfo):
    """A game that this server hosts, with its rules."""

    rules: Annotated[str, Meta(description="In Markdown, for the query's seats and options.")]


class TableQuery(OptionsQuery, kw_only=True):
    seats: (
        Annotated[int, Meta(ge=1, le=100, description="How many. By default the nearest to 4.")]
        | None
    ) = None


def option_schemas(options_type: type[Options]) -> dict[str, dict[str, Any]]:
    _, components = msgspec.json.schema_components([options_type])
    return dict(components[options_type.__name__]["properties"])


def _info(ruleset: AnyRuleset) -> RulesetInfo:
    return RulesetInfo(
        name=ruleset.name,
        title=ruleset.title,
        summary=ruleset.summary,
        rules_version=ruleset.rules_version,
        min_seats=ruleset.seats[0],
        max_seats=ruleset.seats[-1],
        bots=[bot_id(ruleset, name) for name in ruleset.bots],
        options=option_schemas(ruleset.options_type),
        defaults={str(seats): ruleset.default_options(seats) for seats in ruleset.seats},
    )


@cache
def _infos(rulesets: Registry) -> list[RulesetInfo]:
    return list(map(_info, rulesets))


@operation("GET", "/rulesets", tag="Games")
async def list_rulesets(query: Paged, rulesets: NamedDependency[Registry]) -> Page[RulesetInfo]:
    """List the games that can be played, with their seats, options and bots."""
    start = read_cursor(query.cursor, CursorNumber) or 0
    infos = _infos(rulesets)[start:]
    return page_of(infos, query.limit, lambda _: start + query.limit)


@operation("GET", "/rulesets/{name:str}", tag="Games", refusals=("not_found",))
async def get_ruleset(
    name: FromPath[str], query: TableQuery, rulesets: NamedDependency[Registry]
) -> RulesetWithRules:
    """Read a game's rules, written for one table.

    Give any of the ruleset's options as query parameters. The others get their defaults.
    """
    try:
        ruleset = rulesets.find(name)
    except Refusal as unknown:
        raise Refusal("not_found", unknown.detail) from None
    seats = query.seats or ruleset.usual_seats
    rules = ruleset.rulebook(ruleset.settle_options(query.options, seats), seats)
    info = next(it for it in _infos(rulesets) if it.name == name)
    return RulesetWithRules(**asdict(info), rules=rules)


ROUTES = [list_rulesets, get_ruleset]
