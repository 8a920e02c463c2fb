import pytest

from tailcut_domain import Refusal
from tailcut_domain.chance import Chance
from tailcut_domain.playout import Playout
from tailcut_domain.snoozer import RULESET
from tailcut_domain.snoozer.tricks import PACK
from tests.domain.notation import CHANCE
from tests.domain.snoozer.scenes import bid_won, bidding, round_played

SHUFFLED = CHANCE.dice("deal/1").shuffle(PACK)
SIX = "2S 3S 4S 5S 6S 7S"


def hands_from_the_dealers_left(seats, **options):
    started, dealt = Playout(RULESET, seats, options, CHANCE).events
    left = started.dealer + 1
    return dealt.hands[left:] + dealt.hands[:left], dealt.stock


@pytest.mark.parametrize("seats", [4, 5, 6, 7])
def test_six_cards_go_out_three_at_a_time(seats):
    hands, stock = hands_from_the_dealers_left(seats)
    for place, hand in enumerate(hands):
        assert hand == SHUFFLED[3 * place :][:3] + SHUFFLED[3 * (seats + place) :][:3]
    assert stock == SHUFFLED[6 * seats :]


@pytest.mark.parametrize("seats", [4, 5, 6, 7])
def test_a_full_deal_goes_out_one_card_at_a_time(seats):
    hands, stock = hands_from_the_dealers_left(seats, full_deal=True)
    assert (hands, stock) == (tuple(SHUFFLED[place::seats] for place in range(seats)), ())


def test_any_seat_may_deal_first():
    games = [Playout(RULESET, 5, {}, Chance(bytes([n]))) for n in range(40)]
    assert {game.events[0].dealer for game in games} == {0, 1, 2, 3, 4}


def test_the_deal_moves_left_and_the_next_seat_speaks():
    scene = round_played((0, 0), 1, "AH / -")
    assert scene.told(0)[-2] == "RoundStarted 2 0"
    assert scene.turn == (1,)


def test_teams_are_the_default_with_four_seats_only():
    assert [RULESET.settle_options({}, seats).teams for seats in (4, 5)] == [True, False]


@pytest.mark.parametrize(
    ("seats", "options", "named"),
    [
        (3, {}, "4 to 7"),
        (8, {}, "4 to 7"),
        (5, {"teams": True}, "teams"),
        (4, {"keep_point_cards": True}, "full_deal"),
        (4, {"target": 0}, "target"),
        (4, {"target": 501}, "target"),
        (4, {"target": "50"}, "target"),
        (4, {"max_rounds": 201}, "max_rounds"),
        (4, {"failed_bid": "cry"}, "failed_bid"),
        (4, {"dragons": 1}, "dragons"),
    ],
)
def test_bad_options_are_refused_by_name(seats, options, named):
    with pytest.raises(Refusal, match=named) as refused:
        RULESET.settle_options(options, seats)
    assert refused.value.code == "invalid_request"


def test_the_dealers_left_opens_with_a_pass_or_1_to_36():
    scene = bidding()
    assert scene.legal(0) == sorted(["pass", *(f"bid {points}" for points in range(1, 37))])
    assert scene.refusal("1 bid 5") == "not_your_turn"
    assert scene.refusal("0 play AH") == "wrong_phase"


def test_a_bid_must_beat_the_highest():
    scene = bidding().when("0 bid 10").then("Bid 0 10")
    assert scene.refusal("1 bid 10") == "bid_too_low"
    scene.when("1 bid 11").then("Bid 1 11")


def test_every_seat_speaks_after_36_and_the_dealer_may_equal_it():
    scene = bidding().when("0 bid 36")
    assert scene.legal(1) == ["pass"]
    assert scene.when("1 pass, 2 pass").legal(3) == ["bid 36", "pass"]
    assert scene.refusal("3 bid 35") == "bid_too_low"
    assert scene.view().contract is None
    contract = scene.when("3 bid 36").view().contract
    assert (contract.bidder, contract.bid, scene.turn) == (3, 36, (3,))


def test_the_dealer_must_bid_when_all_have_passed():
    scene = bidding().when("0 pass, 1 pass, 2 pass").then("Passed 0")
    assert scene.refusal("3 pass") == "dealer_must_bid"
    scene.when("3 bid 1").then("Bid 3 1")


def test_there_is_one_circuit():
    scene = bidding().when("0 bid 5, 1 bid 6, 2 pass, 3 pass")
    assert (scene.view().phase, scene.turn) == ("trump", (1,))


def test_trumps_are_a_suit_in_hand():
    scene = bid_won("AH 2C / KH / QH / JH")
    assert scene.legal(0) == ["call_trump C", "call_trump H"]
    assert scene.refusal("0 call_trump S") == "trump_not_held"
    scene.when("0 call_trump C").then("TrumpCalled 0 C")


def test_the_joker_lets_any_suit_be_called_and_is_then_led():
    assert bid_won("JK 2C / KH / QH / JH").when("0 call_trump S").legal(0) == ["play JK"]


def discarding(bidder, second=SIX, **options):
    hands = f"{bidder} / {second} / {SIX} 8S / {SIX}"
    return bid_won(hands, full_deal=True, **options).when("0 call_trump H")


def test_all_discard_at_once_in_one_action_or_several():
    scene = discarding(f"AH {SIX} 8C", f"{SIX} 8D 9D")
    assert scene.turn == (0, 1, 2)
    assert scene.refusal("3 discard 2S") == "not_your_turn"
    assert scene.when("1 discard 9D 8D, 0 discard 8C").turn == (0, 2)
    assert scene.refusal("0 play AH") == "wrong_phase"
    assert scene.when("2 discard 8S, 0 discard 2S").legal(0) == ["play AH"]


def test_a_discard_is_of_held_cards_and_stops_at_six():
    scene = discarding(f"AH {SIX} 8C")
    assert scene.refusal("0 discard 2S 3S 4S") == "must_keep_six"
    assert scene.refusal("0 discard 2S 2S") == "card_not_in_hand"


def test_only_the_bidder_must_keep_a_trump():
    scene = discarding(f"AH JK {SIX}", f"KH {SIX}")
    assert scene.refusal("0 discard AH JK") == "must_keep_trump"
    scene.when("0 discard AH, 1 discard KH")
    assert "discard JK" not in scene.legal(0)


def test_discards_are_hidden_from_the_others():
    scene = discarding(f"AH {SIX} 8C").when("0 discard 8C 2S")
    assert (scene.told(0), scene.told(2)) == (["Discarded 0 8C 2S"], ["Discarded 0 ?? ??"])


def test_kept_point_cards_go_only_when_nothing_else_is_left():
    scene = discarding("AH 2H JH TH 3H 5H 9H KH", keep_point_cards=True)
    assert scene.legal(0) == ["discard KH"]
    assert scene.refusal("0 discard AH KH") == "must_keep_point_cards"
    scene.when("0 discard KH AH").then("Discarded 0 KH AH")
