"""What the best move was, over HTTP and offline."""

import json

import pytest
from msgspec.structs import replace

from tailcut_domain.chance import Chance
from tailcut_domain.registry import RULESETS
from tailcut_projections.analysis import choices, judge
from tailcut_service.api.v1 import analysis
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.servers import tailcut


@pytest.fixture(scope="module", params=["snoozer", "dragons_tail"])
def game(request, server):
    player = server.register()
    options = {"snoozer": {"max_rounds": 1}, "dragons_tail": {"max_turns": 40}}[request.param]
    return player.play_out(player.create(request.param, options=options, seed="judge"))


def test_each_legal_action_has_a_value_and_the_best_comes_first(server, game):
    read = server.spectator.read
    listed = server.spectator.items(path_of(game, "decisions"), seat=0, limit=3)
    records = server.spectator.events(game, viewer="all")
    assert listed and all(it["seat"] == 0 for it in listed)
    for judged in listed:
        assert read(path_of(game, "analysis"), version=judged["version"]) == judged
        then = server.spectator.game(game, version=judged["version"], viewer=0)
        actions, values = zip(
            *((it["action"], it["value"]) for it in judged["actions"]), strict=True
        )
        assert sorted(map(str, actions)) == sorted(map(str, then["legal_actions"]))
        assert [*values] == sorted(values, reverse=True) and 0 <= values[-1] <= values[0] <= 1
        move = records[judged["version"]]["event"]
        assert all(move[name] == it for name, it in judged["played"].items() if name != "type")
        best, played = judged["actions"][0], judged["actions"][actions.index(judged["played"])]
        assert judged["loss"] == pytest.approx(best["value"] - played["value"], abs=1e-4)
        assert judged["mistake"] == (judged["loss"] > 2 * (best["error"] + played["error"]))


def test_the_cards_that_a_seat_did_not_see_change_no_value(server, game):
    with Store(server.database) as store:
        stored = store.log.game(game["id"])
    decision = next(choices(stored.first, stored.records, 0))
    table, ruleset = decision.table, RULESETS.find(game["ruleset"])
    seen = [ruleset.redact(event, 0) for event in decision.events]
    other = ruleset.sample(table.options, 4, seen, Chance(bytes(32)).dice(""))
    assert other.state.hands != table.state.hands
    twin = decision._replace(table=replace(table, state=other.state), all_events=other.events)
    assert judge(twin) == judge(decision)


@pytest.mark.slow
def test_the_command_agrees_with_the_api(server, game, tmp_path):
    (file := tmp_path / "game.json").write_text(server.spectator.get(path_of(game, "export")).text)
    listed = server.spectator.items(path_of(game, "decisions"), seat=0)
    lines = tailcut("analyse", file, "--seat", 0, "--json").stdout.splitlines()
    assert [json.loads(line) for line in lines] == [{"game": game["id"], **it} for it in listed]
    mistakes = sorted((it for it in listed if it["mistake"]), key=lambda it: -it["loss"])
    heading, *lines = tailcut("analyse", file, "--seat", 0, "--top", 1).stdout.splitlines()
    assert f"{len(listed)} decisions, of which {len(mistakes)} " in heading
    assert [line.split(",")[0].split()[-1] for line in lines] == [
        str(it["version"]) for it in mistakes[:1]
    ]
    assert tailcut("analyse", file, "--seat", 4).returncode == 2


@pytest.mark.slow
def test_a_hopeless_bid_is_a_mistake_and_several_discards_are_one_decision(server):
    player = server.register()
    options = {"max_rounds": 1, "full_deal": True, "failed_bid": "lose_bid"}
    game = player.create(options=options, seed="rash")
    while not (game := player.game(game, wait=20))["outcome"]:
        action, phase = game["legal_actions"][-1], game["view"]["phase"]
        if phase == "bid":
            action = {"type": "bid", "points": 36}
        elif phase == "discard" and game["view"]["discarding"]["most"] > 1:
            action["cards"] += game["legal_actions"][-2]["cards"]
        player.act(game, action)
    bid, *rest = player.items(path_of(game, "decisions"), seat=0)
    assert bid["played"]["points"] == 36 and bid["mistake"] and bid["loss"] > 0.2
    double = next(it for it in rest if len(it["played"].get("cards", ())) == 2)
    assert double["played"] in [it["action"] for it in double["actions"]]


def test_refusals(server, game):
    player = server.register()
    live = player.create()
    for route, query in (("analysis", {"version": 8}), ("decisions", {})):
        assert problem(player.get(path_of(live, route), **query)) == (409, "game_not_over")
    for version in (1, game["version"], 10**6):
        assert problem(player.get(path_of(game, "analysis"), version=version)) == (404, "not_found")
    assert problem(player.get(path_of(game, "analysis"))) == (400, "invalid_request")
    assert problem(player.get(path_of(game, "decisions"), seat=4)) == (400, "invalid_request")


def test_a_slow_page_ends_early_and_loses_nothing(server, game, monkeypatch):
    monkeypatch.setattr(analysis, "_SECONDS_A_PAGE", 0)
    with Store(server.database) as store:
        page = analysis._page(store, game["id"], "", analysis.DecisionsQuery(seat=0))
    rest = server.spectator.read(path_of(game, "decisions"), seat=0, cursor=page.next, limit=1)
    listed = server.spectator.items(path_of(game, "decisions"), seat=0)
    assert [it.version for it in page.items] == [listed[0]["version"]]
    assert rest["items"] == listed[1:2]


@pytest.mark.parametrize(
    ("ruleset", "options"), [("snoozer", {"max_rounds": 1}), ("dragons_tail", {"max_turns": 12})]
)
def test_a_hint_gives_the_values_that_the_analysis_gives_afterwards(server, ruleset, options):
    player = server.register()
    game = player.game(player.create(ruleset, options=options, seed="hint"), wait=20)
    hint = player.read(path_of(game, "hint"))
    assert (hint["version"], hint["seat"]) == (game["version"], 0)
    assert sorted(str(it["action"]) for it in hint["actions"]) == sorted(
        map(str, game["legal_actions"])
    )
    player.act(game, hint["actions"][0]["action"])
    player.play_out(game)
    judged = player.read(path_of(game, "analysis"), version=hint["version"])
    assert judged["actions"] == hint["actions"] and judged["loss"] == 0


def test_a_hint_is_only_for_the_seat_in_turn_of_a_practice_game(server, game):
    ada, bob, eve = server.register(), server.register(), server.register()
    assert problem(ada.get(path_of(ada.create(), "hint"))) == (403, "not_practice")
    table = ada.create(seats=["me", "open", "bot", "bot"], seed="hint")
    hint = path_of(table, "hint")
    assert problem(ada.get(hint)) == (409, "game_not_started")
    assert problem(eve.get(hint)) == (403, "not_seated")
    assert problem(server.spectator.get(hint)) == (401, "unauthenticated")
    bob.join(table)
    while not {0, 1} & set(turn := eve.game(table)["turn"]):
        eve.game(table, wait=1)
    awaited, other = (ada, bob) if turn == [0] else (bob, ada)
    assert awaited.read(hint)["seat"] == turn[0]
    assert problem(other.get(hint)) == (409, "not_your_turn")
