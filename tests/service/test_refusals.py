"""Every bad request gets its problem code, says why, and changes nothing."""

import pytest

from tests.client import path_of, problem
from tests.service.tables import in_turn, seated

FOUR = ["me", "bot", "bot", "bot"]


@pytest.fixture(scope="module")
def table(server):
    return seated(server)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"ruleset": "poker"}, "snoozer"),
        ({"seats": ["me", "bot"]}, "4 to 7"),
        ({"seats": ["me", "me", "bot", "bot"]}, "one seat"),
        ({"seats": ["me", "bot:clever", "bot", "bot"]}, "bot:heuristic"),
        ({"seats": ["me", "p_nobody", "bot", "bot"]}, "p_nobody"),
        ({"seats": ["me", "open\n", "bot", "bot"]}, "open"),
        ({"seats": [*FOUR, "bot"], "options": {"teams": True}}, "teams"),
        ({"options": {"keep_point_cards": True}}, "full_deal"),
        ({"options": {"colour": "red"}}, "colour"),
        ({"options": {"target": 501}}, "target"),
        ({"options": {"target": "50"}}, "target"),
        ({"options": {"full_deal": 1}}, "full_deal"),
        ({"ruleset": "dragons_tail", "options": {"dragons": 4}}, "dragons"),
        ({"turn_seconds": 0}, "turn_seconds"),
        ({"visibility": "secret"}, "public, unlisted"),
        ({"options": {"failed_bid": "x"}}, "lose_bid, lose_won, score_nothing"),
        ({"seats": 4}, "`me`, `open`"),
        ({"stakes": 5}, "stakes"),
    ],
)
def test_a_bad_new_game_is_refused_by_name(server, changes, named):
    ada = server.register()
    response = ada.post("/v1/games", {"ruleset": "snoozer", "seats": FOUR} | changes)
    assert problem(response) == (400, "invalid_request")
    assert named in response.json()["detail"]
    assert ada.items("/v1/games", player=ada.id) == []


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"not json",
        b"[]",
        b"null",
        b'{"type": "fold"}',
        b'{"type": "bid"}',
        b'{"type": "bid", "points": 37}',
        b'{"type": "bid", "points": "3"}',
        b'{"type": "bid", "points": 1e400}',
        b'{"type": "bid", "points": 1.5}',
        b'{"type": "pass", "loudly": true}',
        b'{"type": "play", "card": "??"}',
        b'{"type": "play", "card": "AS\\n"}',
        b'{"type": "play", "card": "\\ud800"}',
        b'{"type": "play", "card": "\xff"}',
        b'{"type": "discard", "cards": []}',
        b'{"type": "pass", "x": ' + b"[" * 8000 + b"]" * 8000 + b"}",
    ],
    ids=lambda body: repr(body[:40]),
)
def test_a_malformed_action_is_a_400(table, body):
    game, players = table
    player, before = in_turn(game, players)
    response = player.request("POST", path_of(game, "actions"), content=body)
    assert problem(response) == (400, "invalid_request")
    assert player.game(game) == before


@pytest.mark.parametrize(
    ("action", "rule"),
    [({"type": "play", "card": "AS"}, "wrong_phase"), ({"type": "surrender"}, "not_in_this_game")],
)
def test_an_illegal_action_names_its_rule(table, action, rule):
    game, players = table
    player, before = in_turn(game, players)
    response = player.post(path_of(game, "actions"), action)
    assert (*problem(response), response.json()["rule"]) == (422, "illegal_action", rule)
    assert player.game(game) == before


def test_an_action_is_checked_in_the_documented_order(server):
    ada, bea = server.register(), server.register()
    game = ada.create(seats=["me", "open", "open", "open"])
    here, nowhere = path_of(game, "actions"), "/v1/games/g_none/actions"
    stale, bid = {"If-Match": "99"}, {"type": "bid", "points": 1}
    used = {"Idempotency-Key": "k"} | stale
    bea.post(path_of(game, "join"), headers={"Idempotency-Key": "k"})
    bea.post(path_of(game, "leave"))
    assert [
        problem(response)[1]
        for response in (
            server.spectator.post(nowhere, {}, headers=used),
            bea.post(nowhere, {}, headers=used),
            bea.post(nowhere, bid, headers=used),
            bea.post(here, bid, headers=used),
            bea.post(here, bid, headers=stale),
            ada.post(here, bid, headers=stale),
            ada.post(here, bid),
        )
    ] == [
        "unauthenticated",
        "invalid_request",
        "not_found",
        "idempotency_key_reused",
        "not_seated",
        "stale_version",
        "game_not_started",
    ]


def test_the_turn_is_checked_before_the_rules(table):
    game, players = table
    waiting = players[(players[0].game(game)["turn"][0] + 1) % 4]
    response = waiting.post(path_of(game, "actions"), {"type": "play", "card": "AS"})
    assert problem(response) == (409, "not_your_turn")


@pytest.mark.parametrize(
    ("target", "named"),
    [
        ("/v1/games?colour=red", "colour"),
        ("/v1/games?limit=0", "1 to 1000"),
        ("/v1/games?limit=1&limit=2", "once"),
        ("/v1/games?limit=" + "9" * 5000, "limit"),
        ("/v1/games?status=lost", "waiting"),
        ("/v1/games?ruleset=poker", "snoozer"),
        ("/v1/games?since=yesterday", "2026-12-25"),
        ("/v1/games?until=2026-02-30", "until"),
        ("/v1/games?player=%00", "player"),
        ("/v1/games?cursor=%FF", "UTF-8"),
        ("/v1/games?cursor=WyJcdTAwMDAiLDFd", "cursor"),
        ("/v1/players", "name"),
        ("/v1/stats/results?role=peasants", "dragon, peasant, null"),
        ("/v1/games/g_none?wait=61", "0 to 60"),
        ("/v1/games/g_none?wait=nan", "wait"),
        ("/v1/games/g_none?version=0", "version"),
        ("/v1/games/g_none/events?after=99999999999999999999", "after"),
        ("/v1/games/g_none/events?viewer=god", "spectator"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_query_is_refused_by_name(pair, target, named):
    response = pair[0].spectator.get(target)
    assert problem(response) == (400, "invalid_request")
    assert named in response.json()["detail"]


@pytest.mark.parametrize(
    "path",
    [
        "/v2/games",
        "/v1/games/%00",
        "/v1/games/" + "x" * 3000,
        "/v1/players/%00",
        "/static/%2e%2e/pages.py",
    ],
    ids=lambda text: text[:40],
)
def test_what_does_not_exist_is_a_404(pair, path):
    assert problem(pair[0].spectator.get(path)) == (404, "not_found")


def test_the_frameworks_own_errors_are_problems_too(server):
    response = server.spectator.request("PUT", "/v1/games")
    assert problem(response) == (405, "method_not_allowed")
    assert {"GET", "POST"} <= set(response.headers["allow"].split(", "))
    bad_host = server.spectator.request("GET", "/v1/games", headers={"Host": "a b"})
    assert problem(bad_host) == (400, "invalid_request")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_16_kib_is_too_large(server, chunked):
    def post(size):
        body = b'{"name": "Ada"}'.ljust(size)
        content = iter([body[:9000], body[9000:]]) if chunked else body
        return server.spectator.request("POST", "/v1/players", content=content)

    assert post(16_384).status_code == 201
    assert problem(post(16_385)) == (413, "too_large")


def test_browsers_on_other_origins_are_let_in(server):
    origin = {"Origin": "https://cards.example"}
    asked = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, idempotency-key, if-match",
    }
    preflight = server.spectator.request("OPTIONS", "/v1/games", headers=origin | asked)
    assert preflight.is_success
    assert "idempotency-key" in preflight.headers["access-control-allow-headers"].lower()
    refusal = server.spectator.request("GET", "/v1/nothing", headers=origin)
    assert refusal.headers["access-control-allow-origin"] == "*"
    assert "etag" in refusal.headers["access-control-expose-headers"].lower()


def test_a_number_too_large_to_hold_is_not_read_as_null(server):
    ada = server.register()
    game = ada.create(seats=["open"] * 4)
    response = ada.request("POST", path_of(game, "join"), content=b'{"seat": 1e999}')
    assert problem(response) == (400, "invalid_request")
