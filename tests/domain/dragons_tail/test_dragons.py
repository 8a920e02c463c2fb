import pytest

from tests.domain.dragons_tail.scenes import dragon


def test_a_dragon_passes_or_lays_any_card_and_the_next_seat_draws():
    scene = dragon("2S 5H 9C JD KS", "QD")
    assert scene.legal(0) == ["grow 2S", "grow 5H", "grow 9C", "grow JD", "grow KS", "pass"]
    scene.when("0 grow 2S").then("TailGrown 0 2S None", "CardDrawn 1 6S")
    assert scene.view().tail == ("QD", "2S")
    assert scene.told(0)[-1] == "CardDrawn 1 ??"


def test_a_dragon_needs_five_cards_even_to_cheat():
    scene = dragon("9S 9H 9D 9C")
    assert scene.legal(0) == ["pass"]
    assert scene.refusal("0 grow 9S") == scene.refusal("0 grow 9S 9H 9D 9C") == "hand_too_small"


@pytest.mark.parametrize("move", ["cut KS", "give KS 0", "reshuffle 1", "surrender"])
def test_a_dragon_makes_no_peasants_move(move):
    assert dragon("2S 5H 9C JK KS", "3D").refusal(f"0 {move}") == "peasants_only"


@pytest.mark.parametrize(
    ("hand", "tail", "laid", "cheat"),
    [
        ("AS 2S 4S JK KS", "", "4S AS 2S", "low_cards"),
        ("2S 2H 2D 2C KS", "", "2S 2H 2D 2C", "low_cards"),
        ("2S 2H 2D 2C 3S", "", "2S 2H 2D 2C", "four_of_a_kind"),
        ("2S 2H 2D 2C KS", "9D", "2C 2H 2D 2S", "four_of_a_kind"),
        ("9S 9S 9H 9D 9C", "9D", "9S 9H 9S 9C", "four_of_a_kind"),
        ("JK JK 2S 9H KS", "9D", "JK KS", "joker"),
        ("JK JK 2S 9H KS", "9D", "JK JK 2S", "joker"),
        ("JK JK 2S 9H KS", "9D", "JK JK", "joker"),
        ("JK JK JK JK KS", "9D", "JK JK JK JK", "joker"),
        ("JK JK 2S 9H KS", "9D", "JK", None),
        ("2S 5S 6H 9H KS", "", "2S", None),
    ],
)
def test_cheats_go_down_in_the_order_given(hand, tail, laid, cheat):
    scene = dragon(hand, tail).when(f"0 grow {laid}").then(f"TailGrown 0 {laid} {cheat}")
    assert scene.view().tail == (*tail.split(), *laid.split())


@pytest.mark.parametrize(
    ("hand", "tail", "laid"),
    [
        ("AS 2S 4S JK KS", "", "AS 2S"),
        ("AS 2S 4S JK KS", "9D", "AS 2S 4S"),
        ("AS 2S 5S 9H KS", "", "AS 2S 5S"),
        ("9S 9H 9D 2C KS", "9D", "9S 9H 9D"),
        ("9S 9S 9H 9D 9C", "9D", "9S 9S 9H 9D 9C"),
        ("JS JH JD JK KS", "9D", "JS JH JD JK"),
        ("JK 2S 9H QS KS", "9D", "KS JK"),
        ("JK 2S 9H QS KS", "9D", "JK QS KS"),
    ],
)
def test_what_is_no_cheat(hand, tail, laid):
    assert dragon(hand, tail).refusal(f"0 grow {laid}") == "not_a_cheat"


def test_a_high_ace_is_no_low_card():
    scene = dragon("AS 2S 4S 9H KS", ace_high=True)
    assert scene.refusal("0 grow AS 2S 4S") == "not_a_cheat"
    scene.when("0 grow 2S 4S").then("TailGrown 0 2S 4S low_cards")


def test_one_joker_cannot_be_laid_twice():
    assert dragon("JK 2S 9H QS KS").refusal("0 grow JK JK") == "card_not_in_hand"


@pytest.mark.parametrize(
    ("hand", "cheats"),
    [
        ("2S 2H 2D 2C KS", ["2C 2D 2H 2S"]),
        ("2S 2S 2H 2D 2C", ["2C 2D 2H 2S", "2C 2D 2H 2S 2S"]),
        ("JK JK JS JS JH", ["JK JH", "JK JK", "JK JK JH", "JK JK JS", "JK JS"]),
    ],
)
def test_each_cheat_is_listed_once(hand, cheats):
    listed = [play for play in dragon(hand).legal(0) if len(play.split()) > 2]
    assert listed == [f"grow {cheat}" for cheat in cheats]


def test_after_a_cheat_the_dragon_passes_until_the_hand_has_recovered():
    scene = dragon("AS 2S 4S JK KS").when("0 grow AS 2S 4S, 1 pass")
    for _ in range(2):
        assert scene.legal(0) == ["pass"]
        scene.when("0 pass, 1 pass")
    assert "grow KS" in scene.legal(0)
