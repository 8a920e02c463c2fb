"""The PettingZoo environments."""

import json
import re
import subprocess
import sys
from functools import partial

import pytest

from tailcut_domain import Match, Refusal
from tests.programs import unavailable
from tests.servers import ROOT

try:
    from pettingzoo.test import api_test, render_test, seed_test

    from tailcut_domain import rl
    from tailcut_domain.rl.environment import _ENCODINGS
except ImportError:
    rl = None

TABLES = [
    ("snoozer", 4, {"max_rounds": 2}),
    ("snoozer", 7, {"max_rounds": 2, "full_deal": True}),
    ("dragons_tail", 2, {"decks": 4, "ace_high": True}),
    ("dragons_tail", 10, {}),
]
at_each_table = pytest.mark.parametrize(("ruleset", "seats", "options"), TABLES)


@pytest.fixture(autouse=True)
def _installed():
    if rl is None:
        unavailable("pip install 'tailcut[rl]'")


@at_each_table
@pytest.mark.filterwarnings("ignore:Observation")  # It advises against a dict, unless its own.
def test_pettingzoos_own_tests(ruleset, seats, options):
    make = partial(rl.env, ruleset, seats, options=options)
    api_test(make(), num_cycles=300)
    seed_test(make, num_cycles=100)
    render_test(make)


def test_the_human_mode_prints_each_move_and_the_ansi_mode_nothing(capsys):
    for mode in ("human", "ansi"):
        table = rl.env("snoozer", render_mode=mode)
        table.reset(seed=7)
        table.step(table.bot_action())
    assert json.loads(capsys.readouterr().out) == json.loads(table.render())


def without_suits(action):
    return re.sub(r"'(.)[SHDC]'", r"\1", str(action))


@at_each_table
def test_it_is_the_match_with_that_seed_and_masks_just_what_is_illegal(ruleset, seats, options):
    table, match = (
        rl.env(ruleset, seats, options=options),
        Match(ruleset, seats, seed="7", options=options),
    )
    table.reset(seed=7)
    while match.turn:
        seat, meanings = match.turn[0], table.legal_actions()
        seen = table.observe(agent := table.agent_selection)
        assert agent == f"seat_{seat}" and table.observation_space(agent).contains(seen)
        assert set(seen["action_mask"].nonzero()[0]) == set(meanings)
        legal = match.game(seat)["legal_actions"]
        assert set(map(without_suits, legal)) == set(map(without_suits, meanings.values()))
        with pytest.raises(Refusal):
            table.step(seen["action_mask"].argmin())
        table.step(number := table.bot_action("random"))
        match.act(seat, meanings[number])
    winners = match.outcome["winners"]
    assert [*table.rewards.values()] == [1 if it in winners else -1 for it in range(seats)]


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_the_manual_gives_the_layout(ruleset):
    manual, game = (ROOT / "docs/learning.md").read_text(), Match(ruleset, 5, seed="")._playout
    section = manual.split(f"## {game.ruleset.title}")[1].split("\n## ")[0]
    encoding = _ENCODINGS[ruleset]
    parts = encoding.observe(game.ruleset.situation(game.options, game.state, 0))
    sizes = re.findall(r"^\| `(\w+)` \| (\d*)(n?) ", section, re.MULTILINE)
    assert [(name, int(size or 1) * (5 if n else 1)) for name, size, n in sizes] == [
        (name, len(part)) for name, part in parts.items()
    ]
    assert f"{len(encoding.actions)} actions" in section


@pytest.mark.slow
def test_the_example_learns():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "examples/learn.py", "1500", "400"], text=True
    )
    before, after = map(int, re.findall(r"(\d+)%", printed))
    assert after > before + 5
