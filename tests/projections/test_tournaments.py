"""A tournament's standings, and the check of its draw."""

import pytest
from msgspec.structs import replace

from tailcut_domain.chance import commitment, practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_projections.tournaments.history import (
    TournamentEvent,
    TournamentTerms,
    faults_of_draw,
)
from tailcut_projections.tournaments.standings import SeatResult, standings


def duel(winner, loser, points=(10, 5), absent=""):
    return [
        SeatResult(player, side, side == 0, points[side], player != absent)
        for side, player in enumerate((winner, loser))
    ]


def ranked(players, *games, byes=""):
    lines = standings(dict.fromkeys(players, "entered"), games, byes, {})
    return " ".join(f"{it.rank}{it.player}" for it in lines)


def test_a_bye_is_half_a_win_except_for_one_who_never_came():
    assert ranked("abc", duel("a", "b"), byes="c") == "1a 2c 3b"
    assert ranked("abc", duel("a", "b"), duel("c", "a", absent="c"), byes="c") == "1a 2b 3c"


def test_a_heavy_loss_ranks_above_a_bots_win():
    assert ranked("ab", duel("a", "b", (100, -40), absent="a")) == "1b 2a"


def test_ties_go_by_points_then_by_opponents_and_are_then_shared():
    assert ranked("abcd", duel("a", "b"), duel("c", "d", (10, 0))) == "1c 2a 3b 4d"
    assert ranked("abcd", duel("a", "b"), duel("c", "d")) == "1a 1c 3b 3d"
    assert ranked("abcd", duel("a", "b"), duel("c", "d"), byes="d") == "1c 2a 3d 4b"


def honest_history():
    terms = TournamentTerms("snoozer", 1, {}, 4, 1, 60, 60, "public", "rotate", "host", None)
    draw = terms.draw(seed := practice_seed("cup"), RULESETS)
    entries = [[it] for it in "abcde"]
    facts = [
        ("Created", {"terms": terms, "commitment": commitment(seed)}),
        *(("Entered", {"player": it, "standby": False}) for it in "abcde"),
        ("Started", {"seed": seed.hex(), "entries": entries}),
        ("RoundPaired", draw.next_round(entries, [])._asdict()),
    ]
    return [TournamentEvent(at, "", kind, None, **it) for at, (kind, it) in enumerate(facts, 1)]


@pytest.mark.parametrize(
    ("place", "change", "fault"),
    [
        (0, {"commitment": commitment(b"another")}, "The seed is not"),
        (1, {"player": "z"}, "The entries at the start"),
        (-1, {"tables": [list("abcd")], "byes": ["e"]}, "Round 1 is not"),
    ],
)
def test_a_rigged_draw_is_found_out(place, change, fault):
    events = honest_history()
    assert list(faults_of_draw(events, RULESETS)) == []
    events[place] = replace(events[place], **change)
    assert next(faults_of_draw(events, RULESETS)).startswith(fault)
