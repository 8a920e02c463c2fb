"""Losing the primary under load, with a synchronous standby to take over."""

import os
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from threading import Event

import pytest

from tests.client import path_of
from tests.postgres import Cluster
from tests.programs import eventually
from tests.servers import tailcut
from tests.transparency.following import assert_one_log

TABLES = 8
MOVES = 200


@pytest.fixture
def clusters():
    with Cluster() as primary, Cluster() as standby:
        with (primary.create().data / "postgresql.conf").open("a") as settings:
            # The service must ask for durable commits by itself.
            settings.write("restart_after_crash = off\nsynchronous_commit = off\n")
        primary.start()
        standby.run("pg_basebackup", "-d", primary.url(), "-D", standby.data, "-RN", "-c", "fast")
        standby.start()
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.execute("SELECT pg_reload_conf()")
        eventually(
            lambda: primary.execute("SELECT 1 FROM pg_stat_replication WHERE sync_priority > 0")
        )
        yield primary, standby


class Table:
    """Three people who play game after game, and repeat each request until it is answered."""

    def __init__(self, servers):
        self._servers = cycle(servers)
        self._players = [servers[0].register() for _ in range(3)]
        self.receipts = []
        self.games = set()

    def play(self, enough):
        while not enough.is_set():
            wanted = {"ruleset": "dragons_tail", "seats": ["me", "open", "open"]}
            game = self._ask(0, "POST", "/v1/games", wanted)
            self.games.add(game["id"])
            for seat in (1, 2):
                game = self._ask(seat, "POST", path_of(game, "join"), {"seat": seat})
            while game["turn"] and not enough.is_set():
                seat = game["turn"][0]
                seen = self._ask(seat, "GET", path_of(game))
                assert seen["version"] == game["version"]
                game = self._ask(seat, "POST", path_of(game, "actions"), seen["legal_actions"][0])

    def _ask(self, seat, method, path, body=None):
        key = {"Idempotency-Key": uuid.uuid4().hex}

        def answer():
            player = next(self._servers).client(self._players[seat])
            response = player.request(method, path, json=body, headers=key)
            if response.status_code == 503:
                return None
            assert response.is_success, response.text
            return response.json()

        game = eventually(answer, 60)
        if method == "POST":
            self.receipts.append((game["id"], game["version"], game["hash"]))
        return game


def test_no_acknowledged_move_is_lost(clusters, start_server):
    primary, standby = clusters
    hosts = f"127.0.0.1:{primary.port},127.0.0.1:{standby.port}"
    url = f"postgresql://tailcut@{hosts}/postgres?target_session_attrs=read-write"
    servers = [start_server(url), start_server(url)]
    tables, enough = [Table(servers) for _ in range(TABLES)], Event()

    checkpoints = set()

    def follow_the_log():
        while not enough.wait(0.03):
            replies = [server.spectator.get("/v1/log/checkpoint") for server in servers]
            checkpoints.update(reply.text for reply in replies if reply.is_success)

    def wait_for_moves():
        goals = [len(table.receipts) + MOVES // TABLES for table in tables]
        eventually(
            lambda: (
                any(game.done() for game in playing)
                or all(len(it.receipts) >= goal for it, goal in zip(tables, goals, strict=True))
            ),
            90,
        )

    with ThreadPoolExecutor(TABLES + 1) as threads:
        playing = [threads.submit(table.play, enough) for table in tables]
        playing.append(threads.submit(follow_the_log))
        try:
            wait_for_moves()
            crash(primary)
            standby.run("pg_ctl", "promote", "-w", "-D", standby.data)
            wait_for_moves()
        finally:
            enough.set()
        for game in playing:
            game.result()

    games = {game for table in tables for game in table.games}
    receipts = {receipt for table in tables for receipt in table.receipts}
    for reader in (server.spectator for server in servers):
        listed = {game["id"] for game in reader.items("/v1/games")}
        assert listed == games
        assert_one_log(reader, checkpoints)
        histories = {game: reader.events({"id": game}) for game in games}
        stored = {(game, it["version"], it["hash"]) for game in games for it in histories[game]}
        assert receipts <= stored
        # Nothing was stored twice, or without an answer: each game ends at a receipt.
        assert {(game, it[-1]["version"], it[-1]["hash"]) for game, it in histories.items()} <= (
            receipts
        )
    assert tailcut("verify", "--database", url).returncode == 0


def crash(primary):
    """The standby is cut off first, so whatever is acknowledged without it will be missed."""
    ((sender,),) = primary.execute("SELECT pid FROM pg_stat_replication")
    os.kill(sender, signal.SIGSTOP)
    try:
        time.sleep(0.7)
    finally:
        with suppress(ProcessLookupError):
            os.kill(sender, signal.SIGKILL)  # With restart_after_crash off, all the rest dies too.
    eventually(lambda: not (primary.data / "postmaster.pid").exists())
