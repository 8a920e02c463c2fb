"""One whole game of each kind, event by event. A difference means that old games would not verify.

The moves are read from the file, so no change to a bot or to the order of legal actions matters.
"""

from pathlib import Path

import pytest

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tests.domain.notation import read_move, written


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        ("snoozer", {"full_deal": True, "target": 40}, "0 2 target"),
        ("dragons_tail", {}, "0 2 3 head_slain"),
    ],
)
def test_the_golden_playthrough(name, options, ending):
    ruleset = RULESETS.find(name)
    golden = (Path(__file__).parent / "golden" / f"{name}.txt").read_text().splitlines()
    game = Playout(ruleset, 4, options, Chance(practice_seed("golden")))
    for line in golden:
        if line.startswith(">"):
            game.act(*read_move(ruleset, line[1:]))
    assert list(map(written, game.events)) == [line for line in golden if line[0] != ">"]
    assert f"{written(game.outcome.winners)} {game.outcome.reason}" == ending
    assert set(map(type, game.events)) == set(ruleset.events)
