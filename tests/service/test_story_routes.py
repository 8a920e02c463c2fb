"""The story over HTTP, and what else the browser table leaves to the service."""

from itertools import product

import pytest

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS
from tests.client import path_of, problem
from tests.service.tables import move, seated


def test_the_story_is_the_same_in_pages_and_in_frames_and_shows_only_what_was_seen(server):
    game, players = seated(server, "dragons_tail", 3)
    for _ in range(6):
        move(game, players)
    for reader in (players[1], server.spectator):
        story = reader.items(path_of(game, "story"))
        assert reader.items(path_of(game, "story"), limit=1) == story
        frames = reader.items(path_of(game, "replay"), story="true", limit=7)
        assert [line for frame in frames for line in frame["story"]] == story
        seen = repr(reader.events(game))
        for line in story:
            assert line["text"] == "".join(phrase["text"] for phrase in line["phrases"])
            assert all(card in seen for it in line["phrases"] for card in it.get("cards", ()))
    assert story[0]["text"] == "Seat 0 takes seat 0."
    assert "story" not in reader.read(path_of(game, "replay"))["items"][0]
    assert problem(reader.get(path_of(game, "story"), viewer="all")) == (403, "hidden")


def test_only_a_games_own_players_see_who_has_asked_for_a_rematch(server):
    game, players = seated(
        server, "dragons_tail", 2, options={"max_turns": 1}, visibility="unlisted"
    )
    path = path_of(game, "rematch")
    assert problem(players[0].get(path)) == (409, "game_not_over")
    move(game, players)
    assert players[0].read(path) == {"game": None, "status": None, "asked": []}
    again = players[1].ok("POST", path)
    assert players[0].read(path) == {"game": again["id"], "status": "waiting", "asked": [1]}
    assert problem(server.register().get(path)) == (403, "not_seated")
    assert [it["id"] for it in players[0].items("/v1/games", mine="true")] == [again["id"]]
    assert server.spectator.items("/v1/games", mine="true") == []


@pytest.mark.parametrize("ruleset", [*RULESETS], ids=lambda it: it.name)
def test_what_options_say_that_they_need_is_what_the_rules_ask(server, ruleset):
    offer = next(it for it in server.spectator.items("/v1/rulesets") if it["name"] == ruleset.name)
    schemas = offer["options"]
    choices = {name: (False, True) for name, it in schemas.items() if it.get("type") == "boolean"}
    choices |= {
        name: range(1, it["maximum"] + 1) for name, it in schemas.items() if "x-below" in it
    }
    for seats, *values in product(ruleset.seats, *choices.values()):
        options = dict(zip(choices, values, strict=True))
        form = options | {"seats": seats}
        said_to_fit = all(
            (not value or schemas[name].get("x-needs", {}).items() <= form.items())
            and value < form.get(schemas[name].get("x-below"), 1000)
            for name, value in options.items()
        )
        if said_to_fit:
            ruleset.settle_options(options, seats)
        else:
            with pytest.raises(Refusal):
                ruleset.settle_options(options, seats)


def test_each_bot_has_a_short_name_on_which_games_lists_and_stories_agree(server):
    host = server.register()
    game = host.play_out(host.create("dragons_tail", ["bot"] * 10, options={"max_turns": 10}))
    nicknames = [seat["nickname"] for seat in game["seats"]]
    assert len(set(nicknames)) == 10 and max(map(len, nicknames)) <= 4
    assert {seat["name"] for seat in game["seats"]} == {"Heuristic bot"}
    assert host.read("/v1/games", creator="me")["items"][0]["seats"] == game["seats"]
    phrases = [it for line in host.items(path_of(game, "story")) for it in line["phrases"]]
    told = {(it["seat"], it["text"]) for it in phrases if it["type"] == "player"}
    assert told == set(enumerate(nicknames))
    assert "nickname" not in host.create()["seats"][0]
