import pytest

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.dragons_tail.actions import Cut
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_domain.snoozer.events import RoundScored


def deal(name, number, seats=4, **options):
    return Playout(RULESETS.find(name), seats, options, Chance(practice_seed(str(number))))


def play_out(game, heuristic_seats):
    while game.turn:
        seat = game.turn[0]
        game.act(seat, game.ask("heuristic" if seat in heuristic_seats else "random", seat))
    return game


@pytest.mark.parametrize(
    ("name", "side", "games", "least"),
    [("snoozer", 1, 200, 0.9), ("dragons_tail", 0, 1000, 0.85), ("dragons_tail", 1, 1000, 0.85)],
    ids=["snoozer", "dragon", "peasants"],
)
@pytest.mark.slow
def test_the_heuristic_side_beats_the_random_side(name, side, games, least):
    wins = 0
    for number in range(games):
        game = deal(name, number)
        seats = game.ruleset.sides(game.state)[side].seats
        wins += play_out(game, seats).outcome.winners == seats
    assert wins >= least * games


@pytest.mark.parametrize("full_deal", [False, True])
@pytest.mark.parametrize("seats", [4, 5, 7])
def test_the_snoozer_bot_bids_in_earnest_and_mostly_makes_it(seats, full_deal):
    games = [deal("snoozer", number, seats, full_deal=full_deal) for number in range(10)]
    events = [event for game in games for event in play_out(game, range(seats)).events]
    rounds = [event for event in events if type(event) is RoundScored]
    assert sum(each.made for each in rounds) > 0.65 * len(rounds)
    assert sum(each.bid for each in rounds) > 7 * len(rounds)


def lead_after_a_round(number, bot):
    game = deal("snoozer", number)
    while game.state.round == 1:
        seat = game.turn[0]
        game.act(seat, game.ask("heuristic" if seat % 2 else bot, seat))
    return game.state.totals[0] - game.state.totals[1]


@pytest.mark.slow
def test_search_gets_more_out_of_the_same_deals_than_the_heuristic():
    gains = [
        lead_after_a_round(n, "search") - lead_after_a_round(n, "heuristic") for n in range(30)
    ]
    assert sum(gains) > 2 * len(gains)


def test_search_slays_when_it_can():
    slain = 0
    for game in (deal("dragons_tail", number) for number in range(20)):
        while game.turn:
            action = game.ask("heuristic", seat := game.turn[0])
            if type(action) is Cut and not game.state.tail:
                slain += 1
                assert type(game.ask("search", seat)) is Cut
            game.act(seat, action)
    assert slain
