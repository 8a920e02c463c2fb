"""From each released format to today's, with the released code itself on the other side."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tailcut_service.store import migrations
from tailcut_service.store.store import Store
from tests.client import Client, path_of, problem
from tests.programs import eventually
from tests.released.code import FORMAT_1, FORMAT_2, FORMAT_3, check_out
from tests.released.replies import as_far_as_known
from tests.servers import clean_environment, tailcut
from tests.service.archives import as_lines, exported, run
from tests.service.past import counted
from tests.service.recount import Recount
from tests.service.tables import at_once, in_turn, move, seated, types

KILLED_IN_MID_MIGRATION = """
import os, signal, sys
from tailcut_service.store import migrations
from tailcut_service.store.store import Store

migrations.fill_derived_tables = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
Store(sys.argv[1])
"""


@pytest.fixture(scope="module", params=[FORMAT_1, FORMAT_2, FORMAT_3])
def released(request, tmp_path_factory):
    return check_out(request.param, tmp_path_factory.mktemp("released"))


def run_released(released, *arguments, stdin=None):
    command = [*released, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=clean_environment()
    )


@pytest.fixture
def old_database(released, database):
    games = as_lines(*(game.export() for game in counted()[:5]))
    assert run_released(released, "import", "--database", database, stdin=games).returncode == 0
    return database


def test_live_games_and_all_history_carry_on(released, old_database, start_server, clock):
    old = start_server(old_database, program=[*released, "serve"])
    game, players = seated(old)
    timed, _ = seated(old, turn_seconds=600)
    waiting = {"ruleset": "snoozer", "seats": ["me", "open", "open", "open"]}
    creation = {"json": waiting, "headers": {"Idempotency-Key": "once"}}
    lobby = players[0].ok("POST", "/v1/games", **creation)
    _, renewing = old.register("Zed"), old.register("Ren")
    renewed = renewing.ok("POST", "/v1/me/token")["token"]
    mover, seen = in_turn(game, players)
    keyed = {"json": seen["legal_actions"][0], "headers": {"Idempotency-Key": "once"}}
    moved = mover.ok("POST", path_of(game, "actions"), **keyed)
    awaited = players[moved["turn"][0]]
    paths = ("/v1/me/turns", "/v1/games", "/v1/exports", "/v1/stats/results?group_by=player")
    before = [awaited.read(path) for path in paths]
    bots = players[0].create(seats=["bot:random"] * 4, options={"target": 500, "max_rounds": 20})
    old.kill()

    new = start_server(old_database, clock=clock)
    again = new.client(mover).ok("POST", path_of(game, "actions"), **keyed)
    assert as_far_as_known(again, moved) == moved
    assert new.client(players[0]).ok("POST", "/v1/games", **creation)["id"] == lobby["id"]
    assert [it["name"] for it in new.spectator.items("/v1/players", name="zed")] == ["Zed"]
    assert new.client(renewing).get("/v1/me").is_success
    assert new.client(Client(None, None, renewed)).read("/v1/me")["name"] == "Ren"
    assert new.client(renewing).get("/v1/me").status_code == 401
    turns, games, feed, _ = (new.client(awaited).read(path) for path in paths)
    assert as_far_as_known(turns, before[0]) == before[0]
    assert as_far_as_known(games["items"][1:], before[1]["items"]) == before[1]["items"]
    assert feed["items"][:5] == before[2]["items"]
    assert move(game, [new.client(it) for it in players])["version"] > moved["version"]
    eventually(lambda: new.spectator.items("/v1/games", limit=1000)[0]["outcome"])
    assert new.spectator.read(path_of(bots, "audit"))["valid"]
    Recount(new.spectator).check_all()

    clock.advance(600)
    assert types(new.spectator.events(timed, after=timed["version"], wait=30))[0] == "TurnTimedOut"
    clock.advance(86_400)
    assert types(new.spectator.events(lobby, after=lobby["version"], wait=30)) == ["GameEnded"]


def test_a_running_server_stops_the_migration_and_plays_on(released, old_database, start_server):
    old = start_server(old_database, program=[*released, "serve"])
    game, players = seated(old)
    done = tailcut("serve", "--port", 0, "--database", old_database)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Stop every server of the older release" in done.stderr
    assert move(game, players)["version"] > game["version"]
    assert len(exported(old_database)) == 5  # Reading needs no migration.
    assert old.stop() == 0
    assert run("rebuild", "--database", old_database).stderr.startswith("Upgraded ")
    assert (
        "from a newer release"
        in run_released(released, "export", "--database", old_database).stderr
    )


def test_a_server_that_the_migration_could_not_see_writes_nothing(released, cluster, start_server):
    old = start_server(cluster.new_database(), program=[*released, "serve"])
    game, players = seated(old)
    mover, seen = in_turn(game, players)
    os.kill(old.process.pid, signal.SIGSTOP)
    eventually(lambda: run("archive", "--database", old.database).exit_code == 0)
    os.kill(old.process.pid, signal.SIGCONT)
    assert problem(mover.post(path_of(game, "actions"), seen["legal_actions"][0]))[0] == 503
    eventually(lambda: "Upgrade this server" in old.output())


def test_a_killed_migration_changes_nothing_and_several_may_start_at_once(released, old_database):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_MID_MIGRATION, old_database])
    assert killed.returncode == -signal.SIGKILL
    before = run_released(released, "export", "--database", old_database)
    assert (before.returncode, before.stdout.count("\n")) == (0, 5)
    upgraded = at_once(*[lambda: Store(old_database)] * 4)
    for store in upgraded:
        store.close()
    assert sum(store.upgraded_from is not None for store in upgraded) == 1
    assert exported(old_database) == list(map(json.loads, before.stdout.splitlines()))
    with Store(old_database) as store, store.database.snapshot() as sql:
        assert migrations.setting(sql, "", "format") == str(migrations.FORMAT)


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_a_game_that_uses_nothing_new_passes_the_released_verifier(released, server, ruleset):
    ada = server.register()
    options = {"max_rounds": 2} if ruleset == "snoozer" else {}
    game = ada.play_out(ada.create(ruleset, ["me", "bot", "bot:random", "bot"], options=options))
    export = json.dumps(ada.read(path_of(game, "export")))
    assert run_released(released, "verify", stdin=export).returncode == 0


@pytest.mark.parametrize("commit", [FORMAT_2, FORMAT_3])
def test_a_released_monitor_and_mirror_never_meet_a_fork(
    commit, new_database, start_server, tmp_path
):
    released, server = check_out(commit, tmp_path), start_server(new_database("sqlite"))
    ada = server.register()
    game = ada.play_out(ada.create(options={"max_rounds": 1}))
    ada.play_out(ada.fork(game, 9))
    ada.fork(game, 9)
    watched = run_released(released, "monitor", server.url, "--state", tmp_path / "watch")
    assert watched.returncode == 0, watched.stdout + watched.stderr
    feed = ada.get("/v1/exports", formats="tailcut/1,tailcut/2")
    assert [it["id"] for it in feed.json()["items"]] == [game["id"]]
    mirrored = run_released(
        released, "import", "--database", tmp_path / "mirror.db", stdin=feed.text
    )
    assert mirrored.returncode == 0, mirrored.stderr
