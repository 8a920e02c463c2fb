"""A tournament as it is shown: with today's names, and the operator's rulings applied."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, replace

from tailcut_domain.chance import commitment
from tailcut_domain.table.records import instant
from tailcut_projections.game import Profile
from tailcut_projections.rulings import tag_digest
from tailcut_projections.tournaments.history import TournamentEvent
from tailcut_projections.tournaments.overview import (
    Entrant,
    Tournament,
    TournamentGame,
    TournamentRound,
    TournamentSummary,
)
from tailcut_projections.tournaments.standings import TournamentStanding, standings
from tailcut_service.store.live_games import Attendance
from tailcut_service.store.store import Store
from tailcut_service.tournaments.aggregate import Contest, Fixture
from tailcut_service.tournaments.contests import Contests
from tailcut_service.tournaments.rules import awaits_host


def summary_of(contest: Contest) -> TournamentSummary:
    """Return a summary with no host's name, and whose own name may yet have to be hidden."""
    return TournamentSummary(
        **asdict(contest.terms),
        id=contest.public_id,
        name=contest.name,
        host=contest.host,
        host_name=None,
        status=contest.status,
        created_at=instant(contest.created_on),
        entrant_count=len(contest.having("entered")),
        round=contest.round,
    )


def as_shown(store: Store, summaries: Sequence[TournamentSummary]) -> list[TournamentSummary]:
    """Return summaries with their hosts' names, and without the names that are hidden."""
    hosts = store.players.names({it.host for it in summaries})
    hidden = store.sanctions.among("hidden", {tag_digest(it.name or "") for it in summaries})
    return [
        replace(
            it,
            name=None if tag_digest(it.name or "") in hidden else it.name,
            host_name=hosts.get(it.host),
        )
        for it in summaries
    ]


def overview(store: Store, contests: Contests, tournament: str) -> Tournament:
    contest = contests.read(tournament)
    (summary,) = as_shown(store, [summary_of(contest)])
    profiles, partners = store.players.profiles(contest.entrants), _partners(contest)
    fixtures = [it for it in contest.fixtures.values() if it.is_set]
    live = store.live_games.attendance([it.game for it in fixtures if it.is_awaited])
    voided = _voided_by_operator(store, contest)
    rounds = [
        TournamentRound(number, [], list(pairing.byes))
        for number, pairing in enumerate(contest.pairings[: contest.round], 1)
    ]
    for fixture in sorted(fixtures, key=lambda it: it.table):
        game = _game(contest, fixture, live.get(fixture.game))
        game = replace(game, status="void") if game.id in voided else game
        game = game if summary.name else replace(game, void_reason=None)
        rounds[fixture.round - 1].games.append(game)
    return Tournament(
        **asdict(summary),
        version=contest.version,
        commitment=commitment(contest.seed),
        seed=contest.seed.hex() if contest.entries else None,
        awaits_host=awaits_host(contest),
        entrants=[
            Entrant(player, profile.name, profile.bot, status, partners.get(player))
            for player, status in contest.entrants.items()
            for profile in [profiles.get(player) or Profile()]
        ],
        rounds=rounds,
    )


def standings_of(store: Store, contests: Contests, tournament: str) -> list[TournamentStanding]:
    contest = contests.read(tournament)
    voided = _voided_by_operator(store, contest)
    games = [
        it.results
        for it in contest.fixtures.values()
        if it.results and it.void_reason is None and it.game not in voided
    ]
    byes = [player for it in contest.pairings[: contest.round] for player in it.byes]
    ranked = {player: it for player, it in contest.entrants.items() if it != "standby"}
    return standings(ranked, games, byes, store.players.profiles(ranked))


def standings_name(store: Store, contests: Contests, tournament: str) -> str:
    """Return a name for a file of the standings. It has no id, which opens an unlisted one."""
    (shown,) = as_shown(store, [summary_of(contests.read(tournament))])
    began = shown.created_at[:19].replace(":", "")
    return "-".join(filter(None, ["standings", shown.name, began, f"round-{shown.round}"]))


def history(
    store: Store, contests: Contests, tournament: str, after: int, limit: int
) -> list[TournamentEvent]:
    """Return up to `limit` of a tournament's events that come after a version."""
    contest = contests.read(tournament)
    is_hidden = bool(store.sanctions.among("hidden", [tag_digest(contest.name)]))
    events = contests.events.get(contest.id, gt=after, limit=limit)
    return [public_event(contest, event, is_hidden) for event in events]


def public_event(contest: Contest, event: object, is_hidden: bool) -> TournamentEvent:
    """Return a stored event as anybody may read it, without the secret seed or a request's key."""
    fields: dict[str, Any] = vars(event) | {"type": type(event).__name__}
    fields |= {"version": fields["originator_version"], "at": instant(fields["timestamp"])}
    if isinstance(event, Contest.Created):
        fields["commitment"] = commitment(contest.seed)
    if isinstance(event, Contest.GameVoided) and is_hidden:
        fields["reason"] = None
    return msgspec.convert(fields, TournamentEvent)  # This drops all other fields.


def _voided_by_operator(store: Store, contest: Contest) -> set[str]:
    return store.sanctions.among("voided", contest.fixtures)


def _partners(contest: Contest) -> dict[str, str | None]:
    if not contest.entries:
        return contest.wishes
    pairs = [entry for entry in contest.entries if len(entry) == 2]
    return {one: other for pair in pairs for one, other in (pair, pair[::-1])}


def _game(contest: Contest, fixture: Fixture, live: Attendance | None) -> TournamentGame:
    results = fixture.results or []
    players = [it.player for it in results] or list(fixture.guests)
    absent = [it.player for it in results if it.player and not it.present]
    status: Literal["waiting", "playing", "finished", "cancelled", "void"]
    if fixture.void_reason is not None:
        status = "void"
    elif results:
        status = "finished"
    elif fixture.results is not None or contest.status == "cancelled":
        status = "cancelled"
    else:  # One that has ended is in play until it has been scored.
        status = "waiting" if live and not live.has_begun else "playing"
        absent = [it for it in players if it and it not in live.seated] if live else []
    return TournamentGame(
        fixture.game,
        fixture.table,
        status,
        players,
        absent,
        results,
        fixture.void_reason,
        fixture.is_replayed,
    )
