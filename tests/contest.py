"""A contest of `tailcut bot` programs on two servers, with kills: python -m tests.contest."""

import argparse
import random
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack

from tests.client import path_of
from tests.postgres import Cluster
from tests.programs import eventually
from tests.servers import TAILCUT, Server, clean_environment, tailcut
from tests.service.contests import Club

_LONGEST_SECONDS = 900


def run(database, *, programs, rounds, seed):
    """Returns counts of what happened, once the tournament has been checked."""
    dice, counts = random.Random(seed), Counter()
    with ExitStack() as running:
        servers = [running.enter_context(Server(database, archive_after=0)) for _ in range(2)]
        club = Club(servers, 0, rounds=rounds)
        players = [servers[0].register(f"Program {it}") for it in range(programs)]
        output = running.enter_context(tempfile.TemporaryFile("a+"))

        def launch(number):
            server = servers[number % 2]
            bot = subprocess.Popen(
                [*TAILCUT, "bot", "heuristic", "--server", server.url, "--tournament", club.id],
                env=clean_environment(token=players[number].token),
                stdout=output,
                stderr=output,
            )
            running.enter_context(bot)
            running.callback(bot.kill)
            return bot

        bots = list(map(launch, range(programs)))
        eventually(lambda: time.sleep(1) or club.read()["entrant_count"] == programs, 600)
        began = time.monotonic()
        club.do("start")
        while (seen := club.read())["status"] == "playing":
            assert time.monotonic() < began + _LONGEST_SECONDS, "The tournament is stuck."
            time.sleep(dice.uniform(0.2, 2))
            dice.choice(servers).restart()
            counts["servers killed"] += 1
            if seen["round"] < rounds - 1:  # A program cannot enter a tournament that has ended.
                bots[number := dice.randrange(programs)].kill()
                bots[number] = launch(number)
                counts["programs killed"] += 1
        counts["seconds"] = round(time.monotonic() - began)
        codes = [bot.wait(120) for bot in bots]
        output.seek(0)
        assert not any(codes), output.read()
        check(club, players, rounds)
    return counts | Counter(games=programs // 4 * rounds)


def check(club, players, rounds):
    seen, tables = club.read(), len(players) // 4
    games = [game for it in seen["rounds"] for game in it["games"]]
    assert [len(it["games"]) for it in seen["rounds"]] == [tables] * rounds
    assert {it["id"] for it in club.host.items("/v1/games")} == {it["id"] for it in games}
    assert all(club.host.read(path_of(game, "audit"))["valid"] for game in games)
    types = Counter(event["type"] for event in club.events())
    assert (types["RoundPaired"], types["GameScored"], types["Ended"]) == (rounds, len(games), 1)
    assert {it["attended"] for it in club.standings().values()} == {rounds}
    club.assert_recounts()
    for player in players:
        notices = player.items("/v1/me/notices")
        assert [it["round"] for it in notices if "round" in it] == [*range(1, rounds + 1)]
    assert tailcut("tournament", "check", club.id, "--server", club.servers[1].url).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    chosen = vars(parser.parse_args())
    if chosen.pop("sqlite"):
        with tempfile.TemporaryDirectory() as folder:
            print("SQLite", dict(run(f"{folder}/tailcut.db", **chosen)))
    else:
        with Cluster() as cluster:
            print("PostgreSQL", dict(run(cluster.create().start().url(), **chosen)))


if __name__ == "__main__":
    main()
