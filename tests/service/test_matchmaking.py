"""Strangers' tables, and rematches."""

from collections import Counter
from functools import partial
from itertools import count

import pytest

from tests.client import path_of, problem
from tests.programs import eventually
from tests.service.tables import at_once

_own_queue = count(1_000)


@pytest.fixture
def wanted():
    return {"ruleset": "snoozer", "seats": 4, "turn_seconds": next(_own_queue)}


def seek(player, wanted, **headers):
    return player.ok("POST", "/v1/matchmaking", json=wanted, headers=headers)


def rematch(player, game):
    return player.ok("POST", path_of(game, "rematch"))


def entropy_of(player, game):
    events = (record["event"] for record in player.events(game))
    return next(it["entropy"] for it in events if it.get("player") == player.id)


def test_forty_callers_through_two_servers_make_ten_games(pair, wanted):
    players = [pair[number % 2].register() for number in range(40)]
    games = at_once(*[partial(seek, player, wanted) for player in players])
    assert sorted(Counter(game["id"] for game in games).values()) == [4] * 10
    for player, game in zip(players, games, strict=True):
        seen = player.game(game)
        assert (seen["status"], seen["seats"][game["you"]]["player"]) == ("playing", player.id)
    assert (
        len(
            [
                it
                for it in players[0].items("/v1/games")
                if wanted["turn_seconds"] == it["turn_seconds"]
            ]
        )
        == 10
    )


def test_asking_again_gives_the_same_table_and_only_like_requests_meet(pair, wanted):
    one, other = pair
    ada = one.register()
    game = seek(ada, wanted)
    assert seek(other.client(ada), wanted) == game
    assert seek(other.register(), wanted | {"options": {"target": 100}})["id"] == game["id"]
    for unlike in ({"seats": 5}, {"options": {"target": 50}}, {"bots_after": 900}):
        assert seek(one.register(), wanted | unlike)["id"] != game["id"]
    for bad in ({"seats": 3}, {"options": {"jokers": True}}, {"ruleset": "snap"}):
        assert problem(ada.post("/v1/matchmaking", wanted | bad)) == (400, "invalid_request")


def test_entropy_counts_in_the_request_that_seats_a_player_and_keeps_nobody_apart(server, wanted):
    ada, bo = people = [server.register() for _ in range(2)]
    wanted |= {"ruleset": "dragons_tail", "seats": 2}
    assert problem(ada.post("/v1/matchmaking", wanted | {"entropy": ","}))[0] == 400
    for player, entropy in ((ada, "a"), (ada, "late"), (bo, "b")):
        game = seek(player, wanted | {"entropy": entropy})
    assert [entropy_of(it, game) for it in people] == ["a", "b"]
    finish(game, people)
    for player, entropy in ((ada, "c"), (ada, "late"), (bo, "d")):
        successor = player.ok("POST", path_of(game, "rematch"), json={"entropy": entropy})
    assert [entropy_of(it, successor) for it in people] == ["c", "d"]


def test_a_repeat_with_a_key_finds_its_table_though_that_has_started(pair, wanted):
    one, other = pair
    key, players = {"Idempotency-Key": "once"}, [one.register() for _ in range(9)]
    first = [seek(player, wanted, **key) for player in players]
    assert [seek(other.client(player), wanted, **key) for player in players] == first
    again = {"Idempotency-Key": "while waiting"}
    waiting = seek(players[-1], wanted, **again)
    for _ in range(3):
        seek(one.register(), wanted)
    assert seek(players[-1], wanted, **again)["id"] == waiting["id"] == first[-1]["id"]
    reused = players[0].post("/v1/matchmaking", wanted | {"seats": 5}, headers=key)
    assert problem(reused) == (422, "idempotency_key_reused")


def test_the_first_caller_cannot_spoil_the_table_and_the_last_to_leave_closes_it(server, wanted):
    ada, bo = server.register(), server.register()
    game = seek(ada, wanted)
    seek(bo, wanted)
    for route, body in (("cancel", {}), ("start", {}), ("reserve", {"seat": 3, "player": None})):
        assert problem(ada.post(path_of(game, route), body)) == (403, "not_creator")
    assert ada.request("DELETE", "/v1/me").is_success
    assert [seat["player"] for seat in bo.game(game)["seats"]] == [None, bo.id, None, None]
    assert bo.ok("POST", path_of(game, "leave"))["status"] == "cancelled"
    assert bo.read(path_of(game, "audit"))["valid"]
    assert seek(bo, wanted)["status"] == "waiting"


def test_bots_come_when_asked_for_even_after_a_restart(database, start_server, clock, wanted):
    server = start_server(database, clock=clock)
    ada = server.register()
    game = seek(ada, wanted | {"bots_after": 300, "options": {"max_rounds": 1}})
    server.restart()
    assert ada.game(game)["status"] == "waiting"
    clock.advance(300)
    assert [seat["bot"] for seat in ada.play_out(game)["seats"]] == [False, True, True, True]
    assert ada.read(path_of(game, "export"))["format"] == "tailcut/1"
    assert ada.read(path_of(game, "audit"))["valid"]


def ended_game(server, people, **settings):
    seats = [player.id for player in people] + ["bot:random"] * (5 - len(people))
    game = server.register("Host").create(seats=seats, options={"max_rounds": 1}, **settings)
    for player in people:
        player.join(game)
    return game


def finish(game, people):
    at_once(*[partial(player.play_out, game) for player in people])
    return people[0].game(game)


def test_simultaneous_calls_get_one_successor_with_the_same_settings(pair):
    people = [pair[number % 2].register() for number in range(3)]
    settings = {"seed": "known", "visibility": "unlisted", "turn_seconds": 77, "tag": "club"}
    game = ended_game(pair[0], people, **settings)
    assert problem(people[0].post(path_of(game, "rematch"))) == (409, "game_not_over")
    game = finish(game, people)
    assert problem(pair[0].register().post(path_of(game, "rematch"))) == (403, "not_seated")
    replies = at_once(*[partial(rematch, player, game) for player in people])
    assert len({it["id"] for it in replies} - {game["id"]}) == 1
    again = rematch(people[0], game)
    same = ("ruleset", "options", "practice", "visibility", "turn_seconds", "tag")
    assert [again[it] for it in same] == [game[it] for it in same]
    assert [it["player"] for it in again["seats"]] == [it["player"] for it in game["seats"]]
    assert (again["status"], again["commitment"] == game["commitment"]) == ("playing", False)


def test_those_who_left_or_were_erased_are_not_invited(server):
    ada, bo, gone, erased = people = [server.register() for _ in range(4)]
    game = ended_game(server, people)
    gone.ok("POST", path_of(game, "leave"))
    erased.request("DELETE", "/v1/me")
    finish(game, [ada, bo])
    successor = rematch(ada, game)
    assert [it["reserved_for"] for it in successor["seats"]] == [None, bo.id, None, None, None]
    last = [it.items("/v1/me/notices")[-1] for it in (bo, gone)]
    assert [(it["type"], it["game"]) for it in last] == [
        ("invited", successor["id"]),
        ("game_ended", game["id"]),
    ]
    assert problem(gone.post(path_of(game, "rematch"))) == (403, "not_seated")
    ada.ok("POST", path_of(successor, "cancel"))
    assert rematch(bo, game)["id"] == rematch(ada, game)["id"] != successor["id"]


def test_a_seat_is_freed_unless_its_player_asks_again_in_time(
    database, start_server, clock, wanted
):
    server = start_server(database, clock=clock)
    gone, asks, repeats, stays, stranger = (server.register() for _ in range(5))
    wanted["seats"], key = 5, {"Idempotency-Key": "queue"}
    kept = wanted | {"keep_seconds": 100}
    game = seek(gone, wanted | {"keep_seconds": 90})
    assert {seek(it, kept, **key)["id"] for it in (asks, repeats, stays)} == {game["id"]}
    clock.advance(60)
    seek(asks, kept), seek(repeats, kept, **key), seek(stays, wanted)
    clock.advance(60)

    def at_table(game):
        return {it["player"] for it in game["seats"]} - {None}

    assert at_table(seek(stranger, wanted)) == {asks.id, repeats.id, stays.id, stranger.id}
    asks.ok("POST", path_of(game, "leave"))
    asks.join(game)  # By hand, so for good.
    clock.advance(60)
    eventually(lambda: at_table(stays.game(game)) == {asks.id, stays.id, stranger.id})


def test_a_lapsed_seat_calls_off_an_empty_table_and_leaves_a_started_game_alone(
    new_database, start_server, clock, wanted
):
    server = start_server(new_database("sqlite"), clock=clock)
    ada, kept, key = server.register(), wanted | {"keep_seconds": 30}, {"Idempotency-Key": "queue"}
    started = ada.ok("POST", path_of(seek(ada, kept, **key), "start"))
    assert seek(ada, kept, **key)["id"] == started["id"]
    empty = seek(ada, kept)
    clock.advance(31)
    eventually(lambda: ada.game(empty)["status"] == "cancelled")
    assert ada.game(started)["seats"][0]["control"] == "player"
    refusal = ada.post("/v1/matchmaking", wanted | {"keep_seconds": 0})
    assert (problem(refusal), "keep_seconds" in refusal.text) == ((400, "invalid_request"), True)
