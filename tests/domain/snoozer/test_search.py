"""What the search believes about unseen cards, which actions it tries, and its quick tactics."""

from random import Random

import pytest

from tailcut_domain.cards import JOKER, SUITS
from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import Pass
from tailcut_domain.playout import Playout
from tailcut_domain.snoozer import RULESET
from tailcut_domain.snoozer.actions import PlaceBid
from tailcut_domain.snoozer.beliefs import Beliefs
from tailcut_domain.snoozer.cardbits import BIT, SCORING, TRUMPS, bits, with_trumps
from tailcut_domain.snoozer.sample import Knowledge
from tailcut_domain.snoozer.shortlist import shortlist
from tailcut_domain.snoozer.tactics import choose, companies

TABLES = [
    (4, {}),
    (4, {"void_must_trump": False}),
    (4, {"full_deal": True}),
    (5, {"full_deal": True, "keep_point_cards": True}),
    (7, {}),
]


def seen_by(game, seat):
    return RULESET.situation(game.options, game.state, seat, game.events)


def random_moments(seats, options):
    """Yield what the seat in turn sees, and dice, throughout three rounds of random play."""
    rng = Random(f"{seats} {options}")
    game = Playout(RULESET, seats, options | {"max_rounds": 3}, Chance(rng.randbytes(32)))
    while game.turn:
        seen = seen_by(game, rng.choice(game.turn))
        yield seen, game.chance.dice(f"test/{len(game.events)}")
        game.act(seen.seat, rng.choice(seen.legal_actions[: 4 if seen.view.phase == "bid" else 99]))


@pytest.mark.parametrize(("seats", "options"), TABLES)
def test_every_believed_deal_agrees_with_what_the_seat_has_seen(seats, options):
    for seen, dice in random_moments(seats, options):
        beliefs, known = Beliefs(seen, dice), Knowledge(seen.options, seen.events)
        trump = SUITS.index(seen.view.trump or SUITS[0])
        for hands in (beliefs.hands() for _ in range(3)):
            assert [hand.bit_count() for hand in hands] == list(map(len, seen.view.hands))
            assert hands[seen.seat] == with_trumps(bits(seen.view.hands[seen.seat]), trump)
            assert sum(hands).bit_count() == sum(map(len, seen.view.hands))
            for seat in known.hidden_seats:
                possible = known.may_hold[seat].intersection(known.unseen)
                assert not hands[seat] & ~with_trumps(bits(possible), trump)
            assert known.must_hold_trump is None or hands[known.must_hold_trump] & TRUMPS


@pytest.mark.parametrize(("seats", "options"), TABLES)
def test_the_shortlist_is_legal_and_has_the_usual_action(seats, options):
    dropped = 0
    for seen, dice in random_moments(seats, options):
        courses = dict(zip(seen.legal_actions, RULESET.trials(seen, dice).courses, strict=True))
        assert 0 in [courses[action] for action in shortlist(seen)]
        dropped += len(courses) - len(shortlist(seen))
    assert dropped


def joker_share(first_action):
    """How often the second seat to speak gives the joker to the first, and to the third."""
    game = Playout(RULESET, 4, {}, Chance(practice_seed("joker")))
    (first,) = game.turn
    game.act(first, first_action)
    seen = seen_by(game, game.turn[0])
    assert JOKER not in seen.view.hands[seen.seat]
    beliefs = Beliefs(seen, game.chance.dice("test"))
    deals = [beliefs.hands() for _ in range(1500)]
    seats = first, (first + 2) % 4
    return [sum(hands[seat] & BIT[JOKER] for hands in deals) / len(deals) for seat in seats]


def test_a_bid_of_fifteen_points_to_the_joker_and_a_pass_away_from_it():
    bidder, silent = joker_share(PlaceBid(15))
    assert bidder > 0.5 and silent < 0.08
    passer, silent = joker_share(Pass())
    assert passer < 0.03 and silent == pytest.approx(6 / 41, abs=0.04)


def test_a_bid_that_no_hand_explains_is_mostly_ignored():
    assert joker_share(PlaceBid(36)) == pytest.approx([6 / 47, 6 / 47], abs=0.05)


@pytest.mark.parametrize(
    ("hand", "trick", "lacking", "expected"),
    [
        ("JK 4S", "AS 6S", (), "JK"),
        ("JK 4S", "AS", (), "4S"),
        ("JK 4S", "8S 6S", (), "4S"),
        ("JK 4S", "8S 6S", (3,), "JK"),
        ("QS 4S", "6S 7S 9S", (), "QS"),
        ("9S 2H", "3H 4H 5H", (), "9S"),
        ("AS 9S 2H", "", (), "AS"),
        ("JK 2H KD", "", (), "KD"),
    ],
    ids=[
        "feeds_the_partners_ace",
        "ducks_an_opponents_ace",
        "distrusts_the_partners_eight",
        "trusts_it_when_the_last_seat_has_no_trump",
        "catches_the_nine",
        "ruffs_its_points_home",
        "draws_trumps",
        "keeps_a_lone_joker",
    ],
)
def test_tactics_with_spades_as_trumps_and_seat_0_on_lead(hand, trick, lacking, expected):
    played = [BIT[card] for card in trick.split()]
    place, best = len(played), max(played, default=0)
    ours = place > 1 and played[place - 2] == best
    company = companies(4, 2, False)[sum(1 << seat for seat in lacking)][place][place]
    unplayed, stake = TRUMPS & ~sum(played), sum(played) & SCORING
    assert choose(bits(hand.split()), unplayed, best, stake, ours, company) == BIT[expected]
