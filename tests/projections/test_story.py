"""A game in words."""

import re

import pytest

from tailcut_domain.refusal import Refusal
from tailcut_projections.story.transcript import transcript
from tailcut_projections.story.words import safe_name
from tests.projections.games import NAMES, assorted, called_off, eventful

CARD = re.compile(r"\b(?:[AKQJT2-9][SHDC]|JK)\b")


def told(game, viewer="all", names=NAMES):
    return list(transcript(game.id, game.ruleset, game.records, names, viewer))


@pytest.mark.parametrize("game", assorted(), ids=lambda game: game.id)
def test_a_story_names_no_card_that_its_viewer_did_not_see(game):
    for viewer in ("spectator", 0, 1):
        seen = repr([game.ruleset.redact(record.event, viewer) for record in game.records])
        assert set(CARD.findall("\n".join(told(game, viewer)))) <= set(CARD.findall(seen))


def test_snoozer_is_told_round_by_round():
    game = eventful("snoozer", 5, max_rounds=2, full_deal=True)
    lines = told(game)
    text = "\n".join(lines)
    assert re.findall(r"^Round (\d)\. .+ deals\.$", text, re.M) == ["1", "2"]
    assert re.findall(r"^  Trick (\d): ", text, re.M) == [*"123456", *"123456"]
    assert text.count(" holds ") == text.count(" discards ") == 10
    events = [record.event for record in game.records]
    in_tricks = CARD.findall("".join(line for line in lines if line.startswith("  Trick")))
    assert in_tricks == [event.card for event in events if type(event).__name__ == "CardPlayed"]
    assert re.findall(r"total (-?\d+)\.", text)[-5:] == [str(total) for total in events[-2].totals]
    assert lines[-1].endswith("with the highest total at the round limit.")


def test_a_seat_sees_only_its_own_hand():
    lines = told(eventful("snoozer", 4, max_rounds=2), viewer=1)
    assert lines[0] == "Snoozer, game g_snoozer4_0, as Bo saw it."
    assert [line.split()[0] for line in lines if " holds " in line] == ["Bo", "Bo"]


def test_every_event_of_dragons_tail_is_told():
    for number in range(12):
        game = eventful("dragons_tail", 2 + number % 9, number)
        text, types = "\n".join(told(game)), [type(r.event).__name__ for r in game.records]
        for event_type, words in {
            "TailGrown": " to the tail.",
            "TailCut": " cuts ",
            "HeadSlain": " slays ",
            "PileReshuffled": " shuffles ",
            "CardGiven": " gives ",
            "Passed": " passes.",
            "Surrendered": " surrenders, ",
            "TurnTimedOut": " runs out of time",
            "BotTookOver": "A bot takes over",
            "PlayerReturned": " is back.",
        }.items():
            assert text.count(words) == types.count(event_type)


def test_an_unknown_ruleset_is_told_plainly():
    lines = told(eventful("toy", 2), viewer=0)
    assert '  Bo: CardPlayed place 0, shown "3S"' in lines
    assert lines[-1] == "Ada wins (highest_sum)."


def test_an_abort_leaves_the_trick_on_the_table():
    *_, trick, _, end = told(called_off("snoozer", "aborted", moves=7))
    assert re.fullmatch(r"  Unfinished trick: ((Lark|Wren|Kite|Jay) ..(, |\.)){2}", trick)
    assert end == "The game ends with no winner: aborted."


def test_names_cannot_drive_a_terminal():
    names = {"p_ada": "\x1b[2J\nAda\u202e\x9b", "p_bo": "B" * 10_000}
    lines = told(eventful("toy", 3, rounds=3), names=names)
    assert all(line.isprintable() and len(line) < 200 for line in lines)
    assert r"  \x1b[2J\nAda\u202e\x9b takes seat 0." in lines
    assert "  p_cy takes seat 2." in lines


def test_the_viewer_must_be_at_the_table():
    with pytest.raises(Refusal, match="seat from 0 to 1"):
        told(eventful("toy", 2), viewer=2)


def test_joiners_and_flags_are_printed_as_they_are():
    for name in ("می\u200cشود", "👩\u200d🚀", "🏴\U000e0067\U000e0062\U000e007f", "山田\u3000太郎"):
        assert safe_name(name) == name
    assert safe_name("a\u202eb\x1b") == "a\\u202eb\\x1b"
