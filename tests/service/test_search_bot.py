"""`bot:search` at a server's tables."""

import pytest

from tailcut_domain import Match
from tests.client import path_of
from tests.programs import eventually

TABLES = [
    ("snoozer", {"max_rounds": 1, "full_deal": True}),
    ("dragons_tail", {"max_turns": 24}),
]


@pytest.mark.parametrize(("ruleset", "options"), TABLES)
@pytest.mark.slow
def test_seeded_games_repeat_at_any_server_and_need_the_newer_format(pair, ruleset, options):
    stories = []
    for server in pair:
        player = server.register()
        seats = ["bot:search", "bot", "bot:search", "bot"]
        game = player.create(ruleset, seats, options=options, seed="again")
        eventually(lambda: player.game(game)["outcome"], 60)  # noqa: B023
        export = player.read(path_of(game, "export"))
        assert export["format"] == "tailcut/2" and player.read(path_of(game, "audit"))["valid"]
        stories.append(Match.from_export(export).events("all"))
    assert stories[0] == stories[1]


@pytest.mark.parametrize(("ruleset", "options"), TABLES)
def test_a_person_plays_it_and_can_sample_what_the_api_gives(server, ruleset, options):
    player = server.register()
    game = player.create(ruleset, ["me", *["bot:search"] * 3], options=options)
    assert not game["rated"] and game["seats"][1]["name"] == "Search bot"
    while not (game := player.game(game, wait=20))["outcome"]:
        # The other seats may move on before the events are read.
        sample = Match.sample(game, player.read(path_of(game, "events"), limit=1000), seed="")
        assert sample.game(0).items() <= game.items()
        if game["legal_actions"]:
            player.act(game, sample.bot_action(0))
    assert player.read(path_of(game, "audit"))["valid"]


def test_its_game_goes_on_after_a_crash(database, start_server):
    player = (server := start_server(database)).register()
    game = player.create(seats=["bot:search"] * 4, options={"max_rounds": 3})
    eventually(lambda: player.game(game)["view"]["trump"])
    server.restart()
    assert eventually(lambda: player.game(game)["outcome"], 90)["winners"]
