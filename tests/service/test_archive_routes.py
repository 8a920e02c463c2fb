"""`/scores`, `/export`, `/audit` and the feed of exports."""

import json

import pytest

from tailcut_service.exports import feed
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.projections.games import REGISTRY, called_off, eventful
from tests.service.archives import run, store_games


def test_a_game_is_scored_in_play_and_exported_and_audited_once_it_ends(server):
    ada = server.register("Ada")
    game = ada.game(ada.create(options={"max_rounds": 2}), wait=20)
    for route in ("export", "audit"):
        assert problem(ada.get(path_of(game, route))) == (409, "game_not_over")
    scores = ada.read(path_of(game, "scores"))
    assert scores == {
        "ruleset": "snoozer",
        "version": game["version"],
        "history": [],
        "outcome": None,
    }

    end = ada.play_out(game)
    scores = server.spectator.read(path_of(game, "scores"))
    assert [line["round"] for line in scores["history"]] == [1, 2]
    assert (scores["history"][-1]["totals"], scores["outcome"]) == (
        end["view"]["totals"],
        end["outcome"],
    )
    response = server.spectator.get(path_of(game, "export"))
    assert response.json() == {
        "format": "tailcut/1",
        "id": game["id"],
        "players": {ada.id: "Ada", "bot:heuristic": "Heuristic bot"},
        "records": ada.events(game, viewer="all"),
    }
    assert run("verify", "--receipt", game["hash"], stdin=response.content).exit_code == 0
    report = server.spectator.read(path_of(game, "audit"))
    assert report["valid"]
    assert [check["ok"] for check in report["checks"]] == [True] * 8


def test_an_export_has_todays_names_and_no_retry_keys(server):
    ada, keyed = server.register("Ada"), {"Idempotency-Key": "one"}
    request = {"ruleset": "dragons_tail", "seats": ["me", "open"]}
    game = ada.ok("POST", "/v1/games", json=request, headers=keyed)
    ada.ok("POST", path_of(game, "cancel"), headers=keyed)
    assert ada.request("DELETE", "/v1/me").status_code == 204
    export = server.spectator.read(path_of(game, "export"))
    assert export["players"] == {ada.id: None}
    assert {tuple(record) for record in export["records"]} == {("version", "at", "event", "hash")}
    assert server.spectator.read(path_of(game, "audit"))["valid"]


@pytest.mark.parametrize("route", ["scores", "export", "audit"])
@pytest.mark.parametrize("game_id", ["g_none", "%00"])
def test_an_unknown_game_is_not_found(server, route, game_id):
    assert problem(server.spectator.get(f"/v1/games/{game_id}/{route}")) == (404, "not_found")


def test_a_changed_row_is_exported_as_it_is_and_fails_the_audit(new_database, start_server):
    database, game = new_database("sqlite"), called_off("snoozer", "aborted", moves=3)
    store_games(database, game)
    with Store(database) as store:
        changed = store.log.read(game.id)[8].replace(b'"type"', b'"note":1.0,"type"')
        with store.database.transaction() as sql:
            sql.run("UPDATE stored_events SET state = ? WHERE originator_version = 9", [changed])
    reader = start_server(database).spectator
    assert b'"note":1.0,' in reader.get(f"/v1/games/{game.id}/export").content
    report = reader.read(f"/v1/games/{game.id}/audit")
    assert (report["valid"], report["checks"][0]["version"]) == (False, 9)


def test_the_feed_is_in_order_of_ending_and_skips_and_repeats_nothing(database, start_server):
    server = start_server(database)
    ada = server.register()
    assert ada.read("/v1/exports") == {"items": [], "next": None}
    games = [
        ada.create("dragons_tail", ["me", "open"], visibility="public" if n % 4 else "unlisted")
        for n in range(44)
    ]
    live, public = games.pop(1), []

    def end(count):
        for game in (games.pop() for _ in range(count)):
            ada.ok("POST", path_of(game, "cancel"))
            if game["visibility"] == "public":
                public.append(game["id"])

    end(10)
    page = ada.read("/v1/exports", limit=3)
    mirror = page["items"]
    while page["next"]:
        end(2)
        page = ada.read("/v1/exports", limit=3, cursor=page["next"])
        mirror += page["items"]
    assert ada.read("/v1/exports", after=mirror[-1]["id"]) == {"items": [], "next": None}
    unlisted = games[0]
    end(len(games))
    mirror += ada.items("/v1/exports", after=mirror[-1]["id"], limit=2)
    assert [export["id"] for export in mirror] == public
    assert ada.items("/v1/exports") == mirror
    assert mirror[0] == ada.read(path_of(mirror[0], "export"))
    assert "32 valid, 0 not" in run("verify", stdin=ada.get("/v1/exports").content).stdout

    for after in (live["id"], unlisted["id"], "g_none"):
        assert problem(ada.get("/v1/exports", after=after)) == (404, "not_found")
    for query in ({"limit": 101}, {"limit": 0}, {"cursor": "x"}, {"after": "a b"}):
        assert problem(ada.get("/v1/exports", **query)) == (400, "invalid_request")


@pytest.mark.parametrize(("room", "sizes"), [(10, [1] * 5), (9000, [2, 2, 1])])
def test_a_page_stops_at_its_size_but_never_splits_a_game(new_database, monkeypatch, room, sizes):
    database, games = new_database("sqlite"), [eventful("toy", 2, n, rounds=3) for n in range(5)]
    store_games(database, *games)
    monkeypatch.setattr(feed, "_MOST_PAGE_BYTES", room)
    pages, last = [], None
    with Store(database, REGISTRY) as store:
        while last or not pages:
            page, last = feed.feed_page(store, feed.Feed(["tailcut/2"]), last, 100)
            pages.append([json.loads(bytes(export))["id"] for export in page])
    assert list(map(len, pages)) == sizes
    assert [game_id for page in pages for game_id in page] == [game.id for game in games]
