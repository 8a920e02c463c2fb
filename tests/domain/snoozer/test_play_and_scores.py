import pytest

from tests.domain.snoozer.scenes import bid_won, round_played, second_trick


def test_the_bidder_leads_a_trump():
    scene = bid_won("AH JK 2C / KH / QH / JH").when("0 call_trump H")
    assert scene.legal(0) == ["play AH", "play JK"]
    assert scene.refusal("0 play 2C") == "must_lead_trump"
    assert scene.refusal("0 play KH") == "card_not_in_hand"


@pytest.mark.parametrize(
    ("lead", "hand", "void_must_trump", "allowed", "rule"),
    [
        ("KC", "2C JK 9D", True, "2C JK", "must_follow_suit"),
        ("KC", "2C JK 9D", False, "2C JK", "must_follow_suit"),
        ("KC", "JK 9D", True, "JK", "must_trump"),
        ("KC", "JK 9D", False, "JK 9D", None),
        ("KC", "2S 9D", True, "2S 9D", None),
        ("KH", "JK 9D", False, "JK", "must_follow_suit"),
        ("JK", "2H 9D", False, "2H", "must_follow_suit"),
        ("KH", "2S 9D", True, "2S 9D", None),
    ],
)
def test_following(lead, hand, void_must_trump, allowed, rule):
    scene = second_trick(f"{lead} / {hand} / AS / KS", void_must_trump=void_must_trump)
    scene.when(f"0 play {lead}")
    assert scene.legal(1) == sorted(f"play {card}" for card in allowed.split())
    if rule:
        assert scene.refusal("1 play 9D") == rule


@pytest.mark.parametrize(
    ("lead", "hand", "reason"),
    [
        ("KC", "2C JK", "Clubs were led and you hold one, so you must play clubs or a trump."),
        ("KC", "2H JK", "Clubs were led and you have none, so you must play a trump."),
        ("KH", "2H JK", "A trump was led and you hold one, so you must play a trump."),
    ],
)
def test_a_barred_card_is_explained_to_a_newcomer(lead, hand, reason):
    scene = second_trick(f"{lead} / {hand} 9D / AS / KS").when(f"0 play {lead}")
    said, _, allowed = scene.refused("1 play 9D").detail.partition(" Play ")
    assert said == reason
    assert set(allowed.removesuffix(".").split(" or ")) == set(hand.split())


@pytest.mark.parametrize(
    ("trick", "winner", "points"),
    [
        ("KC AC QC TC", 1, 0),
        ("2C AS AD 3C", 3, 0),
        ("AC KC JK 9C", 2, 15),
        ("JK AS 2H AD", 2, 16),
        ("5C 4H KH 5D", 2, 0),
        ("TH JH AH 2H", 2, 4),
        ("3H 5H 9H 8H", 2, 17),
        ("3H 4H 6H 7H", 3, 3),
        ("5H QH 6H 7H", 1, 5),
    ],
)
def test_who_wins_a_trick_and_what_it_is_worth(trick, winner, points):
    scene = second_trick(" 7S / ".join(trick.split()) + " 7S")
    scene.when(",".join(f"{seat} play {card}" for seat, card in enumerate(trick.split())))
    assert scene.told(0)[-1] == f"TrickWon {winner} {points}"
    assert scene.view().won[winner % 2] == points
    assert scene.legal(winner) == ["play 7S"]


def test_a_made_bid_scores_all_that_was_won():
    round_ = round_played((10, 20), 14, "9H 5H / JK")
    assert "RoundScored 1 0 14 True 14 15 14 15 24 35" in round_.told("spectator")
    assert round_played((0, 0), 1, "9H 5H / -").last("RoundScored").totals == (14, 0)


@pytest.mark.parametrize(
    ("failed_bid", "total"), [("lose_won", 92), ("lose_bid", 89), ("score_nothing", 99)]
)
def test_a_failed_bid(failed_bid, total):
    scene = round_played((99, 0), 10, "AH JH 5H / 9H", failed_bid=failed_bid)
    scored = scene.last("RoundScored")
    assert (scored.made, scored.totals, scene.result) == (False, (total, 9), None)


def test_totals_may_be_negative_and_without_teams_each_seat_scores():
    scene = round_played((0, 0, 0, 0), 20, "JK / AH / 9H / -", teams=False)
    assert scene.last("RoundScored").totals == (-15, 1, 9, 0)


def test_one_side_at_the_target_wins():
    assert round_played((0, 49), 5, "9H / AH", target=50).result == ([1, 3], "target")


def test_the_count_out_may_go_to_the_lower_total():
    scene = round_played((90, 98), 15, "9H JK / AH 2H")
    assert scene.last("RoundScored").totals == (114, 100)
    assert scene.result == ([1, 3], "count_out")


@pytest.mark.parametrize("place", range(7))
def test_the_order_of_the_count_out(place):
    earlier, later = ["AH", "2H", "JH", "TH", "3H", "5H", "9H", "JK"][place : place + 2]
    assert round_played((99, 99), 1, f"{later} / {earlier}").result == ([1, 3], "count_out")


def test_the_count_out_skips_a_failed_bidder():
    scene = round_played((99, 99, 99, 0, 0), 30, "AH / 9H / 5H / - / -", seats=5)
    assert scene.result == ([2], "count_out")


@pytest.mark.parametrize(
    ("totals", "round_", "result"),
    [
        ((0, 5), 2, None),
        ((0, 5), 3, ([1, 3], "round_limit")),
        ((4, 5), 3, ([0, 1, 2, 3], "round_limit")),
        ((99, 5), 3, ([0, 2], "target")),
    ],
)
def test_the_round_limit(totals, round_, result):
    assert round_played(totals, 1, "AH / -", round=round_, max_rounds=3).result == result
