"""The Timekeeper alone, with a fake clock and fake heartbeats."""

import asyncio
from unittest.mock import Mock

import pytest

from tailcut_domain.table.clock import MOST_TURN_SECONDS
from tailcut_service.games import timekeeper
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.heartbeats import Heartbeat
from tests.service.fakes import FakeClock, FakeHeads, Inline


class Bench:
    def __init__(self):
        self.clock, self.store, self.heads = FakeClock(), Mock(), FakeHeads()
        self.store.heartbeats.of_others.return_value = []
        self.store.live_games.shorten_waits.return_value = 0
        self.health = StoreHealth(None, None, self.clock)
        self._keeper = timekeeper.Timekeeper(
            self.store, Inline(), self.heads, self.health, self.clock, "start"
        )

    def tick(self, after=0):
        self.clock.advance(after)
        return asyncio.run(self._keeper.tick())


@pytest.fixture
def bench(monkeypatch):
    for pause in ("_REST_SECONDS", "_READING_SECONDS"):
        monkeypatch.setattr(timekeeper, pause, 0)
    monkeypatch.setattr(timekeeper, "_STALL_SECONDS", 600)
    return Bench()


def test_after_a_start_or_an_outage_a_turn_gets_its_length_up_to_half_a_minute(bench):
    assert [bench.tick(after).turn_seconds for after in (0, 10, 20)] == [0, 10, MOST_TURN_SECONDS]
    bench.health.fail("writes", Unavailable("The disk is full."))
    assert bench.tick(100).turn_seconds == 0
    bench.health.succeed("writes")
    assert bench.tick(5).turn_seconds == 5


def test_a_stall_of_its_own_begins_the_grace_again(bench, monkeypatch):
    assert bench.tick(60).turn_seconds == MOST_TURN_SECONDS
    monkeypatch.setattr(timekeeper, "_STALL_SECONDS", 0)
    assert bench.tick().turn_seconds == 0


def test_deadlines_wait_for_the_server_that_is_furthest_behind(bench):
    assert bench.tick(60).deadline == bench.clock.milliseconds()
    now = bench.clock.milliseconds()
    others = [Heartbeat(now - 3_000, 0), Heartbeat(now, now - 8_000)]
    bench.store.heartbeats.of_others.return_value = others
    assert bench.tick() == (now - 3_000, 8)


@pytest.mark.parametrize(("step", "shortenings"), [(3_600, 1), (-3_600, 2)])
def test_a_step_of_the_wall_clock_gives_grace_and_a_step_back_shortens_waits(
    bench, step, shortenings
):
    bench.tick(60)
    bench.clock.wall_seconds += step
    assert bench.tick().turn_seconds == 0
    assert bench.store.live_games.shorten_waits.call_count == shortenings


def test_only_a_server_with_players_sends_heartbeats(bench):
    bench.tick()
    assert not bench.store.heartbeats.beat.called
    bench.heads.games_checked += 1
    deadline = bench.tick().deadline
    assert bench.store.heartbeats.beat.call_args.args[1].answered == deadline


def test_a_start_is_withdrawn_once_the_first_moves_have_been_dealt_with(bench):
    for _ in range(2):
        bench.tick()
    bench.store.heartbeats.started.assert_called_once_with("start", bench.clock.milliseconds())
