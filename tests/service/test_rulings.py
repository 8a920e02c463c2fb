"""The operator's remedies, given beside running servers."""

import hashlib

import pytest

from tailcut_projections.rulings import tag_digest
from tailcut_service.rulings.judge import game_subject, rule
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.conftest import BACKENDS
from tests.programs import eventually
from tests.servers import Server
from tests.service.archives import ruled, run, store_games
from tests.service.contests import SHORT
from tests.service.past import PEOPLE, counted, uncounted
from tests.service.tables import seated

RATED = counted()[48:60]
FIGURES = (
    "/v1/leaderboard?ruleset=dragons_tail",
    "/v1/stats/results?group_by=player&ruleset=dragons_tail",
    "/v1/stats/dragons_tail?group_by=seats",
)


def with_a_past(database, games):
    with Store(database) as store:
        store.players.introduce(PEOPLE)
    store_games(database, *games)
    return database


@pytest.fixture(scope="module", params=BACKENDS)
def server(request, new_database):
    database = with_a_past(new_database(request.param), [*RATED, uncounted()[1]])
    with Server(database, archive_after=0) as server:
        yield server


def figures(server):
    return [server.spectator.read(path) for path in FIGURES]


def last_ruling(server):
    return server.spectator.items("/v1/rulings", limit=2)[-1]


def test_a_name_is_replaced_and_locked_and_is_in_no_ruling(server):
    rude = server.register("Rude Words")
    game = rude.create()
    ruled(server, "player", "rename", rude.id, " Player 7 ", reason="rude words insults others")
    assert rude.game(game)["seats"][0]["name"] == rude.read("/v1/me")["name"] == "Player 7"
    assert problem(rude.request("PATCH", "/v1/me", json={"name": "Ruder"})) == (403, "name_locked")
    assert rude.ok("PATCH", "/v1/me", json={"name": "Player 7", "bot": True})["bot"]
    expected = {"type": "renamed", "player": rude.id, "reason": "[removed] insults others"}
    assert expected.items() <= last_ruling(server).items()
    ruled(server, "player", "reinstate", rude.id)
    assert rude.ok("PATCH", "/v1/me", json={"name": "Polite"})["name"] == "Polite"


def test_a_suspended_player_can_only_read_and_erase_and_loses_every_seat(server):
    game, (ada, bo, *_) = seated(server)
    lobby = bo.create(seats=["me", "open", "open", "open"])
    ada.join(lobby)
    ruled(server, "player", "suspend", ada.id, reason="Threats")
    for method, path in (("POST", "/v1/games"), ("PATCH", "/v1/me"), ("PUT", "/v1/me/blocks/x")):
        refused = ada.request(method, path, json={})
        assert (problem(refused), "Threats" in refused.text) == ((403, "suspended"), True)
    assert ada.read("/v1/me")["suspended"] == "Threats"
    eventually(lambda: bo.game(game)["seats"][0]["control"] == "bot")
    eventually(lambda: bo.game(lobby)["seats"][1]["player"] is None)
    assert "Nothing has changed" in ruled(server, "player", "suspend", ada.id)
    ruled(server, "player", "reinstate", ada.id)
    assert ada.create()["status"] == "playing"
    ruled(server, "player", "suspend", ada.id)
    assert ada.request("DELETE", "/v1/me").status_code == 204


def test_a_suspended_player_is_invited_to_no_table_and_no_rematch(server):
    ada, bo = server.register(), server.register("Bo")
    ended = bo.join(ada.create("dragons_tail", ["me", "open"], visibility="unlisted"))
    peasant = bo if ended["anytime_actions"] else ada
    peasant.act(ended, {"type": "surrender"})
    waiting = ada.create("dragons_tail", ["me", "open"])
    ruled(server, "player", "suspend", bo.id)
    eventually(lambda: "suspended" in bo.read("/v1/me"))
    table, seat = {"ruleset": "dragons_tail", "seats": ["me", bo.id]}, {"seat": 1, "player": bo.id}
    assert problem(ada.post("/v1/games", table)) == (403, "not_invitable")
    assert problem(ada.post(path_of(waiting, "reserve"), seat)) == (403, "not_invitable")
    assert ada.ok("POST", path_of(ended, "rematch"))["seats"][1]["reserved_for"] is None
    ruled(server, "player", "reinstate", bo.id)
    eventually(lambda: ada.post("/v1/games", table).is_success)


def test_a_void_game_counts_as_if_never_played_and_keeps_its_records(
    server, new_database, start_server
):
    before, game = figures(server), {"id": RATED[2].id}
    records = server.spectator.events(game)
    assert server.spectator.game(game)["voided"] is False
    ruled(server, "void", game["id"], RATED[5].id)
    others = [it for it in RATED if it not in (RATED[2], RATED[5])]
    assert figures(server) == figures(start_server(with_a_past(new_database("sqlite"), others)))
    shown = server.spectator.game(game), server.spectator.items(path_of(game, "replay"))[-1]["game"]
    assert [it["voided"] for it in shown] == [True, True]
    listed = [it["id"] for it in server.spectator.items("/v1/games") if it["voided"]]
    assert (set(listed), server.spectator.events(game)) == ({game["id"], RATED[5].id}, records)
    assert server.spectator.read(path_of(game, "export"), proof=True)["proof"]
    assert (last_ruling(server)["type"], last_ruling(server)["game"]) == ("voided", RATED[5].id)
    ruled(server, "void", "--undo", game["id"], RATED[5].id)
    assert (figures(server), server.spectator.game(game)["voided"]) == (before, False)


def test_servers_finish_the_recount_of_a_command_that_died_and_answer_meanwhile(server):
    before = figures(server)
    with Store(server.database) as store:
        rule(store, "voided", [game_subject(store, RATED[0].id)], "A test")
    eventually(lambda: all(new != old for new, old in zip(figures(server), before, strict=True)))
    recounted = figures(server)
    assert run("rebuild", "--database", server.database).exit_code == 0
    assert figures(server) == recounted
    ruled(server, "void", "--undo", RATED[0].id)


def test_an_unranked_players_games_move_nobodys_rating(server, new_database, start_server):
    def ratings(server):
        board = server.spectator.items("/v1/leaderboard", ruleset="dragons_tail")
        return {it["player"]: (it["rating"], it["rated_games"]) for it in board}

    before = ratings(server)
    ruled(server, "player", "unrank", "p_bo")
    others = [
        it for it in RATED if "p_bo" not in (getattr(r.event, "player", 0) for r in it.records)
    ]
    assert 0 < len(others) < len(RATED)
    assert ratings(server) == ratings(start_server(with_a_past(new_database("sqlite"), others)))
    shown = run("player", "show", PEOPLE["p_bo"].upper(), "--database", server.database).stdout
    assert "unranked: Against" in shown
    assert f"{len(RATED) - len(others)} games with p_ada" in shown
    ruled(server, "player", "reinstate", "p_bo")
    assert ratings(server) == before


def test_a_ruling_does_not_give_away_an_unlisted_game(server):
    game_id = uncounted()[1].id
    ruled(server, "void", game_id, reason=f"{game_id} was fixed")
    assert last_ruling(server)["game"] == f"sha256:{hashlib.sha256(game_id.encode()).hexdigest()}"
    assert game_id not in server.spectator.get("/v1/rulings").text


def test_a_reason_gives_away_neither_the_players_name_nor_any_unlisted_id(server):
    rude, terms = server.register("Rude Words"), {"name": "Cup", "rounds": 1} | SHORT
    unlisted, public = (
        [
            rude.create(visibility=it)["id"],
            rude.ok("POST", "/v1/tournaments", json=terms | {"visibility": it})["id"],
        ]
        for it in ("unlisted", "public")
    )
    reason = "{} cheated at /#/games/{} and {}, and at {} and {}"
    ruled(
        server, "player", "unrank", rude.id, reason=reason.format("Rude Words", *unlisted, *public)
    )
    assert last_ruling(server)["reason"] == reason.format(*["[removed]"] * 3, *public)


def test_a_hidden_tag_is_shown_nowhere(server):
    ada, tag = server.register(), "a rude tag"
    ended = ada.play_out(ada.create("snoozer", options={"max_rounds": 1}, tag=tag))
    ada.game(live := ada.create(tag=tag), wait=20)
    paths = [path_of(it) + route for it in (ended, live) for route in ("", "/replay")]
    paths += ["/v1/games", "/v1/games?format=csv", "/v1/me/turns", "/v1/stats/results/facts"]
    paths += ["/v1/stats/snoozer?group_by=tag"]
    assert all(tag in ada.get(path).text for path in paths)
    ruled(server, "tag", "hide", f" {tag} ", reason=f"{tag} offends")
    assert not any(tag in ada.get(path).text for path in (*paths, "/v1/rulings"))
    assert (ada.items("/v1/games", tag=tag), last_ruling(server)["tag"]) == ([], tag_digest(tag))
    ruled(server, "tag", "hide", "--undo", tag)
    assert all(tag in ada.get(path).text for path in paths)
    ruled(server, "void", ended["id"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["void", RATED[0].id, "g_nothing", "--reason", "x"], "no game with that id"),
        (["void", RATED[0].id, "--reason", " "], "printable characters"),
        (["void", RATED[0].id], "--reason"),
        (["player", "suspend", "Ada", "--reason", "x"], "player show finds"),
        (["player", "rename", "p_ada", "Former player", "--reason", "x"], "something else"),
        (["player", "show", "nobody"], "No player has"),
    ],
)
def test_a_ruling_that_cannot_be_made_says_why_and_changes_nothing(server, arguments, cause):
    before = server.spectator.items("/v1/rulings")
    done = run(*arguments, "--database", server.database)
    assert (done.exit_code != 0, cause in done.stderr) == (True, True), done.stderr
    assert server.spectator.items("/v1/rulings") == before


@pytest.mark.parametrize("source", ["--database", "--server"])
def test_a_dataset_follows_the_rulings(new_database, start_server, tmp_path, source):
    games = counted()[:8]
    server = start_server(with_a_past(new_database("sqlite"), games))
    where = server.database if source == "--database" else server.url

    def updated(folder):
        assert run("dataset", tmp_path / folder, source, where).exit_code == 0
        tables = [f"SELECT * FROM {it} ORDER BY ALL" for it in ("games", "seats", "moves")]
        return [run("query", tmp_path / folder, it, "--format", "csv").stdout for it in tables]

    before = updated("old")
    assert games[1].id in before[2] and ",cup," in before[0]
    ruled(server, "void", games[1].id)
    assert games[1].id not in "".join(updated("old"))
    ruled(server, "void", "--undo", games[1].id)
    assert updated("old") == before
    ruled(server, "void", games[2].id)
    ruled(server, "tag", "hide", "cup")
    assert (after := updated("old")) == updated("new")
    assert ",cup," not in after[0] and ",Spring," in after[0]
    exports = [server.spectator.read(f"/v1/games/{it.id}/export") for it in games[2:7:4]]
    assert [(it.get("voided"), it.get("tag")) for it in exports] == [(True, None), (None, None)]
