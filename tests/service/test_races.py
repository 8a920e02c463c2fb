"""Racing requests, spread over two servers on one database."""

from collections import Counter
from functools import partial
from itertools import cycle

import pytest

from tests.client import path_of, problem
from tests.service.tables import at_once, in_turn, move, seated, types


def spread(pair, players):
    return [server.client(player) for server, player in zip(cycle(pair), players)]


def statuses(responses):
    return Counter(response.status_code for response in responses)


def test_thirty_joins_for_the_last_seat_have_one_winner(pair):
    players = spread(pair, [pair[0].register() for _ in range(30)])
    game = players[0].create(seats=["open", "bot", "bot", "bot"])
    responses = at_once(*(partial(player.post, path_of(game, "join")) for player in players))
    assert statuses(responses) == {200: 1, 409: 29}
    assert types(players[0].events(game)).count("PlayerJoined") == 4


def test_ten_joins_for_ten_seats_all_succeed(pair):
    players = spread(pair, [pair[0].register() for _ in range(10)])
    game = players[0].create("dragons_tail", ["open"] * 10)
    joined = at_once(*(partial(player.join, game) for player in players))
    assert sorted(seen["you"] for seen in joined) == list(range(10))
    assert players[0].game(game)["status"] == "playing"


def test_twenty_moves_at_one_version_give_one_success(pair):
    game, players = seated(pair[0])
    for _ in range(5):
        player, seen = in_turn(game, players)
        action, headers = seen["legal_actions"][-1], {"If-Match": f'"{seen["version"]}"'}
        copies = spread(pair, [player] * 20)
        responses = at_once(
            *(partial(it.post, path_of(game, "actions"), action, headers=headers) for it in copies)
        )
        assert statuses(responses) == {200: 1, 412: 19}
        assert {response.json()["version"] for response in responses} == {seen["version"] + 1}


def test_two_peasants_who_surrender_together_both_succeed(pair):
    game, players = seated(pair[0], "dragons_tail", 3)
    peasants = spread(pair, [it for it in players if it.game(game)["anytime_actions"]])
    at_once(*(partial(peasant.act, game, {"type": "surrender"}) for peasant in peasants))
    assert types(players[0].events(game))[-3:] == ["Surrendered", "Surrendered", "GameEnded"]


def test_parallel_copies_of_a_keyed_request_get_one_answer(pair):
    def all_agree(player, path, body):
        headers = {"Idempotency-Key": path}
        copies = spread(pair, [player] * 10)
        responses = at_once(*(partial(it.post, path, body, headers=headers) for it in copies))
        ((status, _),) = {(response.status_code, response.text) for response in responses}
        return status, responses[0].json()

    players = [pair[0].register(), pair[0].register()]
    new = {"ruleset": "dragons_tail", "seats": ["me", "open"]}
    status, game = all_agree(players[0], "/v1/games", new)
    assert status == 201
    assert len(players[0].items("/v1/games", player=players[0].id)) == 1
    assert all_agree(players[1], path_of(game, "join"), {})[0] == 200
    dragon, _ = in_turn(game, players)
    assert all_agree(dragon, path_of(game, "actions"), {"type": "pass"})[0] == 200
    assert types(dragon.events(game)).count("Passed") == 1


def test_no_read_is_older_than_an_acknowledged_write(pair):
    one, other = pair
    game, players = seated(one)
    for _ in range(40):
        moved = move(game, players)
        assert other.spectator.game(game)["hash"] == moved["hash"]
        (turn,) = other.client(players[moved["turn"][0]]).items("/v1/me/turns")
        assert turn["version"] == moved["version"]


def test_a_repeat_gets_the_first_answer_after_the_end_and_a_restart(database, start_server):
    server = start_server(database)
    ada, key = server.register(), {"Idempotency-Key": "the same everywhere"}
    new = {"ruleset": "dragons_tail", "seats": ["me", "bot"]}
    created = ada.post("/v1/games", new, headers=key)
    path = path_of(created.json(), "actions")
    seen = ada.game(created.json(), wait=20)
    action, headers = seen["legal_actions"][0], key | {"If-Match": str(seen["version"])}
    moved = ada.post(path, action, headers=headers)
    ada.play_out(seen)
    server.restart()
    repeats = ada.post("/v1/games", new, headers=key), ada.post(path, action, headers=headers)
    assert [(it.status_code, it.text) for it in repeats] == [(201, created.text), (200, moved.text)]
    for other in (
        ada.post("/v1/games", new | {"turn_seconds": 5}, headers=key),
        ada.post(path, {"type": "surrender"}, headers=key),
        ada.post(path_of(seen, "leave"), headers=key),
    ):
        assert problem(other) == (422, "idempotency_key_reused")


def test_a_key_belongs_to_one_player_and_a_refusal_is_forgotten(server):
    game, players = seated(server)
    path, key = path_of(game, "actions"), {"Idempotency-Key": "shared"}
    first = players[0].game(game)["turn"][0]
    in_order = [players[(first + place) % 4] for place in range(2)]
    assert problem(in_order[1].post(path, {"type": "pass"}, headers=key))[1] == "not_your_turn"
    versions = [it.post(path, {"type": "pass"}, headers=key).json()["version"] for it in in_order]
    assert versions == [game["version"] + 1, game["version"] + 2]


@pytest.mark.parametrize("spelling", ['"{}"', 'W/"{}"', "{}"])
def test_if_match_takes_each_spelling(server, spelling):
    game, players = seated(server)
    player, seen = in_turn(game, players)

    def post(tag):
        return player.post(path_of(game, "actions"), {"type": "pass"}, headers={"If-Match": tag})

    assert problem(post(spelling.format("latest"))) == (400, "invalid_request")
    assert problem(post(spelling.format(seen["version"] - 1))) == (412, "stale_version")
    assert post(spelling.format(seen["version"])).status_code == 200


def test_several_workers_share_one_database(database, start_server):
    server = start_server(database, workers=2)
    players = [server.register() for _ in range(6)]
    games = [player.create("dragons_tail") for player in players]

    def play(player, game):
        # A new connection for each request lands on either worker.
        fresh = {"Connection": "close"}
        while not (seen := player.ok("GET", path_of(game) + "?wait=20", headers=fresh))["outcome"]:
            headers = fresh | {"If-Match": str(seen["version"])}
            player.ok(
                "POST", path_of(game, "actions"), json=seen["legal_actions"][0], headers=headers
            )
        return player.read(path_of(game, "audit"))["valid"]

    assert at_once(*map(partial, [play] * 6, players, games)) == [True] * 6
    assert server.stop() == 0
