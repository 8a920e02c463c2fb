import pytest
from msgspec.structs import replace

from tailcut_domain.messages import Outcome, Side
from tailcut_domain.table.state import Chair
from tailcut_projections.ratings import NEWCOMER, Skill, rate
from tailcut_projections.stats.finished import FinishedGame
from tests.projections.games import new_draft


def game(*sides, winners, absent=""):
    """Each side is its players' names, with spaces between."""
    players = " ".join(sides).split()
    seats = iter(range(len(players)))
    chairs = tuple(Chair(player, automated=player in absent.split()) for player in players)
    return FinishedGame(
        table=replace(new_draft("toy", ["open", "open"]).table, chairs=chairs),
        records=(),
        outcome=Outcome(tuple(map(players.index, winners.split())), "test"),
        sides=[Side(tuple(next(seats) for _ in side.split())) for side in sides],
        players=players,
        bots=False,
    )


def test_winners_rise_losers_fall_and_both_become_surer():
    after = rate(game("ada bo", "cy dee", winners="cy dee"), {})
    assert after["ada"] == after["bo"]
    assert after["ada"].mu < NEWCOMER.mu < after["cy"].mu
    assert all(skill.sigma < NEWCOMER.sigma for skill in after.values())


def test_a_larger_side_is_not_the_favourite():
    won = rate(game("dragon", "ada bo cy", winners="dragon"), {})["dragon"]
    lost = rate(game("dragon", "ada bo cy", winners="ada bo cy"), {})["dragon"]
    assert won.mu - NEWCOMER.mu == pytest.approx(NEWCOMER.mu - lost.mu)


def test_a_shared_win_is_worth_less_than_a_sole_one():
    shared = rate(game("ada", "bo", "cy", "dee", winners="ada bo"), {})
    sole = rate(game("ada", "bo", "cy", "dee", winners="ada"), {})
    assert shared["ada"] == shared["bo"]
    assert shared["cy"].mu < NEWCOMER.mu < shared["ada"].mu < sole["ada"].mu


def test_bots_are_not_rated_and_the_weak_one_is_worth_little():
    weak = rate(game("ada", "bot:random", "bot:random", winners="ada"), {})
    strong = rate(game("ada", "bot:heuristic", "bot:heuristic", winners="ada"), {})
    assert weak.keys() == strong.keys() == {"ada"}
    assert NEWCOMER.mu < weak["ada"].mu < strong["ada"].mu


def test_walking_away_can_only_cost():
    skills = {"ada": Skill(27, 3)}
    assert rate(game("ada", "bo", winners="ada", absent="ada"), skills)["ada"] == skills["ada"]
    left = rate(game("ada", "bo", winners="bo", absent="ada"), skills)
    assert left == rate(game("ada", "bo", winners="bo"), skills)
    assert left["ada"].rating < skills["ada"].rating


def test_a_game_with_one_side_moves_no_rating():
    assert rate(game("ada bo", winners="ada bo"), {}) == {"ada": NEWCOMER, "bo": NEWCOMER}
