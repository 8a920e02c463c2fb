"""What a webhook is sent, and what happens when its receiver or the server fails."""

import json
import subprocess
import sys

import jsonschema_rs
import pytest

from tests.client import path_of
from tests.clock import SettableClock
from tests.conftest import BACKENDS
from tests.observing import scrape
from tests.programs import eventually, free_port
from tests.receiver import LOOPBACK
from tests.servers import ROOT, Server
from tests.service.archives import run
from tests.service.contests import DUEL, Club
from tests.service.tables import in_turn, move, seated
from tests.service.webhooks.steps import SECRET, WEBHOOKS, end_a_game, stored

DAY = 86_400


@pytest.fixture(scope="module", params=BACKENDS)
def timed(request, new_database, tmp_path_factory):
    """A server whose clock the tests move on."""
    clock = SettableClock(tmp_path_factory.mktemp("time") / "clock")
    with Server(new_database(request.param), webhook_networks=LOOPBACK, clock=clock) as server:
        yield server, clock


def games_of(requests):
    return [it.message["data"]["game"] for it in requests]


def settled(hook, player):
    return eventually(lambda: (it := hook.listed(player))["pending"] == 0 and it)


def test_every_later_notice_is_delivered_once_signed_and_as_documented(two, receiver):
    one, other = two
    ada, bo = one.register("Ada"), other.register("Bö")
    end_a_game(bo)
    hook = receiver.hook().add_for(bo)
    (earlier,) = bo.items("/v1/me/notices")
    for host in (ada, other.client(ada)) * 2:
        host.ok("POST", path_of(host.create(seats=["me", bo.id, "open", "open"]), "cancel"))
    hook.heard(at_least=8)
    assert settled(hook, bo)["last_delivered_at"]
    assert [hook.verified(it) for it in hook.requests] == [
        {"type": it["type"], "timestamp": it["at"], "data": it | {"player": bo.id}}
        for it in bo.items("/v1/me/notices", after=earlier["id"])
    ]
    assert hook.requests[0].message["data"]["by"] == {"id": ada.id, "name": "Ada"}
    assert len({it.id for it in hook.requests}) == 8
    document = json.loads((ROOT / "openapi/v1.json").read_text())
    for name, request in ("notice", hook.requests[0]), ("webhook.verify", hook.challenges[0]):
        body = document["webhooks"][name]["post"]["requestBody"]["content"]["application/json"]
        schema = body["schema"] | {"components": document["components"]}
        jsonschema_rs.validate(schema, hook.verified(request))


def test_players_share_a_url_and_a_secret_and_each_hears_only_of_the_chosen_types(two, receiver):
    game, players = seated(two[0])
    hook = receiver.hook()
    for player in players:
        hook.add_for(player, types=["your_turn", "your_turn"], secret=SECRET)
    assert (hook.added["secret"], hook.added["types"]) == (SECRET, ["your_turn"])
    end_a_game(players[0])
    for number in range(1, 6):
        awaited = players[move(game, [two[number % 2].client(it) for it in players])["turn"][0]]
        told = hook.verified(hook.heard(at_least=number)[-1])
        assert (told["type"], told["data"]["player"]) == ("your_turn", awaited.id)
    assert len(hook.requests) == 5


def test_receivers_that_hang_delay_neither_moves_nor_another_receiver(two, receiver):
    game, players = seated(two[0])
    hanging, prompt = receiver.hook(), receiver.hook()
    hanging.answer = receiver.hang
    for player in players:
        hanging.add_for(player)
        prompt.add_for(player)
    for number in range(1, 9):
        move(game, players)
        prompt.heard(at_least=number)
    assert len(hanging.heard(at_least=4)) == 4  # One connection for each webhook.
    assert not any(it["last_error"] for player in players for it in player.items(WEBHOOKS))


@pytest.mark.slow
def test_a_failed_notice_keeps_its_id_holds_up_no_other_and_is_tried_for_a_day(timed, receiver):
    server, clock = timed
    ada = server.register()
    hook, failing = receiver.hook().add_for(ada), []
    hook.answer = lambda message: 500 if message["data"]["game"] in failing else 200
    game = ada.create(seats=["me", "open", "open", "open"])
    failing.append(game["id"])
    ada.post(path_of(game, "cancel"))
    listed = eventually(lambda: (it := hook.listed(ada))["last_error"] and it)
    assert (listed["last_error"], listed["pending"]) == ("The reply had the status 500.", 1)
    other = end_a_game(ada)
    eventually(lambda: other in games_of(hook.requests))
    clock.advance(DAY - 600)
    eventually(lambda: hook.listed(ada)["last_error_at"][:13] != listed["last_error_at"][:13])
    assert hook.listed(ada)["pending"] == 1
    clock.advance(3_600)
    settled(hook, ada)
    attempts = [it for it in hook.requests if it.message["data"]["game"] in failing]
    assert len(attempts) >= 3
    assert len({(it.id, it.body) for it in attempts}) == 1
    assert games_of(hook.requests).count(other) == 1
    assert scrape(server.spectator)["tailcut_webhook_attempts_total failed"] >= len(attempts)


def test_a_turn_that_has_passed_is_dropped_while_retry_after_is_heeded(timed, receiver):
    server, clock = timed
    game, players = seated(server)
    ada = players[(players[0].game(game)["turn"][0] + 1) % 4]
    (hook := receiver.hook().add_for(ada)).answer = lambda it: (429, {"retry-after": 600})
    move(game, players)
    eventually(lambda: hook.listed(ada)["last_error"])
    hook.answer = lambda message: 200
    ended = end_a_game(ada)
    eventually(lambda: hook.listed(ada)["pending"] == 2)
    assert in_turn(game, players)[0] is ada
    clock.advance(500)
    move(game, players)
    witness = receiver.hook().add_for(bystander := server.register())
    end_a_game(bystander)
    witness.heard(at_least=1)
    assert len(hook.requests) == 1
    clock.advance(101)
    settled(hook, ada)
    assert games_of(hook.requests) == [game["id"], ended]


def test_a_backlog_comes_in_order_and_expires_after_two_days(timed, receiver):
    server, clock = timed
    ada = server.register()
    (hook := receiver.hook().add_for(ada)).answer = lambda it: (503, {"retry-after": 3_600})
    end_a_game(ada)
    eventually(lambda: hook.listed(ada)["last_error"])
    games = [end_a_game(ada) for _ in range(60)]
    eventually(lambda: hook.listed(ada)["pending"] == 61)
    hook.answer = lambda message: 200
    clock.advance(3_601)
    settled(hook, ada)
    first, *rest, retried = games_of(hook.requests)
    assert (rest, retried) == (games, first)
    hook.answer = receiver.hang
    for _ in range(5):
        end_a_game(ada)
    eventually(lambda: hook.listed(ada)["pending"] == 5)
    clock.advance(2 * DAY + 1)
    settled(hook, ada)


def test_a_410_stops_a_webhook(two, receiver):
    ada = two[0].register()
    gone, other = receiver.hook().add_for(ada), receiver.hook().add_for(ada)
    gone.answer = lambda message: 410
    end_a_game(ada)
    eventually(lambda: gone.listed(ada)["stopped"])
    end_a_game(ada)
    other.heard(at_least=2)
    listed = gone.listed(ada)
    assert (len(gone.requests), listed["pending"], "410" in listed["last_error"]) == (1, 0, True)


def test_nothing_is_lost_by_a_kill_or_a_copy(new_database, start_server, clock, receiver):
    database, settings = new_database("sqlite"), {"webhook_networks": LOOPBACK, "clock": clock}
    server = start_server(database, **settings)
    ada = server.register()
    (hook := receiver.hook().add_for(ada)).answer = receiver.hang
    games = [end_a_game(ada)]
    hook.heard(at_least=1)
    games.append(end_a_game(ada))
    eventually(lambda: hook.listed(ada)["pending"] == 2)
    server.kill()
    unfed = start_server(database, webhooks="off")  # As if killed between a move and its follower.
    games.append(end_a_game(unfed.client(ada)))
    unfed.kill()
    target, hook.answer = new_database("postgresql"), lambda message: 200
    assert run("copy", "--database", database, "--to", target).exit_code == 0
    clock.advance(30)
    for place in (database, target):
        first, *_ = hook.requests
        del hook.requests[1:]
        settled_at = start_server(place, **settings).client(ada)
        again = hook.heard(at_least=4)[1:]
        settled(hook, settled_at)
        assert (games_of(again), again[0].id) == (games, first.id)


def test_a_server_that_stops_gives_up_its_claims(new_database, start_server, receiver):
    server = start_server(new_database("sqlite"), webhook_networks=LOOPBACK)
    ada = server.register()
    (hook := receiver.hook().add_for(ada)).answer = receiver.hang
    end_a_game(ada)
    hook.heard(at_least=1)
    server.stop()
    assert stored(server, "webhooks", "held_until = due AND failures = 0") == 1
    assert stored(server, "webhooks", "due < 1000 * (strftime('%s') + 2)") == 1


@pytest.mark.slow
def test_the_example_plays_whole_games(two):
    port = free_port()
    arguments = [two[0].url, f"http://127.0.0.1:{port}/", str(port), "2"]
    command = [sys.executable, ROOT / "examples/webhook_bot.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    games = [two[1].spectator.game({"id": it.split()[0]}) for it in done.stdout.splitlines()]
    assert [it["status"] for it in games] == ["finished"] * 2


def test_a_tournaments_rounds_and_end_are_delivered(two, receiver):
    club, hook = Club(two, 2, **DUEL), receiver.hook()
    hook.add_for(club.entrants[0], types=["round_started", "tournament_ended"])
    (game,) = club.do("start")["rounds"][0]["games"]
    club.do("cancel")
    told = {it.message["data"]["type"]: it.message["data"] for it in hook.heard(at_least=2)}
    assert told["round_started"]["game"] == game["id"]
    assert told["tournament_ended"]["tournament"] == club.id
