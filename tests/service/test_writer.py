"""The Writer alone, on a fake log."""

import asyncio

import pytest

from tailcut_service.games.writer import Writer
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.writes import Write
from tests.service.fakes import FakeClock, FakeHeads, FakeLog, new_game, until


class Bench:
    def __init__(self, capacity=10, timeout_seconds=30):
        self.log, self.clock, self.published, self.in_doubt = FakeLog(), FakeClock(), [], []
        self.health = StoreHealth(None, None, self.clock)
        doubt = lambda write: self.in_doubt.append(write.game)  # noqa: E731
        self.writer = Writer(self.log, FakeHeads(), self.health, doubt, capacity, timeout_seconds)

    def commit(self, game_id):
        write = Write.of(new_game(game_id, self.clock))
        return self.writer.commit(write, lambda: self.published.append(game_id))

    async def hold_one(self):
        first = self.commit("first")
        await until(lambda: self.log.batches)
        return first


def test_writes_that_queue_behind_a_commit_share_the_next_and_only_winners_are_published():
    async def scene(bench):
        writes = [await bench.hold_one(), *map(bench.commit, "abc")]
        assert not bench.published
        bench.log.lost = {"b"}
        bench.log.open.set()
        assert await asyncio.gather(*writes) == [True, True, False, True]

    asyncio.run(scene(bench := Bench()))
    assert bench.log.batches == [["first"], ["a", "b", "c"]]
    assert (bench.published, bench.writer.position) == (["first", "a", "c"], 7)


def test_a_slow_append_is_published_after_its_caller_has_given_up():
    async def scene(bench):
        for write in (bench.commit("first"), await asyncio.sleep(0) or bench.commit("queued")):
            with pytest.raises(Unavailable, match="took over"):
                await write
        assert (bench.published, bench.health.since_trouble) == ([], 0)
        bench.log.open.set()
        await bench.writer.close()

    asyncio.run(scene(bench := Bench(timeout_seconds=0.01)))
    assert (bench.log.batches, bench.published) == ([["first"]], ["first"])
    bench.clock.advance(3)
    assert bench.health.since_trouble == 3


def test_a_failed_append_is_in_doubt_and_those_behind_it_are_refused_unwritten():
    async def scene(bench):
        writes = [await bench.hold_one(), bench.commit("queued")]
        bench.log.error = Unavailable("The connection was lost.")
        bench.log.open.set()
        assert await asyncio.gather(*writes, return_exceptions=True) == [bench.log.error] * 2
        bench.log.error = None
        assert await bench.commit("later")

    asyncio.run(scene(bench := Bench()))
    assert (bench.in_doubt, bench.published) == (["first"], ["later"])
    assert bench.log.batches == [["first"], ["later"]]


def test_a_full_queue_refuses_more_and_a_caller_who_leaves_stops_no_write():
    async def scene(bench):
        await bench.hold_one()
        bench.commit("abandoned").cancel()
        with pytest.raises(Unavailable, match="queue is full"):
            bench.commit("one too many")
        bench.log.open.set()
        await bench.writer.close()

    asyncio.run(scene(bench := Bench(capacity=2)))
    assert bench.published == ["first", "abandoned"]
