"""The Scheduler alone, with a fake clock and games that are kept in a dictionary."""

import asyncio
from contextlib import asynccontextmanager

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_service.games.scheduler import Scheduler
from tailcut_service.games.timekeeper import Enforceable
from tailcut_service.runtime import damage
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.settings import Settings
from tailcut_service.store.errors import Damaged
from tailcut_service.store.writes import live_game
from tests.service.fakes import FakeClock, FakeHeads, Inline, new_game, until

TURN = 60


class World:
    """All that the Scheduler works with: the commands, the unfinished games and the timekeeper."""

    def __init__(self):
        self.clock, self.bots_due = FakeClock(), asyncio.Queue()
        self.tables, self.records, self.live = {}, {}, {}
        self.claimed_by_others, self.damaged = set(), set()
        self.longest_enforceable, self.ticks = TURN, 0

    def add(self, game_id, seats):
        draft = new_game(game_id, self.clock, seats, turn_seconds=TURN, options={"max_turns": 20})
        if "open" in seats:
            draft.append(seating.join(draft.table, "p_bo", None, ""))
        self.records[game_id] = []
        self._store(draft, is_new=True)

    def _store(self, draft, is_new=False):
        game_id = draft.table.id
        self.tables[game_id], self.live[game_id] = draft.table, live_game(draft.table, draft.now)
        self.records[game_id] += [] if is_new else draft.records
        if (live := self.live[game_id]) and live.waits_for in ("bot", "bots_alone"):
            self.bots_due.put_nowait(live)

    async def change(self, game_id, version, decide):
        if game_id in self.damaged:
            raise Damaged(game_id, "a test says so")
        decide(draft := Draft(self.tables[game_id], bytes(32), self.clock.now()))
        if draft.records:
            self._store(draft)
        return draft.table

    def due(self, bounds, left_alone, limit):
        return [
            game
            for game in filter(None, self.live.values())
            if game.due <= bounds[game.waits_for][0]
            and game.turn_seconds <= bounds[game.waits_for][1]
        ]

    def claim(self, games, until):
        ours = [game for game in games if game.game not in self.claimed_by_others]
        self.live |= {game.game: game._replace(due=until) for game in ours}
        return {game.game for game in ours}

    async def tick(self):
        await asyncio.sleep(0.001)
        self.ticks += 1
        return Enforceable(self.clock.milliseconds(), self.longest_enforceable)

    async def after(self, seconds, game_id):
        """The types of the records that have been added, some ticks after time has passed."""
        self.clock.advance(seconds)
        enough = self.ticks + 5
        await until(lambda: self.ticks > enough)
        return [type(record.event).__name__ for record in self.records[game_id]]


@asynccontextmanager
async def scheduled():
    world = World()
    quotas = Quotas(Settings(rate_limit=0), world.clock)
    parts = world, Inline(), world, FakeHeads(), None, world, None, quotas, world.clock
    running = asyncio.create_task(Scheduler(*parts).run())
    yield world
    assert running.cancel()


def test_a_turn_times_out_at_its_deadline_and_not_during_a_grace():
    async def scene():
        async with scheduled() as world:
            world.add("g", ["me", "open"])
            assert await world.after(TURN - 1, "g") == []
            world.longest_enforceable = TURN - 1
            assert await world.after(1, "g") == []
            world.longest_enforceable = TURN
            added = await world.after(0, "g")
            assert (added[0], added.count("TurnTimedOut")) == ("TurnTimedOut", 1)

    asyncio.run(scene())


def test_bots_move_after_a_write_with_no_time_passing():
    async def scene():
        async with scheduled() as world:
            world.add("g", ["bot", "bot"])
            await until(lambda: world.tables["g"].ended)

    asyncio.run(scene())


def test_a_game_that_another_server_has_claimed_is_left_to_it():
    async def scene():
        async with scheduled() as world:
            for game_id in ("theirs", "ours"):
                world.add(game_id, ["me", "open"])
            world.claimed_by_others.add("theirs")
            assert await world.after(TURN, "ours") != []
            assert await world.after(0, "theirs") == []

    asyncio.run(scene())


def test_a_damaged_game_is_reported_and_holds_up_no_other():
    async def scene():
        async with scheduled() as world:
            world.damaged.add("g_broken")
            for game_id in ("g_broken", "sound"):
                world.add(game_id, ["bot", "bot"])
            await until(lambda: world.tables["sound"].ended)
            assert "g_broken" in damage.found

    asyncio.run(scene())
