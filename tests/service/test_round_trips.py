"""Moving and waiting in one request, and reading only what has changed."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

from tests.client import path_of, problem
from tests.observing import scrape
from tests.programs import eventually
from tests.service.archives import ruled
from tests.service.tables import in_turn, move, seated


def move_and_wait(player, game, seconds=60, **headers):
    path = f"{path_of(game, 'actions')}?wait={seconds}"
    return player.post(path, game["legal_actions"][0], headers=headers)


def long_polls(server):
    return scrape(server.spectator)["tailcut_open_waits long_poll"]


def unless(player, path, tag):
    return player.request("GET", path, headers={"If-None-Match": tag})


def test_a_bot_needs_one_request_a_move(server):
    bot = server.register()
    game = bot.game(bot.create(options={"max_rounds": 2}), wait=20)
    while not game["outcome"]:
        game = move_and_wait(bot, game).json()
        assert game["legal_actions"] or game["outcome"]


def test_a_retry_at_another_server_waits_too_and_does_not_move_twice(pair):
    game, players = seated(pair[0])
    ada, seen = in_turn(game, players)
    key, before = {"Idempotency-Key": "once"}, long_polls(pair[1])
    ran_out = move_and_wait(ada, seen, 0.01, **key).json()
    assert (ran_out["version"], ran_out["legal_actions"]) == (seen["version"] + 1, [])
    with ThreadPoolExecutor(1) as thread:
        retry = thread.submit(move_and_wait, pair[1].client(ada), seen, **key)
        eventually(lambda: long_polls(pair[1]) > before)
        while in_turn(game, players)[0] is not ada:
            move(game, players)
        assert retry.result(20).json() == ada.game(game)
    assert move_and_wait(ada, seen, **key).json() == ada.game(game) == retry.result().json()


def test_a_wait_that_is_cut_short_is_still_a_success(new_database, start_server):
    server = start_server(new_database("sqlite"), rate_limit=1_000, waits_per_client=1)
    game, players = seated(server)

    def assert_moved(reply, seen):
        assert (reply.status_code, reply.json()["version"]) == (200, seen["version"] + 1)

    ada, seen = in_turn(game, players)
    with ada.notices():  # It takes her one wait.
        assert_moved(move_and_wait(ada, seen), seen)
    for cut in (lambda player: player.request("DELETE", "/v1/me/tokens/current"), None):
        eventually(lambda: scrape(server.spectator)["tailcut_open_waits stream"] == 0)
        player = players[server.spectator.game(game)["turn"][0]]
        with ThreadPoolExecutor(1) as thread:
            waiting = thread.submit(move_and_wait, player, seen := player.game(game))
            eventually(lambda: long_polls(server))
            cut(player) if cut else server.stop()
            assert_moved(waiting.result(20), seen)


def test_a_mover_who_hangs_up_holds_no_wait(server):
    game, players = seated(server)
    ada, seen = in_turn(game, players)
    body, before = json.dumps(seen["legal_actions"][0]), long_polls(server)
    head = f"POST {path_of(game, 'actions')}?wait=60 HTTP/1.1\r\nHost: here\r\n"
    head += f"Authorization: Bearer {ada.token}\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall((head + body).encode())
        eventually(lambda: long_polls(server) > before)
    eventually(lambda: long_polls(server) <= before, 20)
    assert ada.game(game)["version"] == seen["version"] + 1


def test_a_bad_wait_makes_no_move(server):
    game, players = seated(server)
    ada, seen = in_turn(game, players)
    assert problem(move_and_wait(ada, seen, 61)) == (400, "invalid_request")
    assert ada.game(game) == seen


def test_a_game_is_a_304_until_its_version_or_a_name_changes(pair):
    game, players = seated(pair[0])
    ada, path = pair[1].client(players[0]), path_of(game)
    tag = ada.get(path).headers["etag"]
    for given in (tag, f'"other", W/{tag}', "*"):
        assert (unless(ada, path, given).status_code, unless(ada, path, given).content) == (
            304,
            b"",
        )
    for change in (
        lambda: players[1].ok("PATCH", "/v1/me", json={"name": "Renamed"}),
        lambda: players[1].ok("PATCH", "/v1/me", json={"name": "Again"}),
        lambda: move(game, players),
    ):
        change()
        reply = unless(ada, path, tag)
        assert (reply.status_code, reply.json()) == (200, ada.game(game))
        tag = reply.headers["etag"]
        assert unless(ada, path, tag).status_code == 304
    assert unless(pair[0].spectator, path, tag).status_code == 200
    mover, seen = in_turn(game, players)
    assert move_and_wait(mover, seen, 0, **{"If-Match": tag}).is_success
    mover, seen = in_turn(game, players)
    assert problem(move_and_wait(mover, seen, 0, **{"If-Match": tag})) == (412, "stale_version")


def test_a_ruling_on_an_unlisted_game_ends_its_304s(new_database, start_server):
    server = start_server(new_database("sqlite"))
    ada = server.register()
    path = path_of(
        game := ada.play_out(ada.create(visibility="unlisted", options={"max_rounds": 1}))
    )
    tag = ada.get(path).headers["etag"]
    ruled(server, "void", game["id"])
    assert unless(ada, path, tag).json()["voided"]


def test_any_other_read_is_a_304_while_its_reply_is_the_same(server):
    ada = server.register()
    tag = ada.get("/v1/me/notices").headers["etag"]
    assert unless(ada, "/v1/me/notices", tag).status_code == 304
    ada.create()
    assert unless(ada, "/v1/me/notices", tag).json()["items"]
