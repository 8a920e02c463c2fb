"""Users' own bots in `tailcut simulate`."""

import re
from pathlib import Path
from random import Random

import pytest

from tailcut_domain.messages import Outcome, Side
from tailcut_service.simulation import own_bots
from tailcut_service.simulation.runner import Played
from tailcut_service.simulation.win_rates import WinRates
from tailcut_service.store.store import Store
from tests.servers import ROOT
from tests.service.test_simulate import audited_games, row, simulate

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

def dying(game):
    __import__("os")._exit(3)

def spinning(game):
    return sum(__import__("itertools").count())  # It never lets go of the interpreter.

def unspeakable(game):
    return choose
"""
VERSION = """
from {0} import PLACE
import shared

def choose(game):
    assert vars(shared).setdefault("place", PLACE) == PLACE, "Another bot has been here."
    return game["legal_actions"][PLACE]

if __name__ == "__main__":
    raise SystemExit("This is for running it by hand.")
"""
SHORT = "snoozer --option max_rounds=1 --jobs 1"


@pytest.fixture(autouse=True)
def _folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("bots"))
    (folder / "mybot.py").write_text(BOTS)
    (folder / "broken.py").write_text("\nimport no_such_module")
    (folder / "wide.py").write_text(BOTS, "utf-16")


def test_a_bot_that_is_the_heuristic_wins_exactly_half_of_duplicate_games():
    output = simulate("snoozer --games 5 --jobs 1 --duplicate --bots mybot.py:sampling,heuristic")
    assert "6 games on 3 deals" in output
    assert row(output, "mybot.py:sampling")[:2] == row(output, "heuristic")[:2] == ["6", "50.0%"]


def test_roles_are_exchanged_too():
    output = simulate("dragons_tail --games 40 --seats 3 --duplicate --bots dragon=mybot.py")
    assert row(output, "mybot.py as dragon")[0] == row(output, "mybot.py as peasant")[0] == "20"
    assert float(row(output, "mybot.py ")[1][:-1]) < 30


def test_a_bot_that_uses_random_repeats_whatever_the_number_of_jobs():
    bots = "mybot.py,mybot.py:with_a_setting,bot"
    command = f"dragons_tail --games 12 --option max_turns=20 --bots {bots} --jobs"
    assert simulate(command, "1") == simulate(command, "2")


@pytest.mark.parametrize(
    ("function", "said"),
    [
        ("raising", r"line 20, in raising.*ZeroDivisionError.*at move 5 of game 1"),
        ("cheating", "at move 1 of game 1.* chose {'type': 'play', 'card': 'JK'}. .*bid or pass"),
        ("forgetful", "chose None. Bad action"),
        ("unspeakable", "chose <function choose.*Bad action"),
        ("dying", "made no move: the process ended with exit code 3"),
        ("spinning --move-seconds 0.5", r"was stopped after .* at \S*mybot.py, line 35, in spin"),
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
        ("wide.py", "save the bot's files as UTF-8"),
        ("absent:choose", "No module named 'absent'"),
    ],
)
def test_a_bot_that_cannot_play_is_explained(arguments, advice):
    assert advice in simulate(f"{SHORT} --bots {arguments}", status=2)


def test_the_interval_covers_the_truth_and_is_narrower_for_the_pairing():
    """Most deals are won by their better cards, whoever holds them. The rest go to `a`."""
    rng, covered, sides = Random(0), 0, [Side((0,)), Side((1,))]
    for _ in range(200):
        paired, loose = WinRates(2), WinRates(1)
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
    (file := tmp_path / "x=1.PY").write_text(BOTS)
    assert "2 games" in simulate(f"{SHORT} --games 2 --bots {file}:editing")


@pytest.mark.parametrize("helper", ["strategy", "random", "inspect"])
def test_two_versions_of_a_bot_each_import_their_own_helper(helper, monkeypatch):
    Path("shared.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    for version, place in (("v1", 0), ("v2", -1)):
        Path(version).mkdir()
        Path(version, "bot.py").write_text(VERSION.format(helper))
        Path(version, f"{helper}.py").write_text(f"PLACE = {place}")
    output = simulate(f"{SHORT} --games 6 --duplicate --bots v1/bot.py,v2/bot.py")
    assert (row(output, "v1/bot.py")[1], row(output, "v2/bot.py")[1]) == ("100.0%", "0.0%")


def test_a_slow_bot_is_named_with_its_place_and_still_awaited(monkeypatch):
    Path("slow.py").write_text(
        "import os\n"
        "def choose(game):\n"
        "    while not os.access('named', 0): pass\n"
        "    return game['legal_actions'][0]\n"
    )

    def go_on(slow):
        if "choosing" in slow.what:
            said.append(slow.what)
            Path("named").touch()

    said = []
    monkeypatch.setattr(own_bots, "_SLOW_SECONDS", 0.5)
    monkeypatch.setattr("tailcut_service.cli.simulate._report_slow", go_on)
    assert "1 game" in simulate(f"{SHORT} --games 1 --bots slow.py,bot")
    assert re.fullmatch(r"slow.py is still choosing .*/slow.py, line 3, in choose.", said[0])


def test_a_bot_may_print_and_save_its_work_at_exit(capfd):
    Path("keen.py").write_text(
        BOTS + "import atexit\nprint('Hello')\natexit.register(open, 'learnt', 'w')"
    )
    simulate(f"{SHORT} --games 1 --bots keen.py")
    assert capfd.readouterr().out == "Hello\n" and Path("learnt").exists()


def test_games_of_ones_own_bots_are_stored_under_their_names(database):
    command = f"{SHORT} --games 4 --duplicate --bots mybot.py,heuristic"
    output = simulate(command, "--database", database)
    assert output.startswith(simulate(command)) and "Stored 4 games" in output
    assert "4 were there already" in simulate(command, "--database", database)
    with Store(database) as store:
        tables = audited_games(store)
        seated = store.players.profiles([it.player for it in tables[0].chairs])
    assert [seated[it.player].name for it in tables[0].chairs][::2] == ["mybot.py", "mybot.py (2)"]
    assert all(it.bot for it in seated.values())
    won = sum(
        tables[0].chairs[0] in map(it.chairs.__getitem__, it.outcome.winners) for it in tables
    )
    assert row(output, "mybot.py")[1] == f"{won / 4:.1%}"
    Path("mybot.py").write_text(BOTS + "choose = with_a_setting")
    assert "Stored 4 games" in simulate(command, "--database", database)
