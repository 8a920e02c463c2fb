"""A ruleset that only the tests know is served with no change to the service or the projections."""

import json

import pytest

from tests.client import path_of, problem
from tests.programs import eventually
from tests.servers import ROOT, Server
from tests.service.tables import in_turn, seated, types


@pytest.fixture(scope="module")
def server(new_database):
    with Server(new_database("sqlite"), rulesets="tests.projections.games:REGISTRY") as server:
        yield server


def test_it_is_played_replayed_audited_and_rated(server):
    ada = server.register()
    game = ada.play_out(ada.create("toy", ["me", "bot", "bot"], options={"rounds": 3}))
    assert game["status"] == "finished"
    assert types(ada.events(game)).count("CardPlayed") == 9
    assert ada.items(path_of(game, "replay"))[-1]["game"] == game
    assert ada.read(path_of(game, "audit"))["valid"]
    (results,) = eventually(lambda: ada.items("/v1/stats/results", ruleset="toy", player=ada.id))
    assert results["games"] == 1


def test_its_clock_runs(server):
    game, _ = seated(server, "toy", 2, turn_seconds=1)
    timed_out = server.spectator.events(game, after=game["version"], wait=30)
    assert types(timed_out)[:2] == ["TurnTimedOut", "CardPlayed"]


def test_two_games_may_share_an_actions_name(server):
    game, players = seated(server, "toy", 2)
    player, _ = in_turn(game, players)
    snoozers = player.post(path_of(game, "actions"), {"type": "play", "card": "AS"})
    assert (*problem(snoozers), snoozers.json()["rule"]) == (
        422,
        "illegal_action",
        "not_in_this_game",
    )
    assert player.act(game, {"type": "play", "place": 0})["version"] == game["version"] + 1


def test_it_is_described_and_renames_no_other_schema(server):
    schemas = server.spectator.read("/openapi.json")["components"]["schemas"]
    assert {"ToyView", "ToyCardPlayed", "ToyPlayFromHand", "NewToyGame"} <= schemas.keys()
    committed = json.loads((ROOT / "openapi/v1.json").read_text())["components"]["schemas"]
    assert committed.keys() <= schemas.keys()
