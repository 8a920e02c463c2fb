"""Users' own bots in `tailcut simulate`."""

import re
from random import Random

import pytest

from tailcut_domain.messages import Outcome, Side
from tailcut_service.simulation.runner import Played
from tailcut_service.simulation.win_rates import Standings
from tests.servers import ROOT
from tests.service.test_simulate import row, simulate

BOTS = """
import random
from tailcut_domain import Match

def choose(game):
    return random.choice(game["legal_actions"])

def sampling(game, events):
    return Match.sample(game, events, seed="").bot_action(game["you"])

def editing(game, events):
    assert events[0], "An earlier edit has lasted."
    events[0].clear()
    return game["legal_actions"].pop()

def with_a_setting(game, place=0):
    return game["legal_actions"][place]

def raising(game):
    return game["legal_actions"][0] if game["view"]["phase"] == "bid" else 1 / 0

def cheating(game):
    return {"type": "play", "card": "JK"}

def forgetful(game):
    game["legal_actions"][0]

def deaf():
    pass
"""
SHORT = "snoozer --option max_rounds=1 --jobs 1"


@pytest.fixture(autouse=True)
def _folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("bots"))
    (folder / "mybot.py").write_text(BOTS)
    (folder / "broken.py").write_text("\nimport no_such_module")


def test_a_bot_that_is_the_heuristic_wins_exactly_half_of_duplicate_games():
    output = simulate("snoozer --games 5 --jobs 1 --duplicate --bots mybot.py:sampling,heuristic")
    assert "6 games on 3 deals" in output
    assert row(output, "mybot.py:sampling")[:2] == row(output, "heuristic")[:2] == ["6", "50.0%"]


def test_roles_are_exchanged_too():
    output = simulate("dragons_tail --games 40 --seats 3 --duplicate --bots dragon=mybot.py")
    assert row(output, "mybot.py as dragon")[0] == row(output, "mybot.py as peasant")[0] == "20"
    assert float(row(output, "mybot.py ")[1][:-1]) < 30


def test_a_bot_that_uses_random_repeats_whatever_the_number_of_jobs():
    command = "dragons_tail --games 30 --bots mybot.py,mybot.py:with_a_setting,bot --jobs"
    assert simulate(command, "1") == simulate(command, "2")


@pytest.mark.parametrize(
    ("function", "said"),
    [
        ("raising", r"line 20, in raising.*ZeroDivisionError.*at move 5 of game 1"),
        ("cheating", "at move 1 of game 1.* chose {'type': 'play', 'card': 'JK'}. .*bid or pass"),
        ("forgetful", "chose None. Bad action"),
    ],
)
def test_a_failure_names_the_seed_and_the_move(function, said):
    output = simulate(f"{SHORT} --bots mybot.py:{function}", status=1)
    assert re.search(said, output, re.DOTALL) and "tailcut_service" not in output
    assert "with --seed '0'," in output


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("missing.py:choose", "There is no file missing.py"),
        ("mybot.py:chose", "no function 'chose'"),
        ("mybot.py:deaf", "must take (game) or (game, events)"),
        ("broken.py", "broken.py, line 2: ModuleNotFoundError"),
        ("mybot.py --database games.db", "Only built-in bots"),
    ],
)
def test_a_bot_that_cannot_play_is_explained(arguments, advice):
    assert advice in simulate(f"{SHORT} --bots {arguments}", status=2)


def test_the_interval_covers_the_truth_and_is_narrower_for_the_pairing():
    """Most deals are won by their better cards, whoever holds them. The rest go to `a`."""
    rng, covered, sides = Random(0), 0, [Side((0,)), Side((1,))]
    for _ in range(200):
        paired, loose = Standings(2), Standings(1)
        for _ in range(100):
            is_skill, lucky = rng.random() < 0.2, rng.randrange(2)
            for bots in ("ab", "ba"):
                outcome = Outcome((bots.index("a") if is_skill else lucky,), "")
                for standings in (paired, loose):
                    standings.add(Played(outcome, sides, bots, 0, {}, None))
        ours, unpaired = paired.by_bot()["a"], loose.by_bot()["a"]
        covered += ours.low <= 0.6 <= ours.high
        assert ours.high - ours.low < 0.8 * (unpaired.high - unpaired.low)
    assert covered >= 186


def test_the_example_plays():
    example = f"{ROOT / 'examples/monte_carlo.py'}:choose"
    output = simulate(f"{SHORT} --bots {example},heuristic --duplicate --games 2")
    assert "2 games on 1 deal" in output


def test_a_bot_may_change_what_it_is_given_and_lie_at_any_path(tmp_path):
    (file := tmp_path / "x=1.py").write_text(BOTS)
    assert "2 games" in simulate(f"{SHORT} --games 2 --bots {file}:editing")
