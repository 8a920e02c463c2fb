"""Metrics, with two workers on one SQLite file. Each figure is read from both."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import httpx
import pytest

from tests.client import Client, path_of
from tests.observing import logged, scrape
from tests.programs import eventually
from tests.servers import Server

LOBBY = {"ruleset": "snoozer", "seats": ["open"] * 4}
TABLE = {"ruleset": "snoozer", "seats": ["me", "open", "open", "open"]}


@pytest.fixture(scope="module")
def server(new_database):
    with Server(new_database("sqlite"), workers=2) as server:
        yield server


@contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@pytest.fixture
def connect(server):
    """Makes a player with one lasting connection, to any worker but those given."""
    with ExitStack() as connections:

        def make(*avoided):
            limits = httpx.Limits(keepalive_expiry=70)
            http = httpx.Client(base_url=server.url, timeout=70, limits=limits, verify=False)
            with paused(avoided):  # One may be holding the write lock, so this only connects.
                connections.enter_context(http).get("/health/live")
            answer = http.post("/v1/players", json={"name": "Ada"})
            player = Client(http, answer.json()["id"], answer.json()["token"])
            player.pid = logged(answer, server)["pid"]
            return player

        yield make


@pytest.fixture
def workers(connect):
    one = connect()
    return one, connect(one.pid)


def shows(workers, name, value):
    for worker in workers:
        eventually(lambda worker=worker: scrape(worker).get(name) == value)


def test_counts_add_up_over_the_workers(workers, connect):
    players = [*workers, connect(), connect()]
    before = scrape(players[0])
    game = players[0].create(**TABLE)
    for player in players[1:]:
        game = player.join(game)
    for _ in range(4):
        player = players[game["turn"][0]]
        game = player.act(game, player.game(game)["legal_actions"][0])
    for name, added in {
        "tailcut_moves_total": 4,
        "tailcut_records_total": game["version"],
        "tailcut_commit_seconds_count": 8,
        "tailcut_commit_seconds_bucket +Inf": 8,
        "tailcut_requests_total take_action 200": 4,
        "tailcut_write_conflicts_total": 0,
        "tailcut_live_games": 1,
    }.items():
        shows(workers, name, before.get(name, 0) + added)
    assert scrape(players[0])["tailcut_commit_seconds_sum"] > before["tailcut_commit_seconds_sum"]


def test_queue_depth_counts_the_writes_behind_a_stuck_commit(server, workers, connect):
    one, other = workers
    writers = [connect(other.pid), connect(other.pid), connect(one.pid)]
    with ThreadPoolExecutor() as threads, closing(sqlite3.connect(server.database)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        for depth, writer in enumerate(writers, 1):
            threads.submit(writer.create, **LOBBY)
            shows(workers, "tailcut_write_queue_depth", depth)
    shows(workers, "tailcut_write_queue_depth", 0)


def test_lag_shows_a_read_model_that_is_stuck(server, workers):
    one, other = workers
    for worker in workers:
        worker.read("/v1/games")
    with closing(sqlite3.connect(server.database, timeout=30)) as saboteur:
        for change in ("INSERT", "UPDATE"):
            saboteur.execute(
                f"CREATE TRIGGER stuck_{change} BEFORE {change} ON tracking "
                "BEGIN SELECT RAISE(ABORT, 'stuck'); END"
            )
        game = one.create(**TABLE)
        shows(workers, "tailcut_read_model_lag games", game["version"])
        saboteur.executescript("DROP TRIGGER stuck_insert; DROP TRIGGER stuck_update")
    assert one.read("/v1/games") == other.read("/v1/games")
    shows(workers, "tailcut_read_model_lag games", 0)


def test_a_killed_worker_keeps_its_counts_and_loses_its_streams(workers, connect):
    one, other = workers
    game = other.create(**LOBBY)
    staying, doomed, polling = connect(other.pid), connect(one.pid), connect(other.pid)
    with ThreadPoolExecutor() as threads, staying.stream(game), doomed.stream(game):
        threads.submit(polling.get, path_of(game), wait=60)
        shows(workers, "tailcut_open_waits stream", 2)
        shows(workers, "tailcut_open_waits long_poll", 1)
        before = scrape(one)
        os.kill(other.pid, signal.SIGKILL)
        shows([one], "tailcut_open_waits stream", 1)
        workers = one, connect(one.pid)
        assert workers[1].pid != other.pid
        workers[1].ok("POST", path_of(game, "join"))
        shows(workers, "tailcut_records_total", before["tailcut_records_total"] + 1)
        shows(workers, "tailcut_live_games", before["tailcut_live_games"])
        shows(workers, "tailcut_open_waits stream", 1)
    shows(workers, "tailcut_open_waits stream", 0)
    shows(workers, "tailcut_open_waits long_poll", 0)
