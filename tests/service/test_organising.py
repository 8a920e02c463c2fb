"""Invitations, tags, substitutes, and those who stay away."""

import subprocess
from functools import partial

import pytest

from tailcut_domain.table.records import later
from tests.client import path_of, problem
from tests.programs import eventually
from tests.released.code import FORMAT_1, check_out
from tests.service.archives import as_lines, exported, run
from tests.service.tables import at_once, seated, types

QUICK = {"options": {"max_rounds": 1}}


def ids(client, **query):
    return [game["id"] for game in client.items("/v1/games", **query)]


def reserve(creator, game, seat, player):
    return creator.post(path_of(game, "reserve"), {"seat": seat, "player": player})


def test_declining_opens_the_seat_and_tells_the_creator(pair):
    one, other = pair
    ada, bo, cy = one.register(), other.register(), other.register()
    game = ada.create(seats=["me", bo.id, "bot", "bot"], **QUICK)
    assert problem(cy.post(path_of(game, "decline"))) == (403, "not_invited")
    assert [game["id"] in ids(it, joinable=True) for it in (ada, bo, cy)] == [False, True, False]
    assert bo.ok("POST", path_of(game, "decline"))["seats"][1]["reserved_for"] is None
    assert (ids(bo, player="me"), ada.items("/v1/me/notices")[0]["type"]) == ([], "declined")
    assert [game["id"] in ids(it, joinable=True) for it in (ada, cy, one.spectator)] == [
        False,
        True,
        True,
    ]
    assert cy.join(game)["status"] == "playing"
    assert game["id"] not in ids(bo, joinable=True)


def test_a_creator_can_keep_a_declined_seat_closed(pair):
    one, other = pair
    ada, bo, cy, dee = one.register(), other.register(), other.register(), other.register()
    game = ada.create(seats=["me", bo.id, "open", "bot"], declined_seats="closed", **QUICK)
    assert bo.ok("POST", path_of(game, "decline"))["seats"][1]["closed"]
    assert cy.join(game)["you"] == 2
    assert problem(dee.post(path_of(game, "join"))) == (409, "seat_taken")
    assert game["id"] not in ids(dee, joinable=True)
    assert problem(reserve(ada, game, 1, None)) == (400, "invalid_request")
    assert "closed" not in reserve(ada, game, 1, dee.id).json()["seats"][1]
    assert dee.join(game)["status"] == "playing"


def test_one_senders_invitations_to_one_player_are_capped(server):
    pest, bo = server.register(), server.register()
    new = {"ruleset": "dragons_tail", "seats": ["me", bo.id]}
    answers = at_once(*[partial(pest.post, "/v1/games", new)] * 30)
    while (refusal := pest.post("/v1/games", new)).is_success:
        answers.append(refusal)
    games = [it.json() for it in answers if it.is_success]
    assert (len(games), problem(refusal)) == (20, (429, "rate_limited"))
    assert reserve(pest, pest.create("dragons_tail", ["me", "open"]), 1, bo.id).status_code == 429
    assert server.register().post("/v1/games", new).is_success
    bo.join(games[0])
    assert pest.post("/v1/games", new).is_success


@pytest.mark.parametrize("route", ["cancel", "start"])
def test_cancelling_or_starting_gets_round_no_cap(server, route):
    pest, bo = server.register(), server.register()
    for _ in range(30):
        answer = pest.post("/v1/games", {"ruleset": "dragons_tail", "seats": ["me", bo.id]})
        if answer.is_success:
            pest.ok("POST", path_of(answer.json(), route))
    assert problem(answer) == (429, "rate_limited")
    assert sum(it["type"] == "invited" for it in bo.items("/v1/me/notices")) <= 21


def test_a_table_that_starts_with_nobody_waits_for_its_guests(server):
    host, ada, bo = (server.register() for _ in range(3))
    game = host.create(seats=[ada.id, bo.id, "bot", "bot"], **QUICK)
    assert host.ok("POST", path_of(game, "start"))["held_until"]
    assert bo.ok("POST", path_of(game, "decline"))["held_until"]
    assert ada.join(game)["held_until"] is None
    assert ada.read(path_of(ada.play_out(game), "audit"))["valid"]


def test_strangers_who_come_and_go_cannot_lock_a_guest_out(server):
    ada, guest = server.register(), server.register()
    game, visits = ada.create(seats=["me", guest.id, "open", "open"]), []
    for stranger in (server.register() for _ in range(14)):
        visits.append(0)
        while (answer := stranger.post(path_of(game, "join"))).is_success:
            stranger.ok("POST", path_of(game, "leave"))
            visits[-1] += 1
        assert problem(answer) == (409, "too_many_joins")
    assert (visits[0], visits[-1]) == (8, 0)
    assert guest.join(game)["you"] == 1
    assert len(ada.read(path_of(game, "events"))["items"]) == 100


def test_an_invitation_with_a_weeks_clock_waits_a_week(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock)
    ada, waiting = server.register(), ["me", server.register().id, "bot", "bot"]
    slow, usual = (ada.create(seats=waiting, turn_seconds=it) for it in (604_800, 60))
    for game, seconds in ((slow, 604_800), (usual, 86_400)):
        assert game["expires_at"] == later(game["created_at"], seconds)
    clock.advance(86_401)
    assert ada.game(usual, wait=20)["status"] == "cancelled"
    assert ada.items("/v1/games", status="waiting")[0]["expires_at"] == slow["expires_at"]
    clock.advance(6 * 86_400)
    assert ada.game(slow, wait=20)["status"] == "cancelled"


def test_a_substitute_comes_late_and_takes_over_from_the_bot(pair):
    one, other = pair
    host, ada, absent, late = one.register(), one.register(), one.register(), other.register("Bo")
    game = host.create(seats=[ada.id, absent.id, "bot", "bot"], **QUICK)
    ada.join(game)
    assert problem(reserve(ada, game, 1, late.id)) == (403, "not_creator")
    assert problem(reserve(host, game, 1, ada.id)) == (409, "already_seated")
    for seat, player, status in (
        (0, late.id, 409),
        (2, late.id, 409),
        (9, None, 400),
        (1, "bot", 400),
    ):
        assert reserve(host, game, seat, player).status_code == status
    assert reserve(host, game, 1, late.id).is_success
    host.ok("POST", path_of(game, "start"))
    assert [it["type"] for it in late.items("/v1/me/notices")] == ["invited", "game_started"]
    assert problem(absent.post(path_of(game, "join"))) == (409, "game_started")
    assert "??" in late.game(game)["view"]["hands"][1]
    seen = late.join(game)
    assert (seen["you"], seen["seats"][1]["control"]) == (1, "player")
    assert "??" not in seen["view"]["hands"][1]
    at_once(partial(ada.play_out, game), partial(late.play_out, game))
    export = ada.read(path_of(game, "export"))
    assert export["format"] == "tailcut/2"
    assert "Bo takes seat 1 from the bot." in run("replay", stdin=as_lines(export)).stdout


def test_erasing_an_account_leaves_nobody_waiting(pair):
    one, other = pair
    live, (ada, bo, *_) = seated(one)
    own = ada.create(seats=["open", bo.id, "open", "open"])
    sat, invited = (bo.create(seats=["me", ada.id, "open", "open"]) for _ in range(2))
    ada.join(sat)
    assert other.client(ada).request("DELETE", "/v1/me").status_code == 204
    assert bo.game(own)["status"] == "cancelled"
    for game in (sat, invited):
        assert [(it["player"], it["reserved_for"]) for it in bo.game(game)["seats"][1:]] == [
            (None, None)
        ] * 3
        bo.ok("POST", path_of(game, "cancel"))
        assert bo.read(path_of(game, "audit"))["valid"]
    assert bo.game(live)["seats"][0]["control"] == "bot"


@pytest.mark.parametrize(("turn_seconds", "held"), [(100, 1_000), (50_000, 86_400)])
def test_a_deserted_table_is_held(new_database, start_server, clock, turn_seconds, held):
    server = start_server(new_database("sqlite"), clock=clock)
    ada = server.register()
    game = ada.create(turn_seconds=turn_seconds)

    def stay_away():
        for _ in range(2):
            seen = ada.game(game, wait=20)
            clock.advance(turn_seconds + 1)
            ada.events(game, after=seen["version"], wait=20)
        return ada.game(game)

    deserted = stay_away()
    assert "BotTookOver" in types(ada.events(game)[-6:])
    assert deserted["held_until"] == later(ada.events(game)[-1]["at"], held)
    server.restart()
    clock.advance(held - 60)
    assert ada.read(path_of(game, "events"), after=deserted["version"], wait=1)["items"] == []
    back = ada.join(game)
    assert (back["held_until"], back["deadline"] > later(clock.now(), turn_seconds - 60)) == (
        None,
        True,
    )
    stay_away()
    clock.advance(held)
    eventually(lambda: ada.game(game)["status"] == "finished")
    assert ada.read(path_of(game, "audit"))["valid"]


def test_standings_are_one_request_and_a_tag_goes_with_its_game(pair, new_database, tmp_path):
    one, other = pair
    host, rival, ada = one.register(), one.register(), other.register()
    games = []
    for creator, tag in ((host, " Ko\u0308ln "), (host, "Köln"), (host, None), (rival, "Köln")):
        games.append(creator.create(seats=[ada.id, "bot", "bot", "bot"], tag=tag, **QUICK))
        ada.play_out(ada.join(games[-1]))
    ours = {"creator": "me", "tag": "Köln"}
    assert ids(other.client(host), **ours) == [games[1]["id"], games[0]["id"]]
    standings = host.items("/v1/stats/results", group_by="player", **ours)
    assert [(it["player"], it["games"]) for it in standings] == [("bot:heuristic", 6), (ada.id, 2)]
    by_tag = ada.items("/v1/stats/results", player="me", group_by="tag", limit=1)
    assert [(it["tag"], it["games"]) for it in by_tag] == [(None, 1), ("Köln", 3)]

    export, mirror = ada.read(path_of(games[0], "export")), new_database("sqlite")
    assert run("import", "--database", mirror, stdin=as_lines(export)).exit_code == 0
    assert (exported(mirror), export["tag"]) == ([export], "Köln")
    verify = [*check_out(FORMAT_1, tmp_path), "verify"]
    subprocess.run(verify, input=as_lines(export).encode(), check=True)


@pytest.mark.parametrize(
    "path",
    [
        *(f"/v1/games?{it}=" for it in ("player", "winner", "creator")),
        *(f"/v1/stats/results?{it}=" for it in ("player", "opponent", "creator")),
        "/v1/stats/snoozer/facts?player=",
    ],
)
def test_a_filter_takes_me_and_asks_for_an_id_in_place_of_a_name(server, path):
    ada = server.register("Ada")
    assert ada.read(f"{path}me") == ada.read(f"{path}{ada.id}")
    assert problem(server.spectator.get(f"{path}me")) == (401, "unauthenticated")
    assert problem(refusal := ada.get(f"{path}Ada")) == (400, "invalid_request")
    assert "player's id" in refusal.json()["detail"]


@pytest.mark.parametrize("rest", ["", "/stats", "/ratings?ruleset=snoozer"])
def test_a_path_takes_me(server, rest):
    ada = server.register()
    assert ada.read(f"/v1/players/me{rest}") == ada.read(f"/v1/players/{ada.id}{rest}")
