import pytest

from tailcut_domain.dragons_tail.actions import Cut
from tailcut_domain.messages import Dealt, Pass
from tailcut_domain.table import seating
from tests.domain.table.sitting import SEED, Sitting, refused


def players(sitting):
    return [chair.player for chair in sitting.table.chairs]


def test_a_new_game_seats_its_creator_and_bots_and_reserves_the_rest():
    sitting = Sitting("open me guest bot bot:random")
    assert players(sitting) == [None, "host", None, "bot:heuristic", "bot:random"]
    assert sitting.table.setup.reserved == (None, None, "guest", None, None)
    assert (sitting.table.status, sitting.table.turn) == ("waiting", ())


@pytest.mark.parametrize(
    "seats", ["me me bot bot", "me host bot bot", "a a bot bot", "me bot:x bot bot", "me bot bot"]
)
def test_bad_seats(seats):
    assert refused(Sitting, seats) == "invalid_request"


def test_the_game_starts_when_the_last_seat_is_filled():
    sitting = Sitting("me open open bot")
    assert sitting.join("a", 2, "luck") == ["PlayerJoined 2 a luck"]
    assert refused(sitting.act, 0, Pass()) == "game_not_started"
    assert sitting.join("b")[:2] == ["PlayerJoined 1 b", "GameStarted"]
    assert (sitting.table.status, sitting.table.entropy) == ("playing", ("", "", "luck", ""))
    assert refused(sitting.join, "c") == "game_started"


def test_refused_joins():
    sitting = Sitting("me open guest bot")
    assert refused(sitting.join, "host") == refused(sitting.join, "guest", 1) == "already_seated"
    assert refused(sitting.join, "a", 0) == refused(sitting.join, "a", 2) == "seat_taken"
    assert refused(sitting.join, "a", 4) == refused(sitting.join, "a", -1) == "invalid_request"
    for entropy in ("a,b", "a\n", "é", "a" * 65):
        assert refused(sitting.join, "a", None, entropy) == "invalid_request"
    sitting.join("a")
    assert refused(sitting.join, "b") == "seat_taken"
    assert sitting.join("guest")[0] == "PlayerJoined 2 guest"


def test_leaving_a_waiting_game_frees_the_seat_and_withdraws_the_entropy():
    sitting = Sitting("me open open bot")
    sitting.join("a", 1, "luck")
    assert sitting.leave("a") == ["PlayerLeft 1 a"]
    assert refused(sitting.leave, "a") == "not_seated"
    sitting.start()
    assert sitting.table.entropy == ("",) * 4


def test_a_table_takes_only_so_many_joins():
    sitting = Sitting("open open open open")
    for _ in range(100):
        sitting.join("a")
        sitting.leave("a")
    assert refused(sitting.join, "a") == "too_many_joins"
    assert "GameStarted" in sitting.start()


def test_the_creator_starts_with_bots_in_the_free_and_reserved_seats():
    sitting = Sitting("open guest open open")
    sitting.join("a")
    assert refused(sitting.start, "a") == refused(sitting.cancel, "a") == "not_creator"
    sitting.start()
    assert players(sitting) == ["a", *["bot:heuristic"] * 3]
    assert refused(sitting.start) == refused(sitting.cancel) == "game_started"


def test_a_cancelled_game_reveals_its_seed_and_takes_no_more():
    sitting = Sitting("me open open open")
    assert sitting.cancel() == [f"GameEnded - cancelled {SEED.hex()}"]
    assert sitting.table.status == "cancelled"
    assert refused(sitting.join, "a") == refused(sitting.leave, "host") == "game_over"
    assert refused(sitting.start) == refused(sitting.act, 0, Pass()) == "game_over"


def test_an_aborted_game_counts_as_cancelled():
    sitting = Sitting.of_four()
    sitting.record(seating.abort(sitting.table, SEED))
    assert (sitting.table.status, sitting.table.turn) == ("cancelled", ())
    assert refused(seating.abort, sitting.table, SEED) == "game_over"


def test_leaving_in_play_hands_the_seat_to_a_bot_for_good():
    sitting = Sitting.of_four()
    assert sitting.leave("p2") == ["PlayerLeft 2 p2", "BotTookOver 2"]
    assert sitting.table.seat_of("p2") == 2 and sitting.table.bot_moves_for(2)
    assert refused(sitting.join, "p2") == "game_started"
    assert refused(sitting.leave, "p2") == "not_seated"


def test_another_games_action_is_refused_after_the_turn_is_checked():
    sitting = Sitting.of_four()
    (seat,) = sitting.table.turn
    assert refused(sitting.act, seat, Cut("AS")) == "not_in_this_game"
    assert refused(sitting.act, (seat + 1) % 4, Cut("AS")) == "not_your_turn"


def deals(seats, entropy, practice):
    sitting = Sitting(seats, practice=practice, options={"target": 500, "max_rounds": 3})
    sitting.join("a", None, entropy)
    while turn := sitting.table.turn:
        if sitting.table.bot_moves_for(turn[0]):
            sitting.draft.move_bots(1)
        else:
            sitting.act(turn[0])
    assert sitting.table.status == "finished"
    return [record.event for record in sitting.draft.records if type(record.event) is Dealt]


def test_a_practice_seed_gives_the_same_deals_whoever_plays_and_however():
    first = deals("open bot bot bot", "luck", practice=True)
    assert len(set(first)) == 3
    assert deals("me bot:random open bot:random", "other", practice=True) == first


def test_entropy_changes_every_deal_of_an_ordinary_game():
    one, other = (deals("open bot bot bot", entropy, practice=False) for entropy in "ab")
    assert not set(one) & set(other)
