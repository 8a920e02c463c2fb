"""What one client's heavy requests may cost the others. benchmarks/neighbours.py times it."""

import asyncio
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psycopg
import pytest

from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.capacity import Capacity
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue, current_client
from tailcut_service.runtime.jobs import in_this_process
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.runtime.workers import Workers
from tailcut_service.settings import Settings
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.programs import eventually
from tests.servers import Server
from tests.service.archives import store_games
from tests.service.past import counted, ordinary
from tests.service.tables import at_once, move, seated

LONG = {"id": "g_past900"}


@pytest.fixture(scope="module")
def usual(new_database):
    """A server with the default quotas, a past, and one long game."""
    database = new_database("sqlite")
    long = ordinary(900, "snoozer", ["bot:random"] * 4, options={"target": 500, "max_rounds": 60})
    store_games(database, *counted(), long)
    with Server(database, rate_limit="") as server:
        yield server


def asking(queue, client, work, *arguments):
    current_client.set(client)
    return asyncio.create_task(queue.run(work, *arguments))


def one_slot(runner=None, allowance=None):
    runner = runner or in_this_process(None)
    return closing(FairQueue("test", runner, slots=1, timeout_seconds=60, allowance=allowance))


def test_clients_take_turns_however_much_each_has_asked_for():
    done = []

    async def ask():
        with one_slot() as queue:
            order = ["greedy"] * 5 + ["modest"]
            await asyncio.gather(
                *[asking(queue, it, lambda _, who: done.append(who), it) for it in order]
            )

    asyncio.run(ask())
    assert done == ["greedy", "modest", *["greedy"] * 4]


def test_work_that_waits_is_dropped_when_its_client_goes():
    done, release = [], threading.Event()

    async def ask():
        with one_slot() as queue:
            first = asking(queue, "ada", lambda _: release.wait())
            gone = asking(queue, "bo", lambda _: done.append("gone"))
            last = asking(queue, "cy", lambda _: done.append("last"))
            await asyncio.sleep(0)
            gone.cancel()
            release.set()
            await asyncio.gather(first, last)

    asyncio.run(ask())
    assert done == ["last"]


def endless(store, note):
    note.write_text(str(os.getpid()))
    time.sleep(600)


def own_pid(store):
    return os.getpid()


def test_a_worker_is_stopped_when_its_client_goes(new_database, tmp_path):
    Store(database := new_database("sqlite")).close()
    note = tmp_path / "pid"

    async def ask():
        workers = Workers(Settings(database=database), niceness=0)
        with closing(workers), one_slot(workers) as queue:
            gone = asking(queue, "ada", endless, note)
            await asyncio.to_thread(eventually, lambda: note.exists() and note.read_text())
            gone.cancel()
            return await asking(queue, "bo", own_pid)

    assert asyncio.run(ask()) != int(note.read_text())
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


def own_niceness(store):
    return os.nice(0)


@pytest.mark.skipif(os.nice(0) > 9, reason="There are too few lower priorities to tell apart.")
def test_followers_get_a_core_after_play_and_before_bulk_work(new_database, clock):
    settings = Settings(database=new_database("sqlite"))

    async def ask():
        with (
            Store(settings.database) as store,
            closing(Capacity(store, settings, Quotas(settings, clock))) as capacity,
        ):
            return [
                await it.run(own_niceness) for it in (capacity.followers, capacity.readers.bulk)
            ]

    followers, bulk = asyncio.run(ask())
    assert os.nice(0) < followers < bulk


def test_time_is_refused_only_to_one_who_has_a_backlog_and_until_it_has_cleared(clock):
    allowance = Quotas(Settings(), clock).allowance(share=0.5, burst=1, usual_seconds=0.1)

    async def ask():
        with one_slot(allowance=allowance) as queue:
            allowance.spend("ada", 31)
            waiting = asking(queue, "ada", lambda _: None)
            with pytest.raises(OverQuota) as refusal:
                await asking(queue, "ada", lambda _: None)
            assert await asking(queue, "bo", lambda _: "served") == "served"
            waiting.cancel()
            assert 60 <= refusal.value.retry_after <= 61
            clock.advance(refusal.value.retry_after)
            assert await asking(queue, "ada", lambda _: "served") == "served"

    asyncio.run(ask())


def test_large_replies_use_up_a_clients_share_too():
    quotas = Quotas(Settings(), Clock())
    allowance = quotas.allowance(share=1, burst=1, usual_seconds=0)
    quotas.sent.spend("ada", 1e9)
    assert (allowance.debt("ada") > 40, allowance.debt("bo")) == (True, 0)


def test_a_flood_of_audits_is_refused_to_its_sender_alone(usual):
    ada, bo = usual.register(), usual.register()
    answers = at_once(*[partial(ada.get, path_of(LONG, "audit"))] * 60)
    refused = [it for it in answers if not it.is_success]
    assert {problem(it) for it in refused} == {(429, "rate_limited")}
    assert all(int(it.headers["retry-after"]) >= 10 for it in refused)
    assert bo.read(path_of(LONG, "audit"))["valid"]


def test_play_the_lobby_and_health_need_no_worker(usual):
    reader, pid = usual.register(), usual.process.pid
    at_once(*[partial(usual.register().read, path_of(LONG, "audit")) for _ in range(4)])
    usual.spectator.read("/v1/games")
    children = Path(f"/proc/{pid}/task").glob("*/children")
    workers = [int(child) for file in children for child in file.read_text().split()]
    assert len(workers) >= Settings.bulk_workers
    heavy = ["/v1/exports", "/v1/stats/snoozer/facts?format=csv"]
    heavy += [path_of(LONG, it) for it in ("audit", "export", "replay?limit=1000", "stream")]
    with ThreadPoolExecutor(len(heavy)) as threads:
        with ExitStack() as frozen:
            for worker in workers:
                os.kill(worker, signal.SIGSTOP)
                frozen.callback(os.kill, worker, signal.SIGCONT)
            stuck = [threads.submit(reader.get, path) for path in heavy]
            game, players = seated(usual)
            moved = move(game, players)
            assert game["id"] in [it["id"] for it in usual.spectator.read("/v1/games")["items"]]
            assert usual.spectator.read(path_of(game, "replay"), after=moved["version"] - 1)[
                "items"
            ]
            assert usual.spectator.get("/health/ready").is_success
            assert not any(it.done() for it in stuck)
        assert all(it.result().is_success for it in stuck)


def test_a_mirror_and_a_replay_meet_no_quota(usual):
    reader = usual.register()
    for _ in range(3):
        assert len(reader.items("/v1/exports", limit=5)) > len(counted())
    assert len(reader.items(path_of(LONG, "replay"))) == reader.game(LONG)["version"]
    for version in range(300):
        reader.read(path_of(LONG, "replay"), after=version, limit=1)


def test_a_bot_in_50_games_meets_no_quota(usual):
    bot = usual.register()
    live = {bot.create(options={"max_rounds": 1})["id"] for _ in range(50)}
    while live:
        for game in bot.read("/v1/me/turns", wait=0.2)["items"]:
            bot.act(game, game["legal_actions"][0])
        live &= {it["id"] for it in bot.items("/v1/games", player=bot.id, status="playing")}


def test_tables_of_bots_are_created_no_faster_than_they_may_play(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), rate_limit="", clock=clock)
    ada = server.register()
    new = {"ruleset": "dragons_tail", "seats": ["bot"] * 2, "options": {"max_turns": 1}}
    answers = (ada.post("/v1/games", new) for _ in range(300))
    refusal = next(it for it in answers if not it.is_success)
    assert problem(refusal) == (429, "rate_limited")
    assert ada.create()["status"] == "playing"
    clock.advance(int(refusal.headers["retry-after"]))
    assert ada.post("/v1/games", new).is_success


def test_a_crowd_misses_nothing(usual):
    game, players = seated(usual)
    with ExitStack() as opened:
        watching = partial(usual.register().stream, game, after=game["version"], only="record")
        crowd = [opened.enter_context(watching()) for _ in range(40)]
        for _ in range(12):
            move(game, players)
        records = usual.spectator.events(game, after=game["version"])
        for messages in crowd:
            assert [next(messages)[2] for _ in records] == records


def test_moves_pass_the_lock_that_vacuum_holds(cluster, start_server):
    server = start_server(cluster.new_database())
    game, players = seated(server)
    with psycopg.connect(server.database) as vacuum:
        vacuum.execute("LOCK stored_events, live_games, turns IN SHARE UPDATE EXCLUSIVE MODE")
        assert move(game, players)["version"] == game["version"] + 1
