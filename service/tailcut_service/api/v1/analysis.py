"""Routes that judge the moves of a game, and say which move was best."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import islice
from typing import Annotated

from cachetools import LRUCache, cached
from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta

from tailcut_domain.refusal import Refusal, invalid, require_turn
from tailcut_domain.table.play import require_in_play
from tailcut_domain.table.records import ruleset_events
from tailcut_domain.table.seating import require_seated
from tailcut_domain.table.state import Table
from tailcut_projections.analysis import Analysis, Decision, Hint, decisions, hint, judge
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Cursor, Page, read_cursor, write_cursor
from tailcut_service.api.http.queries import LARGEST_NUMBER, Query
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.api.v1.history import After
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.log import not_over
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

_REFUSALS = ("not_found", "game_not_over", "game_damaged")
_MOST_A_PAGE = 10
_SECONDS_A_DECISION = 2
"""The CPU time after which a decision is judged by the games that have been tried so far."""
_CACHED_DECISIONS = 20_000
_SECONDS_A_PAGE = 0.2
"""How long a page may be worked on, during which its worker serves nobody else."""


class AnalysisQuery(Query, kw_only=True):
    version: Annotated[
        int,
        Meta(ge=1, le=LARGEST_NUMBER, description="The record before the move.", examples=[8]),
    ]


class DecisionsQuery(Query, kw_only=True):
    seat: Annotated[int, Meta(ge=0, le=99, description="Only this seat's.")] | None = None
    after: After = 0
    limit: Annotated[int, Meta(ge=1, le=_MOST_A_PAGE, description="The most to return.")] = (
        _MOST_A_PAGE
    )
    cursor: Cursor | None = None

    def __post_init__(self) -> None:
        self.after = read_cursor(self.cursor, After) or self.after


@operation("GET", "/games/{game_id:str}/analysis", tag="History", refusals=_REFUSALS)
async def analyse_decision(
    request: RequestContext,
    game_id: FromPath[str],
    query: AnalysisQuery,
    views: NamedDependency[GameViews],
    readers: NamedDependency[Readers],
) -> Analysis:
    """Judge the decision that was due after one record of an ended game.

    Each action is tried in games that agree with what the seat knew. After a record that an
    automatic one follows, no decision was due.
    """
    _require_open_to_analysis(table := (await views.current(request, game_id)).table)
    return await readers.bulk.run(_analysis, game_id, table.hash, query.version)


@operation("GET", "/games/{game_id:str}/decisions", tag="History", refusals=_REFUSALS)
async def list_decisions(
    request: RequestContext,
    game_id: FromPath[str],
    query: DecisionsQuery,
    views: NamedDependency[GameViews],
    readers: NamedDependency[Readers],
) -> Page[Analysis]:
    """List the analysis of every move in an ended game for which there was another.

    A page that is slow to work out has fewer than `limit`. Follow `next` until it is null.
    """
    table = (await views.current(request, game_id)).table
    _require_open_to_analysis(table)
    if (query.seat or 0) >= table.setup.seats:
        raise invalid(f"The seat is from 0 to {table.setup.seats - 1}.")
    return await readers.bulk.run(_page, game_id, table.hash, query)


@operation(
    "GET",
    "/games/{game_id:str}/hint",
    tag="Games",
    needs_token=True,
    refusals=(
        *("not_found", "not_practice", "not_seated", "game_damaged"),
        *("game_not_started", "game_over", "not_your_turn"),
    ),
)
async def get_hint(
    request: RequestContext,
    game_id: FromPath[str],
    views: NamedDependency[GameViews],
    readers: NamedDependency[Readers],
) -> Hint:
    """Value the moves that the caller can make now, in a practice game.

    Each action is tried in games that agree with what the caller's seat has seen, so a hint shows
    nothing of the hidden cards. It is not recorded.
    """
    game = await views.current(request, game_id)
    if not (table := game.table).setup.practice:
        detail = "Hints are for practice games. Create a game with a seed, or fork an ended one."
        raise Refusal("not_practice", detail)
    seat = require_seated(table, request.player.id)
    require_in_play(table)
    require_turn(seat, table.turn)
    _require_trials(table)
    return await readers.bulk.run(_hint, table, game.seed, seat)


def _require_open_to_analysis(table: Table) -> None:
    if not table.ended:
        raise not_over()
    _require_trials(table)


def _require_trials(table: Table) -> None:
    if table.ruleset.trials is None:
        raise Refusal("not_found", f"There is no analysis of {table.ruleset.title}.")


def _analysis(store: Store, game_id: str, last_hash: str, version: int) -> Analysis:
    every = _decisions(store, game_id, last_hash)
    place = bisect_left(every, version, key=_version)
    if place == len(every) or _version(every[place]) > version:
        later = [f"The next was after {_version(it)}." for it in every[place : place + 1]]
        advice = later[0] if later else "Nor after any later one."
        raise Refusal("not_found", f"No decision was due after record {version}. {advice}")
    return judge(every[place], _time_limit())


def _page(store: Store, game_id: str, last_hash: str, query: DecisionsQuery) -> Page[Analysis]:
    every = _decisions(store, game_id, last_hash)
    later = every[bisect_right(every, query.after, key=_version) :]
    rest = (decision for decision in later if decision.is_choice_of(query.seat))
    items, enough_at = [], time.monotonic() + _SECONDS_A_PAGE
    for decision in islice(rest, query.limit):
        items.append(judge(decision, _time_limit()))
        if time.monotonic() > enough_at:
            break
    return Page(items, write_cursor(items[-1].version) if next(rest, None) else None)


def _hint(store: Store, table: Table, seed: bytes, seat: int) -> Hint:
    with audited_on_failure(store, table.id):
        events = ruleset_events(store.log.stretch(table, seed, 0, table.version).records)
        return hint(table, seat, events, _time_limit())


def _time_limit() -> Callable[[], bool]:
    """Return a function that tells whether the decision begun now has CPU time left."""
    enough_at = time.process_time() + _SECONDS_A_DECISION
    return lambda: time.process_time() < enough_at


@cached(LRUCache(_CACHED_DECISIONS, lambda found: len(found) + 1))
def _decisions(store: Store, game_id: str, last_hash: str) -> list[Decision]:
    """Replay a game once for all the pages that this worker gives of it."""
    game = store.log.game(game_id)
    return list(decisions(game.first, game.records))


def _version(decision: Decision) -> int:
    return decision.table.version


ROUTES = [analyse_decision, list_decisions, get_hint]
