import pytest

from tests.domain.dragons_tail.scenes import after_the_draw, peasant


@pytest.mark.parametrize(
    ("card", "exposed", "ace_high", "cuts"),
    [
        ("9H", "9S", False, True),
        ("8H", "9S", False, False),
        ("JH", "TS", False, True),
        ("QH", "KS", False, False),
        ("AH", "QS", False, False),
        ("AH", "KS", False, True),
        ("AH", "JK", False, False),
        ("2H", "AS", False, True),
        ("JK", "5S", False, True),
        ("JK", "6S", False, False),
        ("4H", "JK", False, False),
        ("5H", "JK", False, True),
        ("AH", "QS", True, True),
        ("KH", "AS", True, False),
    ],
)
def test_what_cuts_what(card, exposed, ace_high, cuts):
    scene = peasant(card, f"KD {exposed}", ace_high=ace_high)
    if cuts:
        view = scene.when(f"1 cut {card}").then(f"TailCut 1 {card} {exposed}").view("spectator")
        assert (view.tail, view.piles[1]) == (("KD",), (exposed, card))
    else:
        assert scene.refusal(f"1 cut {card}") == "card_too_low"


def test_a_card_that_is_too_low_is_told_its_worth():
    assert peasant("AH", "KD QS").refused("1 cut AH").detail == (
        "AH is worth 1. To cut QS you need a card worth 12 or more."
    )
    assert peasant("JK", "KD").refused("1 cut JK").detail.endswith("13 or more, or an ace.")


def test_a_peasant_may_pass_instead_of_cutting_but_never_grows():
    scene = peasant("KH 2C", "3S")
    assert scene.legal(1) == ["cut KH", "pass"]
    assert scene.refusal("1 grow KH") == "dragons_only"
    assert scene.refusal("2 pass") == "not_your_turn"


@pytest.mark.parametrize("card", ["KH", "AH"])
def test_a_king_or_an_ace_slays_the_head(card):
    scene = peasant(f"{card} QD JK")
    assert scene.refusal("1 cut QD") == scene.refusal("1 cut JK") == "needs_king_or_ace"
    assert scene.when(f"1 cut {card}").told(0) == [f"HeadSlain 1 {card}"]
    assert scene.result == ([1, 2], "head_slain")


def test_drawing_the_last_card_wins_for_the_dragons_at_once():
    scene = after_the_draw(0, "2S / KH", stock="3C").when("0 pass")
    assert scene.then("Passed 0", "CardDrawn 1 3C").result == ([0], "stock_empty")


@pytest.mark.parametrize(("pile", "returned"), [(1, []), (2, ["4C", "5C"])])
def test_a_reshuffle_returns_the_joker_and_a_peasants_pile(pile, returned):
    scene = peasant("JK", "KD", stock="6S 7S", won="- / - / 4C 5C").when(f"1 reshuffle {pile}")
    stock = scene.last("PileReshuffled").stock
    assert sorted(stock) == [*returned, "6S", "7S", "JK"]
    assert scene.last("CardDrawn").card == stock[0]
    assert scene.view().piles[pile] == scene.view().hands[1] == ()
    assert scene.told(1)[0] == f"PileReshuffled 1 {pile}" + " ??" * len(stock)


def test_a_reshuffle_needs_a_joker_and_a_peasants_pile():
    assert peasant("JH").refusal("1 reshuffle 1") == "needs_joker"
    assert peasant("JK").refusal("1 reshuffle 0") == "not_a_peasant"
    assert peasant("JK").refusal("1 reshuffle 9") == "not_a_peasant"


def test_with_five_cards_a_peasant_gives_instead_of_passing():
    scene = after_the_draw(1, "- / 2C 3C 4C 5C 6C / - / -", "KD", dragons=(3, 0))
    assert scene.refusal("1 pass") == "must_give"
    assert scene.refusal("1 give 2C 2") == "not_a_dragon"
    assert scene.refusal("1 give 7C 3") == "card_not_in_hand"
    scene.when("1 give 2C 3")
    seen = [scene.told(viewer)[0].split()[-1] for viewer in (0, 1, 2, 3, "spectator", "all")]
    assert seen == ["??", "2C", "??", "2C", "??", "2C"]
    assert scene.view(3).hands[3] == ("2C",)


def test_with_fewer_there_is_no_gift():
    assert peasant("2C 3C 4C 5C").refusal("1 give 2C 0") == "nothing_to_give"


def test_a_surrender_in_turn_ends_it_and_is_final():
    scene = peasant("KH 2C", "3S").when("1 surrender").then("Surrendered 1 KH 2C", "CardDrawn 2 6S")
    assert scene.view("spectator").hands[1] == ("KH", "2C")
    assert scene.refusal("1 surrender") == "already_surrendered"
    assert scene.when("2 pass, 0 pass").turn == (2,)


def test_a_surrender_out_of_turn_leaves_the_turn_where_it_was():
    scene = peasant("JK", won="- / - / 4C 5C").when("2 surrender")
    assert (scene.told(0), scene.turn) == (["Surrendered 2 3D"], (1,))
    assert "4C" in scene.when("1 reshuffle 2").last("PileReshuffled").stock


def test_a_surrendered_peasant_shares_the_result():
    assert peasant("KH").when("2 surrender, 1 cut KH").result == ([1, 2], "head_slain")


def test_when_all_have_surrendered_the_dragons_win():
    assert peasant("KH").when("2 surrender, 1 surrender").result == ([0], "surrender")


def test_the_turn_limit_gives_way_to_any_other_result():
    assert peasant("KH", max_turns=2).when("1 pass").result is None
    assert peasant("KH", max_turns=2).when("1 pass, 2 pass").result == ([0], "turn_limit")
    assert peasant("KH", max_turns=1).when("1 cut KH").result == ([1, 2], "head_slain")
