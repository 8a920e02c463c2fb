import re
import runpy
from pathlib import Path

import pytest

import tailcut_domain
from tailcut_domain import Match, Refusal
from tailcut_domain.chance import practice_seed
from tailcut_domain.messages import as_json
from tailcut_projections.game import game_for, record_for
from tests.domain.table.sitting import Sitting, refused

ROOT = Path(__file__).parents[2]


def test_the_public_names():
    assert tailcut_domain.__all__ == ["Match", "Refusal"]
    offered = {name for name in dir(Match) if not name.startswith("_")}
    assert offered == {
        "turn",
        "outcome",
        "game",
        "events",
        "act",
        "bot_action",
        "copy",
        "sample",
        "from_export",
    }


@pytest.mark.parametrize("name", ["snoozer", "dragons_tail"])
def test_a_match_is_the_practice_game_that_a_server_would_show(name):
    match = Match(name, 4, seed="same")
    sitting = Sitting.of_four(name, seed=practice_seed("same"), practice=True)
    while True:
        for viewer in (0, 3, "spectator", "all"):
            assert (
                match.game(viewer).items() <= as_json(game_for(sitting.table, viewer, {})).items()
            )
        if match.outcome:
            break
        seat = match.turn[0]
        action = match.bot_action(seat)
        place = match.game(seat)["legal_actions"].index(action)
        match.act(seat, action)
        sitting.act(seat, sitting.table.ruleset.legal(sitting.table.state, seat)[place])
    served = [record_for(sitting.table, record, 1).event for record in sitting.draft.records[6:-1]]
    assert match.events(1) == as_json(served)
    assert match.events(1, after=5) == as_json(served[5:])
    assert refused(match.act, 0, {"type": "pass"}) == refused(match.bot_action, 0) == "game_over"


def test_a_copy_goes_its_own_way():
    match = Match("snoozer", 4, seed="copy")
    before, twin = (match.game("all"), match.events()), match.copy()
    twin.act(twin.turn[0], {"type": "bid", "points": 7})
    assert (match.game("all"), match.events()) == before
    assert twin.events()[-1]["points"] == 7


@pytest.mark.parametrize(
    "action",
    [
        {"type": "bid", "points": 37},
        {"type": "bid", "points": "7"},
        {"type": "bid", "points": object()},
        {"type": "pass", "extra": 1},
        {"type": "play", "card": "1X"},
        {"type": "cut", "card": "AS"},
        "pass",
    ],
)
def test_a_malformed_action_is_refused(action):
    match = Match("snoozer", 4, seed="bad")
    assert refused(match.act, match.turn[0], action) == "invalid_request"


def test_other_mistakes_are_refused_and_change_nothing():
    match = Match("snoozer", 4, seed="bad")
    before, (seat,) = match.game("all"), match.turn
    assert refused(match.act, seat, {"type": "play", "card": "10♥"}) == "wrong_phase"
    assert refused(match.act, (seat + 1) % 4, {"type": "pass"}) == "not_your_turn"
    assert refused(match.bot_action, (seat + 1) % 4) == "not_your_turn"
    for mistake in (
        lambda: match.act(-1, {"type": "pass"}),
        lambda: match.game(4),
        lambda: match.events("me"),
        lambda: match.bot_action(seat, "clever"),
        lambda: Match("poker", 4, seed=""),
        lambda: Match("snoozer", ["me", "bot"], seed=""),
        lambda: Match("snoozer", 4, seed=1),
    ):
        with pytest.raises(Refusal) as refusal:
            mistake()
        assert refusal.value.code == "invalid_request"
    assert match.game("all") == before


def test_the_manual_shows_the_example_and_what_it_prints(capsys):
    example, manual = ROOT / "examples/self_play.py", (ROOT / "docs/self-play.md").read_text()
    runpy.run_path(str(example), run_name="__main__")
    printed = capsys.readouterr().out
    assert re.fullmatch(r"Won \d+ of 200 games.\n", printed) and printed in manual
    assert example.read_text() in manual
