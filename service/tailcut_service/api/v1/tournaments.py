"""Creating tournaments, and reading them."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from msgspec import Meta, Struct
from msgspec.structs import astuple

from tailcut_domain.pairing.rounds import MOST_ROUNDS, sides_of
from tailcut_domain.refusal import invalid
from tailcut_domain.registry import Registry
from tailcut_domain.table.clock import LOBBY_SECONDS
from tailcut_domain.table.events import AnyId, Visibility
from tailcut_domain.table.notes import tidy_tag
from tailcut_domain.table.records import later
from tailcut_projections.tournaments.history import (
    Partners,
    RoundStart,
    TournamentEvent,
    TournamentTerms,
)
from tailcut_projections.tournaments.overview import Tournament, TournamentStatus, TournamentSummary
from tailcut_projections.tournaments.standings import TournamentStanding
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Key, Page, Paged, page_of, read_cursor
from tailcut_service.api.http.qr_codes import QrText, qr_rows
from tailcut_service.api.http.queries import LARGEST_NUMBER, Moment, Query, RulesetName, read_moment
from tailcut_service.api.http.spreadsheets import AS_CSV, Sheet, Tabular, csv_reply
from tailcut_service.api.v1.game_creator import TurnSeconds
from tailcut_service.api.v1.tournament_requests import ONE, Requests
from tailcut_service.followers.runner import Followers
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.readmodels.tournaments import (
    TOURNAMENT_INDEX,
    TournamentSearch,
    find_tournaments,
    hosted_by,
)
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.names import NAME_PATTERN, is_name, trimmed
from tailcut_service.store.store import Store
from tailcut_service.tournaments.views import history, overview, standings_name, standings_of

_LONGEST_NAME = 64
_MOST_NOTICE_SECONDS = 366 * 86_400


class NewTournament(Struct, forbid_unknown_fields=True):
    """A tournament to create."""

    name: Annotated[
        str,
        Meta(
            description="Printable text. It is kept for ever, so name no person in it.",
            examples=["League night"],
            extra_json_schema={"minLength": 1, "maxLength": _LONGEST_NAME, "pattern": NAME_PATTERN},
        ),
    ]
    ruleset: RulesetName
    seats: Annotated[int, Meta(ge=1, le=100, description="At each table.", examples=[4])]
    rounds: Annotated[int, Meta(ge=1, le=MOST_ROUNDS, examples=[3])]
    options: dict[str, Any] = {}
    turn_seconds: TurnSeconds = 60
    visibility: Visibility = "public"
    partners: Partners = "rotate"
    check_in_seconds: Annotated[
        int,
        Meta(ge=1, le=LOBBY_SECONDS, description="After this long, bots play for the absent."),
    ] = 300
    starts_at: Annotated[Moment, Meta(description="When it starts by itself.")] | None = None
    round_start: RoundStart = "automatic"

    def __post_init__(self) -> None:
        if not (is_name(self.name, _LONGEST_NAME) and trimmed(self.name)):
            raise invalid(f"A name is 1 to {_LONGEST_NAME} printable characters, not all blank.")


class TournamentFilter(Paged, kw_only=True):
    ruleset: RulesetName | None = None
    status: TournamentStatus | None = None
    host: Annotated[AnyId, Meta(description="A player's id, or `me`.")] | None = None
    mine: Annotated[bool, Meta(description="True leaves those that I host or have entered.")] = (
        False
    )


class HistoryQuery(Paged, kw_only=True):
    after: Annotated[int, Meta(ge=0, le=LARGEST_NUMBER, description="The last version seen.")] = 0


class QrQuery(Query, kw_only=True):
    prefix: Annotated[
        QrText,
        Meta(
            description="The text, such as a URL, that the tournament's id is to follow.",
            examples=["https://cards.example/#/tournaments/"],
        ),
    ]


class QrCode(Struct):
    """A QR code."""

    qr: Annotated[list[str], Meta(description="Its rows, with 1 for dark. Add a light margin.")]


def _terms(new: NewTournament, rulesets: Registry) -> TournamentTerms:
    ruleset = rulesets.find(new.ruleset)
    options = ruleset.settle_options(new.options, new.seats)
    if new.partners == "fixed" and len(sides_of(ruleset, options, new.seats)) == new.seats:
        raise invalid(f"Partners cannot be fixed: this table of {ruleset.title} has none.")
    return TournamentTerms(
        ruleset=ruleset.name,
        rules_version=ruleset.rules_version,
        options=msgspec.to_builtins(options),
        seats=new.seats,
        total_rounds=new.rounds,
        turn_seconds=new.turn_seconds,
        check_in_seconds=new.check_in_seconds,
        visibility=new.visibility,
        partners=new.partners,
        round_start=new.round_start,
        starts_at=read_moment("starts_at", new.starts_at),
    )


@operation(
    "POST",
    "/tournaments",
    tag="Tournaments",
    status=201,
    needs_token=True,
    stores=2_000,
    headers=("Idempotency-Key",),
    refusals=("idempotency_key_reused",),
)
async def create_tournament(
    request: RequestContext,
    body: NewTournament,
    tournaments: Requests,
    rulesets: NamedDependency[Registry],
    followers: NamedDependency[Followers],
    heads: NamedDependency[HeadWatcher],
    readers: NamedDependency[Readers],
    clock: NamedDependency[Clock],
) -> Tournament:
    """Create a tournament, of which I am the host.

    It is open for entries until I start it, or until `starts_at`. To play in it, I join it too.
    """
    me, terms, now = request.player.id, _terms(body, rulesets), clock.now()

    async def admit() -> None:
        if terms.starts_at and not now < terms.starts_at < later(now, _MOST_NOTICE_SECONDS):
            raise invalid(f"starts_at must be in the coming year. It is now {now}.")
        await heads.check()  # The host's last tournament may be newer than this request.
        await followers.catch_up(TOURNAMENT_INDEX.name)
        request.auth.quotas.unfinished_tournaments(await readers.small.run(hosted_by, me))

    name, key = tidy_tag(trimmed(body.name)) or "", request.idempotency_key("new tournament", body)
    tournament = await tournaments.organiser.create(me, name, terms, key, admit)
    return await readers.small.run(overview, tournaments.organiser.contests, tournament)


@operation("GET", "/tournaments", tag="Tournaments")
async def list_tournaments(
    request: RequestContext,
    query: TournamentFilter,
    rulesets: NamedDependency[Registry],
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
) -> Page[TournamentSummary]:
    """List tournaments, newest first.

    An unlisted tournament appears only to its host and its entrants.
    """
    search = TournamentSearch(
        caller=request.player_id,
        ruleset=None if query.ruleset is None else rulesets.find(query.ruleset).name,
        status=query.status,
        host=query.host and request.meaning(query.host),
        mine=query.mine,
    )
    before = read_cursor(query.cursor, tuple[Key, Key])
    await followers.catch_up(TOURNAMENT_INDEX.name)
    found = await readers.small.run(find_tournaments, search, before, query.limit + 1)
    return page_of(found, query.limit, lambda it: (it.created_at, it.id))


@operation("GET", ONE, tag="Tournaments", refusals=("not_found",))
async def get_tournament(tournament_id: FromPath[str], tournaments: Requests) -> Tournament:
    """Read a tournament.

    Whoever has an unlisted tournament's id can read it, and so find its games.
    """
    return await tournaments.read(overview, tournament_id)


@operation(
    "GET", f"{ONE}/standings", tag="Tournaments", refusals=("not_found",), other_media=AS_CSV
)
async def list_standings(
    request: RequestContext,
    tournament_id: FromPath[str],
    query: Tabular,
    tournaments: Requests,
    readers: NamedDependency[Readers],
) -> Page[TournamentStanding] | ASGIResponse:
    """List a tournament's standings, best first.

    The order is by `score`, `attended`, `point_difference` and `opponents_score`. A player who
    was not present for a game scores nothing for it.
    """
    lines = await tournaments.read(standings_of, tournament_id)
    if query.format == "csv":
        name = await tournaments.read(standings_name, tournament_id)
        sheet = Sheet(name, TournamentStanding.__struct_fields__, _rows, lines)
        return await csv_reply(request, query, readers.small, sheet)
    start = read_cursor(query.cursor, CursorNumber) or 0
    return page_of(lines[start:], query.limit, lambda _: start + query.limit)


def _rows(
    store: Store, lines: list[TournamentStanding], after: None, limit: int
) -> list[tuple[None, Iterable[object]]]:
    """Return all the rows at once, with no key to go on from."""
    return [(None, astuple(line)) for line in lines]


@operation("GET", f"{ONE}/events", tag="Tournaments", refusals=("not_found",))
async def list_tournament_events(
    tournament_id: FromPath[str], query: HistoryQuery, tournaments: Requests
) -> Page[TournamentEvent]:
    """List a tournament's history, oldest first.

    It has every act of the host. With the games' exports it is enough to recount the standings.
    """
    after = min(read_cursor(query.cursor, CursorNumber) or query.after, LARGEST_NUMBER)
    found = await tournaments.read(history, tournament_id, after, query.limit + 1)
    return page_of(found, query.limit, lambda event: event.version)


@operation("GET", f"{ONE}/qr", tag="Tournaments", refusals=("not_found",))
async def get_tournament_qr(
    tournament_id: FromPath[str],
    query: QrQuery,
    tournaments: Requests,
    readers: NamedDependency[Readers],
) -> QrCode:
    """Get a QR code that leads to a tournament."""
    await tournaments.read(lambda _, contests: contests.read(tournament_id))
    return QrCode(await readers.bulk.run(qr_rows, query.prefix + tournament_id))


ROUTES = [
    create_tournament,
    list_tournaments,
    get_tournament,
    list_standings,
    list_tournament_events,
    get_tournament_qr,
]
