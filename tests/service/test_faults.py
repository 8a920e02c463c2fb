"""Outages, overload and shutdown."""

import os
import re
import resource
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from tailcut_domain.table.records import later
from tailcut_service.runtime.clock import now
from tests.client import path_of, problem
from tests.observing import log_lines, logged
from tests.postgres import Cluster
from tests.programs import eventually
from tests.service.tables import in_turn, move, seated, types

PASS = {"type": "pass"}


@contextmanager
def log_locked(database):
    if database.startswith("postgresql"):
        with psycopg.connect(database) as connection:
            connection.execute("LOCK TABLE stored_events IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def stopped(cluster):
    cluster.stop("immediate")
    yield
    cluster.start()


@contextmanager
def frozen(cluster):
    """PostgreSQL keeps its sockets open and answers nothing."""
    postmaster = int((cluster.data / "postmaster.pid").read_text().split()[0])
    os.kill(postmaster, signal.SIGSTOP)
    children = Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text()
    backends = [int(pid) for pid in children.split()]
    try:
        for pid in backends:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in (*backends, postmaster):
            os.kill(pid, signal.SIGCONT)


@contextmanager
def disk_full(server):
    """No file of the server's can grow, nor be written past its first byte."""
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    yield
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def drop_connections(cluster, database):
    cluster.execute(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        f"WHERE datname = '{database.rpartition('/')[2]}'"
    )


def survives(server, outage):
    """Writes fail cleanly during the outage. Afterwards the service and a stream go on."""
    game, players = seated(server)
    player, _ = in_turn(game, players)
    key = {"Idempotency-Key": "during the outage"}
    with server.spectator.stream(game, after=game["version"], only="record") as messages:
        with outage:
            refused = player.post(path_of(game, "actions"), PASS, headers=key)
            assert problem(refused) == (503, "unavailable")
            assert refused.headers["retry-after"] == "1"
            assert problem(server.spectator.post("/v1/players", {"name": "Bea"}))[0] == 503
            eventually(lambda: server.spectator.get("/health/ready").status_code == 503)
            assert server.spectator.get("/health/live").status_code == 200
        server.wait_until_ready()
        moved = player.ok("POST", path_of(game, "actions"), json=PASS, headers=key)
        assert moved["version"] == game["version"] + 1
        assert next(data for kind, _, data in messages if kind)["hash"] == moved["hash"]


def queued_writes(server):
    return float(
        re.search(r"^tailcut_write_queue_depth (.+)", server.spectator.get("/metrics").text, re.M)[
            1
        ]
    )


@pytest.mark.parametrize("outage", [stopped, frozen])
def test_a_postgresql_outage(start_server, outage):
    with Cluster() as cluster:
        server = start_server(cluster.create().start().url())
        survives(server, outage(cluster))


def test_a_full_disk(new_database, start_server):
    server = start_server(new_database("sqlite"))
    survives(server, disk_full(server))


def test_connections_that_went_stale_while_idle_fail_no_request(cluster, start_server):
    database = cluster.new_database()
    server = start_server(database)
    game, players = seated(server)
    drop_connections(cluster, database)
    assert server.register().events(game) == server.spectator.events(game)
    assert move(game, players)["version"] == game["version"] + 1


def test_a_full_write_queue_sheds_load_and_keeps_what_it_took(database, start_server):
    server = start_server(database, write_queue=3)
    ada = server.register()
    ada.read("/v1/me")
    new = {"ruleset": "snoozer", "seats": ["me", "open", "open", "open"]}
    with ThreadPoolExecutor(10) as threads:
        with log_locked(database):
            replies = as_completed([threads.submit(ada.post, "/v1/games", new) for _ in range(10)])
            assert [problem(next(replies).result()) for _ in range(7)] == [(503, "unavailable")] * 7
        assert [reply.result().status_code for reply in replies] == [201] * 3
    assert len(ada.items("/v1/games")) == 3


def test_sigterm_finishes_accepted_writes_and_lets_waiting_clients_go(database, start_server):
    server = start_server(database)
    game, players = seated(server)
    player, _ = in_turn(game, players)
    with ThreadPoolExecutor(1) as thread, player.stream(game, only="game") as messages:
        next(messages)
        with log_locked(database):
            reply = thread.submit(player.act, game, PASS)
            eventually(lambda: queued_writes(server) == 1)
            server.process.terminate()
            assert list(messages) == []
        assert reply.result()["version"] == game["version"] + 1
    # Had it needed its last resort, four seconds after the signal, the code would be 1.
    assert server.process.wait(30) == 0
    server.start()
    assert types(player.events(game))[-1] == "Passed"


def test_workers_do_not_outlive_a_killed_supervisor(new_database, start_server):
    server = start_server(new_database("sqlite"), workers=2)
    server.process.kill()

    def port_is_free():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) != 0

    eventually(port_is_free)
    assert server.process.wait() == -signal.SIGKILL


def test_a_worker_that_dies_during_a_health_check_is_replaced(new_database, start_server):
    server = start_server(new_database("sqlite"), workers=2)
    pid = logged(server.spectator.get("/v1/games"), server)["pid"]
    os.kill(pid, signal.SIGSTOP)
    time.sleep(2)  # Several rounds of checks, so that one now waits for this worker's answer.
    os.kill(pid, signal.SIGKILL)

    def replacements():
        return [it for it in log_lines(server) if it["message"] == "worker replaced"]

    (line,) = eventually(replacements, 20)  # Before the check would give up by itself.
    assert (line["worker"], line["exit_code"]) == (pid, -signal.SIGKILL)
    assert server.stop() == 0


def test_a_write_that_outlasts_the_shutdown_gets_a_503(new_database, start_server):
    server = start_server(new_database("sqlite"))
    game, players = seated(server)
    player, _ = in_turn(game, players)
    with ThreadPoolExecutor(2) as threads, log_locked(server.database):
        reply = threads.submit(player.post, path_of(game, "actions"), PASS)
        eventually(lambda: queued_writes(server) == 1)
        server.process.terminate()
        assert problem(reply.result()) == (503, "unavailable")


def test_players_get_a_moment_after_writes_have_failed(new_database, start_server):
    server = start_server(new_database("sqlite"))
    game, _ = seated(server, turn_seconds=2)
    with disk_full(server):
        eventually(lambda: server.spectator.get("/health/ready").status_code == 503)
        eventually(lambda: now() > later(game["deadline"], 0.5))
        recovered = now()
    (timed_out, *_) = server.spectator.events(game, after=game["version"], wait=30)
    assert timed_out["event"]["type"] == "TurnTimedOut"
    assert timed_out["at"] >= later(recovered, 2)


@pytest.mark.parametrize("gap", [0, 5])
def test_a_server_stops_rather_than_write_to_a_log_that_lost_its_end(cluster, start_server, gap):
    database = cluster.new_database()
    server = start_server(database)
    game, players = seated(server)
    with psycopg.connect(database, autocommit=True) as connection:
        for _ in range(gap):  # As a write that was rolled back leaves in the log's positions.
            connection.execute("SELECT nextval('stored_events_notification_id_seq')")
        move(game, players)
        connection.execute(
            "DELETE FROM stored_events WHERE originator_version > %s", [game["version"]]
        )
    drop_connections(cluster, database)
    assert server.process.wait(30) == 1
    assert "lost records" in server.output()
    server.start()
    assert move(game, players)["version"] == game["version"] + 1
