"""Ratings mean skill."""

import random
from functools import cache

import pytest
from msgspec.structs import replace

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import Outcome, Side
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Chair
from tailcut_projections.rated import RATED_TABLES, rated_table
from tailcut_projections.ratings import NEWCOMER, Skill, rate, updated
from tailcut_projections.stats.finished import FinishedGame


@cache
def table(ruleset, *seats, **settings):
    options = {name: settings.pop(name) for name in settings.keys() - {"practice", "visibility"}}
    now, rules = "2026-01-01T00:00:00.000Z", RULESETS.find(ruleset)
    return Draft.new_game(
        "g", rules, seats, creator="p", seed=bytes(32), now=now, options=options, **settings
    ).table


def game(*sides, winners, absent="", moves=40, own=None, reason="test"):
    """Each side is its players' names, with spaces between. With a `dragon` it is that game."""
    players = " ".join(sides).split()
    seats, ruleset = (
        iter(range(len(players))),
        "dragons_tail" if sides[0] == "dragon" else "snoozer",
    )
    chairs = tuple(Chair(it, automated=it in absent.split() or "bot:" in it) for it in players)
    return FinishedGame(
        table=replace(table(ruleset, *["open"] * len(players)), chairs=chairs),
        records=(),
        outcome=Outcome(tuple(map(players.index, winners.split())), reason),
        sides=[Side(tuple(next(seats) for _ in it.split()), it) for it in sides],
        players=players,
        bots=False,
        moves=[moves] * len(players),
        own_moves=[(own or {}).get(player, moves) for player in players],
        stand_in_moves=[moves - (own or {}).get(player, moves) for player in players],
    )


def test_winners_rise_losers_fall_and_both_become_surer():
    after = rate(game("ada bo", "cy dee", winners="cy dee"), {})
    assert after["ada"] == after["bo"]
    assert after["ada"].mu < NEWCOMER.mu < after["cy"].mu
    assert all(skill.sigma < NEWCOMER.sigma for skill in after.values())


def test_a_win_against_the_odds_is_worth_more():
    dragon = rate(game("dragon", "ada bo cy", winners="dragon"), {})["dragon"]
    peasant = rate(game("dragon", "ada bo cy", winners="ada bo cy"), {})["ada"]
    assert (dragon.mu - NEWCOMER.mu) / (peasant.mu - NEWCOMER.mu) == pytest.approx(82 / 18, 0.01)


def test_a_shared_win_is_worth_less_than_a_sole_one():
    shared = rate(game(*"abcde", winners="a b"), {})
    sole = rate(game(*"abcde", winners="a"), {})
    assert shared["a"] == shared["b"]
    assert shared["c"].mu < NEWCOMER.mu < shared["a"].mu < sole["a"].mu


@pytest.mark.parametrize(
    "unrated",
    [
        table("dragons_tail", *["open"] * 10, dragons=9, max_turns=1),
        table("dragons_tail", *["open"] * 3, max_turns=1),
        table("dragons_tail", *["open"] * 5),
        table("dragons_tail", "me", "bot"),
        table("snoozer", "me", "bot", "bot", "bot", max_rounds=1),
        table("snoozer", "me", "bot", "bot", "bot", target=1),
        table("snoozer", "me", "bot:random", "bot", "bot:random"),
        table("snoozer", "me", "bot", "bot", "bot", practice=True),
        table("snoozer", "me", "bot", "bot", "bot", visibility="unlisted"),
    ],
)
def test_a_table_that_could_be_stacked_is_not_rated(unrated):
    assert rated_table(unrated) is None
    assert rated_table(table("snoozer", "me", "bot", "bot", "open", target=100))


@pytest.mark.parametrize("away", [{"absent": "ada"}, {"own": {"ada": 20}}])
def test_leaving_the_play_to_a_bot_can_only_cost(away):
    assert "ada" not in rate(game("ada bo", "cy dee", winners="ada bo", **away), {})
    lost = {"winners": "cy dee"}
    assert rate(game("ada bo", "cy dee", **lost, **away), {}) == rate(
        game("ada bo", "cy dee", **lost), {}
    )


@pytest.mark.parametrize(
    ("how", "losers_pay"),
    [
        ({"moves": 1, "reason": "surrender"}, True),
        ({"moves": 10, "reason": "surrender"}, True),
        ({"own": {"ada": 2, "bo": 2}, "absent": "ada bo"}, True),
        ({"moves": 2}, False),
    ],
)
def test_a_game_in_which_the_losers_hardly_played_earns_nothing(how, losers_pay):
    after = rate(game("dragon", "ada bo", winners="dragon", **how), {})
    assert after.keys() == ({"ada", "bo"} if losers_pay else set())
    assert "dragon" in rate(game("dragon", "ada bo", winners="dragon", reason="surrender"), {})


def test_what_the_other_losers_do_cancels_no_loss():
    honest = game(*"abcd", winners="d")
    late = replace(honest, own_moves=[40, 1, 1, 40])  # Two guests take over at the last moment.
    assert rate(late, {}) == rate(honest, {})
    assert rate(game(*"abcd", winners="d", own={"b": 0, "c": 0}), {})["a"] == rate(honest, {})["a"]


def test_no_loss_raises_a_rating():
    dice = random.Random(1)
    for _ in range(300):
        skills = {it: Skill(dice.uniform(-10, 60), dice.uniform(0.5, 8.4)) for it in "abcde"}
        for lost in (game(*"abcde", winners="a"), game("a b", "c d", winners="a b")):
            assert rate(lost, skills)["c"].rating <= skills["c"].rating


@pytest.mark.parametrize("kind", RATED_TABLES, ids=str)
@pytest.mark.slow
def test_at_every_rated_table_random_play_sinks(kind):
    ruleset, own = RULESETS.find(kind.ruleset), NEWCOMER
    for number in range(30):
        played = Playout(ruleset, kind.seats, kind.options, Chance(practice_seed(str(number))))
        while played.turn:
            seat = played.turn[0]
            played.act(seat, played.ask("heuristic" if seat else "random", seat))
        skills = [own, *[Skill(25, 1)] * (kind.seats - 1)]
        own = updated(skills, ruleset.sides(played.state), played.outcome.winners, kind.odds)[0]
    assert own.mu < 18
