"""Retrying clients play, and ended games are packed, while servers and PostgreSQL are killed.

python -m tests.chaos --kills 100
"""

import argparse
import random
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import httpx

from tailcut_service.store.store import Store
from tests.client import path_of
from tests.postgres import Cluster
from tests.programs import eventually
from tests.servers import Server
from tests.service.archives import exported, store_games
from tests.service.past import ordinary
from tests.transparency.following import assert_one_log, checkpoint_of

TABLES = [
    {"ruleset": "snoozer", "seats": ["me", "open", "bot", "bot"], "options": {"max_rounds": 2}},
    {"ruleset": "dragons_tail", "seats": ["me", "open", "bot"], "options": {"max_turns": 60}},
]
MOVES = {
    *("Bid", "Passed", "TrumpCalled", "CardPlayed"),
    *("TailGrown", "TailCut", "HeadSlain", "PileReshuffled", "CardGiven"),
}
PATIENCE_SECONDS = 120


@dataclass
class Notes:
    """What the clients of one game were told."""

    game: dict
    players: list
    moves: list = field(default_factory=list)
    """Each acknowledged move's version, and its seat."""
    receipts: dict = field(default_factory=dict)
    streamed: list = field(default_factory=list)


class Clients:
    def __init__(self, servers, seed):
        self.servers = servers
        self.dice = random.Random(seed)
        self.retries = 0

    def insist(self, attempt):
        """Try any server until one gives an answer."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up:
            try:
                return attempt(self.dice.choice(self.servers))
            except httpx.TransportError:
                pass
            except AssertionError as refusal:
                if '"unavailable"' not in str(refusal):
                    raise
            self.retries += 1
            time.sleep(0.05)
        raise TimeoutError("no server came back")

    def post(self, player, path, body, **headers):
        headers["Idempotency-Key"] = uuid.uuid4().hex
        return self.insist(
            lambda it: it.client(player).ok("POST", path, json=body, headers=headers)
        )

    def play(self, players):
        game = self.post(players[0], "/v1/games", self.dice.choice(TABLES))
        notes = Notes(self.post(players[1], path_of(game, "join"), {}), players)
        with ThreadPoolExecutor(2) as threads:
            others = [threads.submit(self.watch, notes), threads.submit(self.sit, notes, 1)]
            self.sit(notes, 0)
            for other in others:
                other.result()
        return notes

    def sit(self, notes, seat):
        player = notes.players[seat]
        while True:
            seen = self.insist(lambda it: it.client(player).game(notes.game, wait=10))
            notes.receipts[seen["version"]] = seen["hash"]
            if seen["outcome"]:
                return
            if seen["legal_actions"]:
                # No If-Match, so that the key alone keeps a retry from moving twice.
                action = self.dice.choice(seen["legal_actions"])
                moved = self.post(player, path_of(seen, "actions"), action)
                notes.moves.append((seen["version"] + 1, seat))
                notes.receipts[moved["version"]] = moved["hash"]

    def watch(self, notes):
        def read_on(server):
            resume = {"Last-Event-ID": str(len(notes.streamed))}
            with server.spectator.stream(notes.game, only="record", headers=resume) as messages:
                for kind, _, record in messages:
                    notes.streamed += [record] if kind else []

        while not notes.streamed or notes.streamed[-1]["event"]["type"] != "GameEnded":
            self.insist(read_on)


def check(server, notes):
    stored = server.spectator.events(notes.game)
    assert notes.streamed == stored
    assert notes.receipts.items() <= {(record["version"], record["hash"]) for record in stored}
    by_people = [
        (record["version"], record["event"]["seat"])
        for record in stored
        if record["event"]["type"] in MOVES and record["event"]["seat"] < len(notes.players)
    ]
    assert sorted(notes.moves) == by_people
    assert server.spectator.read(path_of(notes.game, "audit"))["valid"]


def store_backlog(database, games):
    """Ended games for the servers to pack while they are killed. Returns their exports by id."""
    short = {"options": {"max_turns": 30}}
    store_games(
        database, *(ordinary(n, "dragons_tail", ["bot"] * 3, **short) for n in range(games))
    )
    return {export["id"]: export for export in exported(database)}


def export_of(game_id, server):
    return server.spectator.read(path_of({"id": game_id}, "export"))


def run(database, cluster, *, kills, tables, seed):
    """Returns counts of what happened, once every game has been checked."""
    dice, enough, counts = random.Random(seed), threading.Event(), Counter()
    backlog = store_backlog(database, games=20 * kills)
    with (
        Server(database, archive_after=0) as one,
        Server(database, archive_after=0) as other,
        ThreadPoolExecutor(tables + 2) as threads,
    ):
        clients = Clients([one, other], seed)

        def keep_playing(players):
            played = [clients.play(players)]
            while not enough.is_set():
                played.append(clients.play(players))
            return played

        def follow_the_log():
            signed = set()
            while not enough.wait(0.03):
                signed.add(clients.insist(lambda it: checkpoint_of(it.spectator)))
            return signed

        def read_the_backlog():
            while not enough.wait(0.05):
                game_id = dice.choice(list(backlog))
                read = clients.insist(partial(export_of, game_id))
                assert read == backlog[game_id]
                counts["exports read"] += 1

        following, reading = threads.submit(follow_the_log), threads.submit(read_the_backlog)
        pairs = [[one.register(), other.register()] for _ in range(tables)]
        playing = [threads.submit(keep_playing, players) for players in pairs]
        try:
            for kill in range(kills):
                time.sleep(dice.uniform(0.1, 0.6))
                dice.choice(clients.servers).restart()
                counts["kills"] += 1
                if cluster and kill % 4 == 1:
                    cluster.stop(dice.choice(["immediate", "fast"]))
                    cluster.start()
                    counts["PostgreSQL restarts"] += 1
        finally:
            enough.set()
        played = [notes for table in playing for notes in table.result()]
        eventually(lambda: one.spectator.get("/health/ready").is_success)
        for notes in played:
            check(one, notes)
        assert len(one.spectator.items("/v1/games")) == len(played) + len(backlog)
        reading.result()
        with Store(database) as store:
            eventually(lambda: store.archive.count() == len(played) + len(backlog), 600)
        assert {game_id: export_of(game_id, other) for game_id in backlog} == backlog
        assert_one_log(one.spectator, following.result())
    counts["checkpoints"] = len(following.result())
    counts["packed"] = len(played) + len(backlog)
    counts["games"], counts["retries"] = len(played), clients.retries
    counts["acknowledged moves"] = sum(len(notes.moves) for notes in played)
    counts["streamed records"] = sum(len(notes.streamed) for notes in played)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--tables", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    chosen = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        print("SQLite", dict(run(f"{folder}/tailcut.db", None, **chosen)), flush=True)
    with Cluster() as cluster:
        print("PostgreSQL", dict(run(cluster.create().start().url(), cluster, **chosen)))


if __name__ == "__main__":
    main()
