"""Stand-ins for the log, the clock and their users, for testing one part of a server alone."""

import asyncio
import threading
from collections import Counter

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.runtime.clock import Clock
from tailcut_service.store.database import Heads, LastRow
from tailcut_service.store.log import Appended


class FakeClock(Clock):
    """A clock that stands still until a test moves it."""

    def __init__(self):
        self.wall_seconds, self.elapsed_seconds = 1_800_000_000.0, 0.0

    def wall(self):
        return self.wall_seconds

    def elapsed(self):
        return self.elapsed_seconds

    def advance(self, seconds):
        self.wall_seconds += seconds
        self.elapsed_seconds += seconds


class FakeLog:
    """A log whose appends wait until they are let through, and then do as they are told."""

    def __init__(self):
        self.batches, self.lost, self.error = [], set(), None
        self.open = threading.Event()

    def append(self, writes):
        self.batches.append([write.game for write in writes])
        assert self.open.wait(30)
        if self.error:
            raise self.error
        return Appended({n for n, it in enumerate(writes) if it.game in self.lost}, 7)


class FakeHeads:
    def __init__(self):
        self.games_checked, self.newest = 0, None

    async def check(self, game_ids=()):
        return Heads("", LastRow(), Counter(game_ids), {})

    def note(self, row):
        self.newest = row


class Inline:
    """A pool of threads that does the work where it is asked for."""

    async def run(self, work, *arguments):
        return work(*arguments)


def new_game(game_id, clock, seats=("me", "open"), **more):
    ruleset = RULESETS.find("dragons_tail")
    settings = {"creator": "p_ada", "seed": bytes(32), "now": clock.now()} | more
    return Draft.new_game(game_id, ruleset, seats, **settings)


async def until(check):
    async with asyncio.timeout(30):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.001)
