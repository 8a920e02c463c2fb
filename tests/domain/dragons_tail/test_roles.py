from collections import Counter

import pytest

from tailcut_domain import Refusal
from tailcut_domain.dragons_tail import RULESET
from tailcut_domain.dragons_tail.values import pack
from tailcut_domain.playout import Playout
from tests.domain.notation import CHANCE, piles, written


class Stacked:
    """Chance that gives the role draws that a test asks for, if the deck has those cards."""

    def __init__(self, draws):
        self.draws = iter(piles(draws))
        self.decks = []

    def dice(self, label):
        return self if label.startswith("roles/") else CHANCE.dice(label)

    def draw(self, deck, how_many):
        drawn = next(self.draws)
        assert len(drawn) == how_many and Counter(drawn) <= Counter(deck)
        self.decks.append(deck)
        return drawn


def drawn(draws, **options):
    return Playout(RULESET, len(piles(draws)[0]), options, Stacked(draws))


def test_the_highest_is_the_dragon_and_the_lowest_the_head():
    roles, dealt, first_draw = drawn("9H KS AC 4D").events
    assert written(roles) == "RolesDrawn 9H / KS / AC / 4D 1 AC KS 9H 4D"
    assert list(map(len, dealt.hands)) == [1, 4, 1, 1]
    assert written(first_draw) == f"CardDrawn 1 {dealt.stock[0]}"


def test_a_high_ace_draws_highest():
    roles = drawn("9H KS AC 4D", ace_high=True).events[0]
    assert (roles.dragons, roles.head, roles.tail) == ((2,), "4D", ("AC", "KS", "9H"))


def test_the_dragon_who_drew_highest_begins():
    game = drawn("2S JH 3S QH 4S")
    assert (game.events[0].dragons, game.turn) == ((3, 1), (3,))


def test_ties_go_by_value_go_back_and_may_unsettle_another_seat():
    game = drawn("JK 5H 9C / 5H 9D / KS 2C")
    assert game.events[0].draws == piles("JK 5H / 5H 9D KS / 9C 2C")
    missing = [set(pack(game.options)) - set(deck) for deck in game.chance.decks]
    assert missing == [set(), {"9C"}, {"5H"}]


def test_the_defaults_by_seats():
    defaults = [RULESET.settle_options({}, seats) for seats in range(2, 11)]
    assert [options.dragons for options in defaults] == [1, 1, 1, 2, 2, 3, 3, 4, 4]
    assert [options.decks for options in defaults] == [1, 1, 1, 1, 2, 2, 2, 2, 2]


@pytest.mark.parametrize(("jokers", "expected"), [(True, 6), (False, 0)])
def test_each_deck_brings_two_jokers(jokers, expected):
    cards = pack(RULESET.settle_options({"decks": 3, "jokers": jokers}, 4))
    assert (len(cards), cards.count("JK"), cards.count("AS")) == (156 + expected, expected, 3)


@pytest.mark.parametrize(
    ("seats", "options", "named"),
    [
        (1, {}, "2 to 10"),
        (11, {}, "2 to 10"),
        (4, {"dragons": 0}, "dragons"),
        (4, {"dragons": 4}, "dragons"),
        (4, {"decks": 5}, "decks"),
        (4, {"max_turns": 5001}, "max_turns"),
        (4, {"jokers": 1}, "jokers"),
    ],
)
def test_bad_options_are_refused_by_name(seats, options, named):
    with pytest.raises(Refusal, match=named):
        RULESET.settle_options(options, seats)


def test_the_beast_the_hands_and_the_stock_are_the_whole_pack():
    game = drawn("JK 5H 9C / 5H 9D / KS 2C", decks=2)
    roles, dealt, _ = game.events
    assert sorted(sum(dealt.hands, (roles.head, *roles.tail, *dealt.stock))) == sorted(
        pack(game.options)
    )
