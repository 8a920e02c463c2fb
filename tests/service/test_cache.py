"""Interleavings that a running server meets too seldom to be tested there."""

import asyncio

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.live.cache import Cache, Folded
from tailcut_service.store import rows
from tailcut_service.store.store import Store

SEED = bytes(32)


class HeldLane:
    """Does the work at once, and hands over its result only when told to."""

    def __init__(self):
        self.worked, self.release = asyncio.Event(), asyncio.Event()

    async def run(self, work):
        result = work()
        self.worked.set()
        await self.release.wait()
        return result


def bots_game(game_id):
    rules, now = RULESETS.find("snoozer"), "2026-12-25T10:00:00.000Z"
    return Draft.new_game(game_id, rules, ["bot"] * 4, creator="p_ada", seed=SEED, now=now)


def test_a_slow_load_never_replaces_a_newer_game_that_was_evicted(new_database):
    async def race(store):
        draft, lane = bots_game("slow"), HeldLane()
        store.log.append([rows.encode("slow", draft.records, SEED)])
        cache = Cache(store.log, lane, size=1)
        loading = asyncio.create_task(cache.get("slow"))
        await lane.worked.wait()
        stored = len(draft.records)
        draft.move_bots(1)
        store.log.append([rows.encode("slow", draft.records[stored:], SEED)])
        cache.put(Folded(draft.table, SEED), own=True)
        cache.put(Folded(bots_game("other").table, SEED), own=True)
        lane.release.set()
        await loading
        assert (await cache.get("slow")).table.version == draft.table.version

    with Store(new_database("sqlite")) as store:
        asyncio.run(race(store))


def test_a_write_counts_as_our_own_even_if_the_follower_saw_it_first():
    cache, heard = Cache(None, None, size=1), []
    cache.listeners.append(lambda table, own: heard.append(own))
    game = Folded(bots_game("g").table, SEED)
    for own in (False, True, False):
        cache.put(game, own=own)
    assert heard == [False, True]
