"""The write path of tournaments: load, decide, append, and then see to the games."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from datetime import datetime

import msgspec
from eventsourcing.persistence import IntegrityError

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.pairing.rounds import Draw, Entry, Pairing
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.tournaments.history import TournamentTerms
from tailcut_projections.tournaments.standings import SeatResult, seat_results
from tailcut_service.games.commands import key_reused
from tailcut_service.runtime.capacity import Capacity
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.runtime.fair_queue import as_the_server
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.ids import derived_game_id, derived_tournament_id
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tailcut_service.tournaments.aggregate import STREAM_PREFIX, Contest
from tailcut_service.tournaments.contests import Contests
from tailcut_service.tournaments.rules import Act, awaits_host, awaits_round
from tailcut_service.tournaments.tables import TableSetter

_MOST_ATTEMPTS = 50

Decision = Callable[[Act], Awaitable[None] | None]


class Organiser:
    """Makes every change to a tournament, for requests and for the Director.

    The unique key on a tournament's versions is the only arbiter between servers: the loser of a
    race decides again. `advance` works only from what is stored, so any server may call it at any
    time, and it finishes whatever a killed one had begun.
    """

    def __init__(
        self,
        store: Store,
        tables: TableSetter,
        capacity: Capacity,
        quotas: Quotas,
        clock: Clock,
        wake_players: Callable[[Write], None],
    ) -> None:
        self.contests = Contests(store)
        self._rulesets = store.registry
        self._secret = store.secret
        self._tables = tables
        self._lookups = capacity.lookups
        self._workers = capacity.followers
        self._quotas = quotas
        self._clock = clock
        self._wake_players = wake_players
        self._locks = Gates()
        self.position = 0
        """A position of the log that covers every tournament event that this server has stored."""

    async def create(
        self,
        host: str,
        name: str,
        terms: TournamentTerms,
        key: IdempotencyKey | None,
        admit: Callable[[], Awaitable[None]],
    ) -> str:
        """Store a new tournament and return its id. `admit` may refuse one that is no repeat."""
        tournament = derived_tournament_id(self._secret, key.key if key else secrets.token_hex())
        stream = STREAM_PREFIX + tournament
        async with self._locks[host]:
            if not await self._lookups.run(lambda store: store.log.last(stream)):
                await admit()
                contest = Contest._create(
                    Contest.Created,
                    id=stream,
                    timestamp=datetime.fromisoformat(self._clock.now()),
                    by=host,
                    key=key and key.key,
                    request=key and key.request,
                    name=name,
                    terms=msgspec.to_builtins(terms),
                    secret_seed=secrets.token_hex(SEED_BYTES),
                )
                with suppress(IntegrityError):  # Another server has the same request.
                    await self._save(contest, host)
        _is_repeat(await self._lookups.run(lambda _: self.contests.read(tournament)), key)
        return tournament

    async def request(
        self, tournament: str, by: str, key: IdempotencyKey | None, decide: Decision
    ) -> None:
        """Carry out a player's request, once for each key, and whatever follows from it."""
        # Its work is the server's, so that a client with a long line holds up no tournament.
        with as_the_server():
            async with self._locks[tournament]:
                if (await self._change(tournament, decide, by, key)).status != "open":
                    await self._advance(tournament)

    async def advance(self, tournament: str) -> None:
        """Score the games that have ended, and begin the next round or end the tournament."""
        async with self._locks[tournament]:
            await self._advance(tournament)

    async def start(self, act: Act) -> None:
        """Decide the host's `start`: of the tournament, or of its next round."""
        unasked = act._replace(by=None, key=None)
        if not act.contest.is_over:
            unasked.let_go(await self._lookups.run(_gone, act.contest))
        act.start()
        self._quotas.require_room(host := act.contest.host)
        if self._quotas.enforced:
            unfinished = await self._lookups.run(lambda store: store.live_games.created_by(host))
            self._quotas.unfinished_games(unfinished)
        unasked.move_on()
        if awaits_round(act.contest):
            await self._pair(act)

    def replay_id(self, game: str) -> str:
        return derived_game_id(self._secret, f"replay {game}")

    async def _advance(self, tournament: str) -> None:
        contest = await self._change(tournament, self._move_on)
        if games := await self._tables.create(contest):
            contest = await self._change(tournament, lambda act: act.set_tables(games))
        while await self._tables.align(contest):
            # Another server may have decided more meanwhile, which that must not have undone.
            aligned = contest.version
            contest = await self._lookups.run(lambda _: self.contests.read(tournament))
            if contest.version == aligned:
                return

    async def _move_on(self, act: Act) -> None:
        contest = act.contest
        if contest.is_over:
            return
        for game, results in (await self._lookups.run(_new_results, contest)).items():
            act.score(game, results)
        act.let_go(await self._lookups.run(_gone, contest))
        act.move_on()
        has_room = not self._quotas.seconds_until_room(contest.host)
        if awaits_round(contest) and not awaits_host(contest) and has_room:
            await self._pair(act)

    async def _pair(self, act: Act) -> None:
        contest = act.contest
        pairing = await self._workers.run(_next_round, act.draw, contest.field, contest.pairings)
        label = f"{contest.id} {len(contest.pairings) + 1}"
        tables = range(len(pairing.tables))
        act.pair(pairing, [derived_game_id(self._secret, f"{label} {it}") for it in tables])

    async def _change(
        self,
        tournament: str,
        decide: Decision,
        by: str | None = None,
        key: IdempotencyKey | None = None,
    ) -> Contest:
        for _ in range(_MOST_ATTEMPTS):
            contest = await self._lookups.run(lambda _: self.contests.load(tournament))
            if _is_repeat(contest, key):
                return contest
            draw = contest.terms.draw(contest.seed, self._rulesets)
            if deciding := decide(Act(contest, draw, self._clock.now(), by, key)):
                await deciding
            with suppress(IntegrityError):  # Another server wrote first.
                if contest.pending_events:
                    await self._save(contest, by or contest.host)
                return contest
        raise Unavailable("Too many others are writing to this tournament.")

    async def _save(self, contest: Contest, client: str) -> None:
        saved = await self._lookups.run(lambda _: self.contests.record(contest))
        self._quotas.stored(client, saved.size)
        self.position = max(self.position, saved.position)
        self._wake_players(Write(contest.id, (), notices=saved.notices))


def _is_repeat(contest: Contest, key: IdempotencyKey | None) -> bool:
    """Tell whether a request has been carried out before. Refuse a key that another has used."""
    if key is None or key.key not in contest.requests:
        return False
    if contest.requests[key.key] != key.request:
        raise key_reused()
    return True


def _next_round(
    store: Store, draw: Draw, entries: Sequence[Entry], past: Sequence[Pairing]
) -> Pairing:
    return draw.next_round(entries, past)


def _new_results(store: Store, contest: Contest) -> dict[str, list[SeatResult]]:
    """Return the results of the awaited games that have ended. A damaged one stays awaited."""
    awaited = {it.game: it for it in contest.awaited if it.is_set}
    live = store.live_games.attendance(list(awaited))
    results = {}
    for game_id in (it for it in awaited if it not in live):
        with setting_aside():
            stored = store.log.game(game_id)
            with as_damage(game_id):
                game = FinishedGame.played(stored.first, stored.records)
            results[game_id] = seat_results(game, awaited[game_id].guests) if game else []
    return results


def _gone(store: Store, contest: Contest) -> Collection[str]:
    """Return those of the host and entrants who are erased or suspended, or block the host."""
    players = [contest.host, *contest.having("entered", "standby")]
    erased = {player for player, name in store.players.names(players).items() if name is None}
    suspended = store.sanctions.among("suspended", players)
    return erased | suspended | store.invitations.blockers_of(contest.host)
