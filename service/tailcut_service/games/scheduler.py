"""What happens with no request: bots' moves, time-outs, and the end of an expired lobby.

No process owns a game. The one that wrote last moves its bots. All else that falls due in
`live_games` is claimed by whichever process sees it first, and the log settles any race.
"""

import asyncio
from collections import Counter
from contextvars import Context
from typing import NamedTuple

from cachetools import TTLCache

from tailcut_domain.messages import Action
from tailcut_domain.table import clock, play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.games.commands import Commands
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.games.searcher import Searcher
from tailcut_service.games.timekeeper import Enforceable, Timekeeper
from tailcut_service.runtime import damage
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import Damaged, NewerRelease, StoreError, Unavailable
from tailcut_service.store.live_games import LiveGames
from tailcut_service.store.writes import LEASE_MS, LiveGame, WaitsFor

_MOVES_PER_SLICE = 8
_CLAIMS_AT_ONCE = 200
_MOST_IN_HAND = 5_000
_LONG_LEASE_MS = 30_000
_LEFT_ALONE = 500
_ANY_TURN = 2**31
_FOR_PEOPLE: tuple[WaitsFor, ...] = ("players", "turn", "return")
_FOR_BOTS: tuple[WaitsFor, ...] = ("filling", "bot", "bots_alone")


class _Places:
    """How many games of one kind are tended at once: in all, of one address and of one creator."""

    def __init__(self, in_all: int, of_an_address: int, of_a_creator: int) -> None:
        self.all = asyncio.Semaphore(in_all)
        self.by_address = Gates(of_an_address)
        self.by_creator = Gates(of_a_creator)


class _Choice(NamedTuple):
    """What the search bot means to do at a table."""

    table: Table
    seat: int
    action: Action

    def still_fits(self, later: Table) -> bool:
        """Return whether the choice holds at a later table, where others may have discarded."""
        then, seat = self.table, self.seat
        return (later.wait_version, later.chairs[seat]) == (
            then.wait_version,
            then.chairs[seat],
        ) and seat in later.turn


class Scheduler:
    """Moves bots and runs clocks, with a task for each game that is due.

    It takes the games that this server's writes leave to a bot, and claims any other that is
    overdue in `live_games`. Creators take turns, so that one with many games delays no other.
    """

    def __init__(
        self,
        live_games: LiveGames,
        threads: ThreadPool,
        commands: Commands,
        heads: HeadWatcher,
        searcher: Searcher,
        timekeeper: Timekeeper,
        health: StoreHealth,
        quotas: Quotas,
        clock: Clock,
    ) -> None:
        self._live_games = live_games
        self._threads = threads
        self._commands = commands
        self._heads = heads
        self._searcher = searcher
        self._timekeeper = timekeeper
        self._health = health
        self._quotas = quotas
        self._clock = clock
        self._in_hand: dict[str, LiveGame] = {}
        """What is next to be done for each game that has a task."""
        self._tasks: set[asyncio.Task[None]] = set()
        # Tables of bots get few places, so however many there are, they leave time for people.
        self._with_people, self._bots_alone = _Places(32, 16, 8), _Places(2, 1, 1)
        self._newer: TTLCache[str, bool] = TTLCache(_LEFT_ALONE, ttl=60)

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as both:
                both.create_task(self._take_own())
                both.create_task(self._take_overdue())
        finally:
            for task in self._tasks:
                task.cancel()

    async def _take_own(self) -> None:
        while True:
            self._take(await self._commands.bots_due.get())

    async def _take_overdue(self) -> None:
        while True:
            try:
                await self._claim(await self._timekeeper.tick())
            except StoreError as error:
                self._health.fail("writes", error)

    async def _claim(self, enforceable: Enforceable) -> None:
        now = self._clock.milliseconds()
        in_hand = Counter(game.waits_for for game in self._in_hand.values())
        bounds: dict[WaitsFor, tuple[int, int]] = dict.fromkeys(_FOR_PEOPLE, enforceable)
        bounds |= dict.fromkeys(_FOR_BOTS, (now, _ANY_TURN))
        wanted = {kind: it for kind, it in bounds.items() if in_hand[kind] < _MOST_IN_HAND}
        due = await self._threads.run(
            self._live_games.due, wanted, list(self._newer), _CLAIMS_AT_ONCE
        )
        if waiting := [game for game in due if game.game in self._in_hand]:
            await self._threads.run(self._live_games.claim, waiting, now + _LONG_LEASE_MS)
        if new := [game for game in due if game not in waiting]:
            claimed = await self._threads.run(self._live_games.claim, new, now + LEASE_MS)
            for game in new:
                if game.game in claimed and game.game not in self._in_hand:
                    self._take(game)

    def _take(self, game: LiveGame) -> None:
        has_task, self._in_hand[game.game] = game.game in self._in_hand, game
        if not has_task:
            task = asyncio.create_task(self._work(game.game), context=Context())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _work(self, game_id: str) -> None:
        """Tend a game until nothing is due. What fails is due again when its lease is up."""
        done = None
        try:
            while (game := self._in_hand[game_id]) is not done:
                table = await self._in_turn(done := game)
                while (seat := self._searching_seat(table)) is not None:
                    choice = _Choice(table, seat, await self._searcher.choose(table, seat))
                    table = await self._in_turn(done := self._in_hand[game_id], choice)
        except Unavailable as outage:
            log.warning("A game's clock or bot is held up. %s", outage)
        except NewerRelease as newer:
            log.warning("%s", newer)
            self._newer[game_id] = True
        except Exception as error:
            if isinstance(error, Damaged):
                damage.report(error)
            else:
                log.exception("Cannot tend a game.", extra={"fields": {"game": game_id}})
            await asyncio.sleep(2 * _LONG_LEASE_MS / 1000)  # In hand, it is claimed seldom.
        finally:
            del self._in_hand[game_id]

    def _searching_seat(self, table: Table) -> int | None:
        seat, is_held = play.bot_in_turn(table), (clock.held_until(table) or "") > self._clock.now()
        return seat if seat is not None and not is_held and play.must_search(table, seat) else None

    async def _in_turn(self, game: LiveGame, choice: _Choice | None = None) -> Table:
        """Tend a game once its creator's turn has come, more slowly past that creator's quota."""
        places = self._bots_alone if game.waits_for == "bots_alone" else self._with_people
        records, creator = self._quotas.bot_records.get(game.waits_for), game.creator
        current_client.set(creator)
        async with places.by_creator[creator]:
            if records and (debt := records.debt(creator)):
                await asyncio.sleep(debt)
            async with places.by_address[self._quotas.crowding.address_of(creator)]:
                if records and (debt := records.address_debt(creator)):
                    await asyncio.sleep(debt)
                async with places.all:
                    table, stored = await self._tend(game, choice)
                if records:
                    records.spend(creator, stored)
        return table

    async def _tend(self, game: LiveGame, choice: _Choice | None) -> tuple[Table, int]:
        """Run a game's clock and bots, and return its table and the number of records stored."""
        stored = 0

        def decide(draft: Draft) -> None:
            nonlocal stored
            table = draft.table
            if game.waits_for not in ("bot", "bots_alone") and table.version == game.version:
                if self._clock.now() < table.at or game.waits_for == "return":
                    # The wall clock is behind the game, whose time-out the audit accepts only
                    # at its deadline. That the wait has lasted long enough is what `due` says.
                    draft.now = max(draft.now, clock.expiry(table) or draft.now)
                draft.run_clock()
            if (clock.held_until(draft.table) or "") <= draft.now:
                if choice and choice.still_fits(draft.table):
                    draft.append(play.bot_move(draft.table, choice.seat, draft.seed, choice.action))
                draft.move_bots(_MOVES_PER_SLICE)
            stored = len(draft.records)

        heads = await self._heads.check([game.game])
        table = await self._commands.change(game.game, heads.games[game.game], decide)
        if not stored and self._searching_seat(table) is None:
            await self._threads.run(self._live_games.correct, game, table, self._clock.now())
        return table, stored
