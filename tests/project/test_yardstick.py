"""The plain Monte Carlo player against which the search bot is measured."""

import random

import pytest

from benchmarks import yardstick
from tailcut_domain import Match


@pytest.mark.parametrize("seats", [4, 7])
def test_its_deals_agree_with_the_play_and_its_moves_are_legal(seats, monkeypatch):
    monkeypatch.setattr(yardstick, "DEALS", 5)
    monkeypatch.setattr(yardstick, "random", random.Random(seats))
    match = Match("snoozer", seats, seed="yardstick", options={"max_rounds": 3})
    while match.turn:
        game = match.game(seat := match.turn[0])
        view, number = game["view"], yardstick.NUMBERS[game["view"]["trump"] or "S"]
        for deal in yardstick.sample(view, seat):
            cards = [card for hand in deal for card in hand]
            cards += [card for trick in view["tricks"] for card in trick["cards"]]
            assert len(set(cards)) == len(cards) == 6 * seats - len(view["trick"])
            assert deal[seat] == view["hands"][seat]
            for trick in view["tricks"]:
                suits = [number[card] // 16 for card in trick["cards"]]
                for player, suit in enumerate(suits, trick["leader"]):
                    held = {number[card] // 16 for card in deal[player % seats]}
                    assert suit in (0, suits[0]) or held.isdisjoint({0, suits[0]})
        match.act(seat, yardstick.choose(game))


def test_it_drops_the_joker_on_its_partners_ace_of_trumps():
    hands = [["??"] * 5, ["??"] * 5, ["JK", "4H", "2C", "3C", "4C", "5C"], ["??"] * 6]
    view = {
        "phase": "play",
        "hands": hands,
        "side_of": [0, 1, 0, 1],
        "contract": {"bidder": 0, "bid": 5},
        "trump": "H",
        "tricks": [],
        "trick": [{"seat": 0, "card": "AH"}, {"seat": 1, "card": "6H"}],
        "won": [0, 0],
    }
    actions = [{"type": "play", "card": card} for card in ("4H", "JK")]
    assert yardstick.choose({"you": 2, "view": view, "legal_actions": actions})["card"] == "JK"
