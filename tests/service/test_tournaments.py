"""A tournament from its creation to its standings, on two servers."""

import csv
import hashlib
from functools import partial
from itertools import combinations

import pytest

from tests.client import path_of, problem
from tests.service.archives import run
from tests.service.contests import DUEL, SHORT, Club
from tests.service.tables import at_once


def told(player, *types):
    return [it for it in player.items("/v1/me/notices") if it["type"] in types]


def test_a_league_night_runs_to_standings_that_a_stranger_can_recount(pair):
    club = Club(pair, 5, rounds=3)
    before = club.read()
    assert (before["status"], before["seed"], before["rounds"]) == ("open", None, [])
    assert all("seed" not in str(event).replace("seats", "") for event in club.events())
    seed = bytes.fromhex(club.do("start")["seed"])
    assert hashlib.sha256(seed).hexdigest() == before["commitment"]
    for _ in range(3):
        club.play_round()
    ended = club.read()
    games = [game for it in ended["rounds"] for game in it["games"]]
    assert (ended["status"], [it["status"] for it in games]) == ("ended", ["finished"] * 3)
    assert len({frozenset(it["players"][side::2]) for it in games for side in (0, 1)}) == 6
    assert len({it["byes"][0] for it in ended["rounds"]}) == 3
    club.assert_recounts()
    listed = club.host.items("/v1/games", creator="me")
    assert [it["tournament"] for it in listed] == [club.id] * 3
    assert club.host.read(path_of(games[0], "audit"))["valid"]

    resting = club.players[ended["rounds"][0]["byes"][0]]
    news = told(resting, "round_started", "tournament_ended")
    assert [(it["tournament"], it.get("round"), it["game"]) for it in news] == [
        (club.id, 1, "none"),
        (club.id, 2, games[1]["id"]),
        (club.id, 3, games[2]["id"]),
        (club.id, None, "none"),
    ]
    assert [it["reason"] for it in club.host.items("/v1/me/notices")] == ["completed"]
    checked = run("tournament", "check", club.id, "--server", pair[1].url)
    assert (checked.exit_code, "so far: 3. All follow" in checked.stdout) == (0, True)

    resting.ok("PATCH", "/v1/me", json={"name": "=1+1"})
    sheet = [
        *csv.DictReader(club.host.get(f"{club.path}/standings", format="csv").text.split("\n"))
    ]
    assert [it["player"] for it in sheet] == list(club.standings())
    assert "'=1+1" in [it["name"] for it in sheet]


def test_absence_earns_nothing_and_a_partner_keeps_the_result(pair):
    club = Club(pair, 4, rounds=1)
    (game,) = club.do("start")["rounds"][0]["games"]
    missing, late, *present = game["players"]
    for player in present:
        club.players[player].join(game)
    assert club.games()[0]["absent"] == [missing, late]
    club.do("start-table", game=game["id"])
    while len(club.host.events(game)) < 25:
        seen = pair[0].spectator.game(game, wait=0.02)
        if mover := club.players.get(seen["seats"][seen["turn"][0]]["player"]):
            mover.act(game, mover.game(game)["legal_actions"][0])
    club.players[late].join(game)
    winners = club.finish(game)["outcome"]["winners"]
    lines = club.standings()
    assert lines.keys() == club.players.keys()
    for seat, player in enumerate(game["players"]):
        counted = [lines[player][it] for it in ("games", "wins", "absences")]
        assert counted == ([1, seat in winners, 0] if player in present else [0, 0, 1])
    assert (lines[late]["rank"], lines[late]["points_for"]) == (3, 0)
    club.assert_recounts()
    figures = club.host.items("/v1/stats/results", creator="me", present=True, group_by="player")
    assert {it["player"] for it in figures} == set(present)


def test_a_table_is_closed_and_only_the_tournament_runs_it(pair):
    club = Club(pair, 2, **DUEL, rounds=1)
    (game,) = club.do("start")["rounds"][0]["games"]
    stranger, first = pair[1].register(), club.players[game["players"][0]]
    assert first.ok("POST", path_of(game, "decline"))["seats"][0]["closed"]
    assert problem(stranger.post(path_of(game, "join"))) == (409, "seat_taken")
    assert game["id"] not in [it["id"] for it in stranger.items("/v1/games", joinable=True)]
    for verb, body in (("start", None), ("cancel", None), ("reserve", {"seat": 0, "player": None})):
        assert problem(club.host.post(path_of(game, verb), body)) == (403, "not_creator")
    # The decline does not count against the host's own invitations.
    assert club.host.create("dragons_tail", ["me", first.id])["status"] == "waiting"


def test_a_substitute_takes_the_seat_and_the_place(pair):
    club = Club(pair, 4, round_start="host")
    (game,) = club.do("start")["rounds"][0]["games"]
    gone, stranger = game["players"][0], pair[0].register()
    assert problem(club.ask("join", stranger)) == (409, "tournament_started")
    refused = club.ask("substitute", player=gone, substitute=stranger.id)
    assert problem(refused) == (409, "not_replaceable")
    substitute = club.enter(standby=True)
    assert substitute.id not in club.standings()
    (game,) = club.do("substitute", player=gone, substitute=substitute.id)["rounds"][0]["games"]
    assert problem(club.players[gone].post(path_of(game, "join"))) == (409, "seat_taken")
    assert [it["tournament"] for it in told(substitute, "invited")] == [club.id]
    assert problem(club.ask("start")) == (409, "round_in_play")
    club.play(game)
    assert (club.read()["awaits_host"], club.read()["round"]) == (True, 1)
    (game,) = club.do("start")["rounds"][1]["games"]
    assert set(game["players"]) == club.players.keys() - {gone}
    assert [club.standings()[it]["games"] for it in (gone, substitute.id)] == [0, 1]
    club.assert_recounts()
    acts = [it["type"] for it in club.events() if it["by"] == club.host.id]
    assert acts == ["Created", "Started", "RoundPaired", "Substituted", "RoundPaired"]
    assert run("tournament", "check", club.id, "--server", pair[0].url).exit_code == 0


def test_voiding_changes_the_standings_and_no_rating(pair):
    club = Club(pair, 4, options={})
    (first,) = club.do("start")["rounds"][0]["games"]
    club.play(first)
    public = partial(club.host.items, "/v1/stats/results", creator="me", group_by="player")
    ratings = partial(
        club.host.read, f"/v1/players/{first['players'][0]}/ratings", ruleset="snoozer"
    )
    before = public(), ratings()
    after = club.do("void", game=first["id"], reason=" A misdeal ", replay=True)
    (void,) = after["rounds"][0]["games"]  # The replay waits until its players are free.
    assert (void["status"], void["void_reason"], void["replayed"]) == ("void", "A misdeal", True)
    assert not any(it["games"] for it in club.standings().values())
    assert (public(), ratings()) == before
    assert problem(club.ask("void", game=first["id"], reason="Again")) == (409, "not_voidable")

    (second,) = club.games()
    assert club.do("void", game=second["id"], reason="No time")["status"] == "playing"
    assert club.host.game(second)["status"] == "cancelled"
    replay = club.games(0)[1]
    assert (replay["table"], replay["players"]) == (1, first["players"])
    club.play(replay)
    assert club.read()["status"] == "ended"
    assert {it["games"] for it in club.standings().values()} == {1}
    club.assert_recounts()


def test_fixed_partners_stay_together_and_a_bot_partners_whoever_is_left(pair):
    club = Club(pair, 1, partners="fixed")
    ada = club.entrants[0]
    bo = club.enter(partner=ada.id)
    club.do("join", ada, partner=bo.id)
    others = {club.enter().id for _ in range(3)}
    started = club.do("start")
    (spare,) = [it["player"] for it in started["entrants"] if it["status"] == "standby"]
    sides = [set(club.games()[0]["players"][side::2]) for side in (0, 1)]
    assert sorted(sides, key=lambda it: ada.id in it) == [others - {spare}, {ada.id, bo.id}]
    club.do("leave", bo)
    assert problem(bo.post(path_of(club.games()[0], "join"))) == (409, "seat_taken")
    club.play_round(absent=[bo.id])
    players = club.games()[0]["players"]
    assert players[players.index(ada.id) - 2] is None
    club.play_round()
    assert (club.standings()[ada.id]["games"], club.standings()[bo.id]["status"]) == (
        2,
        "withdrawn",
    )
    club.assert_recounts()
    assert run("tournament", "check", club.id, "--server", pair[0].url).exit_code == 0


def test_removals_can_end_it_and_cancelling_closes_its_tables(pair):
    club = Club(pair, 3, **DUEL, rounds=3)
    pest = club.entrants[0]
    assert club.do("remove", player=pest.id)["entrant_count"] == 2
    assert problem(club.ask("join", pest)) == (403, "not_admitted")
    (game,) = club.do("start")["rounds"][0]["games"]
    club.do("remove", player=game["players"][0])
    club.play(game, absent=game["players"][:1])
    assert (club.read()["status"], club.events()[-1]["reason"]) == ("ended", "too_few_entrants")

    club = Club(pair, 2, **DUEL)
    (game,) = club.do("start")["rounds"][0]["games"]
    assert club.do("cancel")["status"] == club.host.game(game)["status"] == "cancelled"
    assert [it["reason"] for it in told(club.entrants[0], "tournament_ended")] == ["cancelled"]
    assert problem(club.ask("start")) == (409, "tournament_over")


def test_an_unlisted_tournament_is_in_no_public_list_and_still_has_standings(pair):
    club = Club(pair, 2, **DUEL, rounds=1, visibility="unlisted")
    (game,) = club.do("start")["rounds"][0]["games"]
    club.play(game)
    assert sum(it["wins"] for it in club.standings().values()) == 1
    stranger, host = pair[1].register(), club.host.id
    for path, query in (
        ("tournaments", "host"),
        ("games", "creator"),
        ("stats/results/facts", "creator"),
    ):
        assert stranger.items(f"/v1/{path}", **{query: host}) == []
    assert game["id"] not in [it["id"] for it in stranger.items("/v1/exports")]
    assert stranger.items("/v1/tournaments", mine=True) == []
    for own in (club.host, *club.entrants):
        (listed,) = own.items("/v1/tournaments", mine=True, status="ended")
        assert (listed["id"], listed["host_name"]) == (club.id, "Host")


def test_racing_requests_on_two_servers_take_effect_once(pair):
    host = pair[0].register()
    new, key = {"name": "Cup", "rounds": 2} | DUEL, {"Idempotency-Key": "k"}
    hosts = [server.client(host) for server in pair] * 2
    made = at_once(*(partial(it.post, "/v1/tournaments", new, headers=key) for it in hosts))
    (path,) = {f"/v1/tournaments/{it.json()['id']}" for it in made}
    other = host.post("/v1/tournaments", new | {"rounds": 3}, headers=key)
    assert problem(other) == (422, "idempotency_key_reused")
    entrants = [server.register() for server in pair * 4]
    assert all(
        it.is_success for it in at_once(*(partial(it.post, f"{path}/join") for it in entrants))
    )
    started = at_once(*(partial(it.post, f"{path}/start", headers=key) for it in hosts))
    assert [len(it.json()["rounds"][0]["games"]) for it in started] == [4] * 4
    assert problem(host.post(f"{path}/cancel", headers=key)) == (422, "idempotency_key_reused")
    assert len(host.items("/v1/games", creator="me")) == 4
    assert all(len(told(it, "round_started")) == 1 for it in entrants)


def test_an_entrant_is_not_held_to_the_limits_on_invitations(server):
    club = Club([server], 2, **DUEL, rounds=3)
    for player in club.entrants:
        player.ok("PATCH", "/v1/me", json={"invitations": "past_players"})
    for one, other in combinations(club.entrants, 2):
        one.request("PUT", f"/v1/me/blocks/{other.id}")
    club.do("start")
    for number in (1, 2, 3):
        (game,) = club.games()
        assert (club.read()["round"], game["status"]) == (number, "waiting")
        club.entrants[0].ok("POST", path_of(game, "decline"))
        club.play(game, absent=[club.entrants[0].id])
    assert club.standings()[club.entrants[0].id]["absences"] == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": " \u200b"}, "A name is"),
        ({"name": "a\nb"}, "A name is"),
        ({"name": "n" * 65}, "A name is"),
        ({"ruleset": "bridge"}, "no ruleset"),
        ({"seats": 40}, "not 40"),
        ({"rounds": 31}, "rounds"),
        ({"options": {"trumps": 1}}, "no option"),
        ({"seats": 5, "partners": "fixed"}, "cannot be fixed"),
        ({"starts_at": "2001-01-01"}, "coming year"),
        ({"starts_at": "9999-12-31T23:59:59-23:00"}, "coming year"),
        ({"starts_at": "tonight"}, "Write starts_at"),
    ],
)
def test_bad_terms_are_refused_by_name(server, change, cause):
    new = {"name": "Cup", "rounds": 2} | SHORT | change
    refused = server.register().post("/v1/tournaments", new)
    assert (problem(refused), cause in refused.json()["detail"]) == ((400, "invalid_request"), True)


def test_acts_are_refused_to_the_wrong_person_or_at_the_wrong_time(server):
    club = Club([server], 3)
    ada, stranger = club.entrants[0], server.register()
    of_the_host = {
        "start": {},
        "cancel": {},
        "remove": {"player": "me"},
        "substitute": {"player": "me", "substitute": "me"},
        "start-table": {"game": "g"},
        "void": {"game": "g", "reason": "r"},
    }
    for verb, body in of_the_host.items():
        assert problem(club.ask(verb, ada, **body)) == (403, "not_host")
    assert problem(club.ask("start")) == (409, "too_few_entrants")
    assert problem(club.ask("start-table", game="g")) == (409, "tournament_not_started")
    assert problem(club.ask("void", game="g", reason="r")) == (400, "invalid_request")
    assert problem(club.ask("leave", stranger)) == (403, "not_entered")
    assert problem(club.ask("join", stranger, partner=ada.id)) == (400, "invalid_request")
    assert problem(stranger.get("/v1/tournaments/tn_none/standings")) == (404, "not_found")
    club.host.request("PUT", f"/v1/me/blocks/{stranger.id}")
    assert problem(club.ask("join", stranger)) == (403, "not_admitted")
    for _ in range(7):
        club.do("leave", ada)
        club.do("join", ada)
    assert club.do("join", ada)["entrant_count"] == 3
    club.do("leave", ada)
    assert problem(club.ask("join", ada)) == (409, "too_many_joins")
