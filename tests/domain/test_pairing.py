"""Pairing a tournament's rounds."""

import hashlib
import random
from collections import Counter
from itertools import chain, combinations, product

import pytest

from tailcut_domain.chance import practice_seed
from tailcut_domain.pairing.partners import fix_partners
from tailcut_domain.pairing.rounds import Draw, sides_of
from tailcut_domain.registry import RULESETS

TEAMS = [(0, 2), (1, 3)]


def alone(seats):
    return [(seat,) for seat in range(seats)]


def paired(players, rounds, sides=TEAMS, *, fixed=False, seed="league"):
    draw = Draw(practice_seed(seed), sides, rounds, fixed)
    entries, past = draw.entries(dict.fromkeys(f"p{it}" for it in range(players))), []
    for _ in range(rounds):
        past.append(draw.next_round(entries, past))
        named = [*chain(*past[-1].tables), *past[-1].byes]
        assert sorted(named) == sorted(chain(*entries))
        assert len(past[-1].byes) < len([*chain(*sides)])
    return past


def partners(past):
    tables = chain(*(it.tables for it in past))
    return Counter(frozenset(table[side::2]) for table in tables for side in (0, 1))


def opponents(past, sides=TEAMS):
    return Counter(
        frozenset((table[one], table[other]))
        for table in chain(*(it.tables for it in past))
        for two in combinations(sides, 2)
        for one, other in product(*two)
    )


@pytest.mark.parametrize(("players", "rounds"), [(4, 3), (5, 5), (8, 7), (12, 11)])
def test_a_full_cycle_has_each_two_as_partners_once_and_as_opponents_twice(players, rounds):
    past, twos = paired(players, rounds), players * (players - 1) // 2
    assert list(partners(past).values()) == [1] * twos
    assert list(opponents(past).values()) == [2] * twos


@pytest.mark.parametrize(("players", "rounds"), [(6, 7), (7, 9), (9, 9), (10, 11), (11, 12)])
def test_with_byes_partners_last_and_the_byes_go_round(players, rounds):
    past, byes = paired(players, rounds), Counter()
    assert max(partners(past).values()) == 1
    for pairing in past:
        byes.update(pairing.byes)
        counts = [byes[player] for player in pairing.players]
        assert max(counts) - min(counts) <= 1


def test_past_a_full_cycle_partners_repeat_evenly():
    past = paired(4, 8)
    assert [set(partners(past[:it]).values()) for it in (3, 6, 8)] == [{1}, {2}, {2, 3}]


@pytest.mark.parametrize(
    ("players", "rounds", "sides"), [(256, 5, TEAMS), (8, 3, TEAMS), (27, 4, alone(3))]
)
def test_opponents_do_not_repeat_where_there_is_room(players, rounds, sides):
    assert max(opponents(paired(players, rounds, sides), sides).values()) == 1


def test_fixed_partners_meet_each_other_pair_once():
    past = paired(10, 5, fixed=True)
    assert list(partners(past).values()) == [4] * 5
    assert set(opponents(past).values()) == {1}


@pytest.mark.parametrize("seed", range(3))
def test_withdrawals_and_substitutes_bring_no_repeated_partner(seed):
    dice, draw = random.Random(seed), Draw(practice_seed(str(seed)), TEAMS, 5, False)
    field, past = [f"p{it}" for it in range(13)], []
    for number in range(5):
        past.append(draw.next_round([[it] for it in field], past))
        assert past[-1].players == set(field)
        assert "late" not in past[-1].byes
        field.remove(dice.choice(field))
        field += ["late"] * (number == 1)
    assert max(partners(past).values()) == 1


def test_the_seed_decides_and_the_order_of_entering_does_not():
    entries = [[f"p{it}"] for it in range(24)]
    one, other = (Draw(practice_seed(it), TEAMS, 3, False) for it in "ab")
    assert one.next_round(entries, []) == one.next_round(entries[::-1], [])
    assert one.next_round(entries, []) != other.next_round(entries, [])


def test_old_draws_can_still_be_checked():
    draws = paired(10, 3), paired(8, 2), paired(12, 2, fixed=True), paired(40, 3, alone(3))
    assert hashlib.sha256(repr(draws).encode()).hexdigest()[:16] == "44b0aab58bb368fb"


def test_partners_who_ask_for_each_other_come_first():
    wishes = {"a": "b", "b": "a", "pest": "a", "c": "d", "d": None, "e": "absent"}
    pairs = fix_partners(wishes, practice_seed(""))
    assert sorted(map(sorted, pairs)) == [["a", "b"], ["c", "d"], ["e", "pest"]]


@pytest.mark.parametrize("ruleset", list(RULESETS), ids=lambda it: it.name)
def test_any_table_of_any_game_can_be_paired(ruleset):
    for seats in ruleset.seats:
        sides = sides_of(ruleset, ruleset.default_options(seats), seats)
        assert sides == (TEAMS if (ruleset.name, seats) == ("snoozer", 4) else alone(seats))
        assert [len(it) for it in paired(2 * seats + 1, 1, sides)[0].tables] == [seats] * 2
