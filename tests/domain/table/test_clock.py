from tailcut_domain.dragons_tail.actions import Surrender
from tailcut_domain.messages import Pass
from tailcut_domain.table.clock import deadline
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_domain.table.state import fold, initial
from tests.domain.table.sitting import SEED, START, Sitting, refused


def until_turn_of(seat):
    return lambda table: table.turn == (seat,)


def test_a_bot_finishes_the_turn_at_the_deadline_and_not_before():
    sitting = Sitting.of_four()
    (seat,) = sitting.table.turn
    assert deadline(sitting.table) == later(START, 60)
    assert sitting.wait(59.999) == []
    timed_out, move = sitting.wait(0.001)
    assert (timed_out, move.split()[1]) == (f"TurnTimedOut {seat}", str(seat))
    assert deadline(sitting.table) == later(START, 120)
    assert not sitting.table.bot_moves_for(seat)


def test_a_long_silence_costs_one_turn_only():
    assert len(Sitting.of_four().wait(6000)) == 2


def test_after_two_in_a_row_the_bot_keeps_the_seat_until_its_player_returns():
    sitting = Sitting.of_four("dragons_tail")
    (seat,) = sitting.table.turn
    sitting.wait(60)
    sitting.play_until(until_turn_of(seat))
    assert sitting.wait(60)[:2] == [f"TurnTimedOut {seat}", f"BotTookOver {seat}"]
    sitting.play_until(until_turn_of(seat))
    assert refused(sitting.act, seat, Pass()) == "not_your_turn"
    assert sitting.join(f"p{seat}") == [f"PlayerReturned {seat}"]
    assert refused(sitting.join, f"p{seat}") == "already_seated"
    assert f"BotTookOver {seat}" not in sitting.wait(60)


def test_a_move_of_ones_own_ends_the_run_of_time_outs():
    sitting = Sitting.of_four("dragons_tail")
    (seat,) = sitting.table.turn
    sitting.wait(60)
    sitting.play_until(until_turn_of(seat))
    sitting.act(seat)
    sitting.play_until(until_turn_of(seat))
    events = sitting.wait(60)
    assert events[0] == f"TurnTimedOut {seat}" and f"BotTookOver {seat}" not in events


def test_a_partial_discard_leaves_the_deadline_and_each_late_seat_times_out_once():
    sitting = Sitting.of_four(options={"full_deal": True})
    sitting.play_until(lambda table: len(table.turn) == 4)
    sitting.wait(30)
    sitting.play_until(lambda table: 0 not in table.turn)
    sitting.act(1)
    assert deadline(sitting.table) == later(START, 60)
    late = [event for event in sitting.wait(30) if not event.startswith("Discarded")]
    assert late == ["TurnTimedOut 1", "TurnTimedOut 2", "TurnTimedOut 3"]
    assert (sitting.table.state.phase, deadline(sitting.table)) == ("play", later(START, 120))


def test_a_surrender_moves_the_deadline_only_in_turn():
    sitting = Sitting.of_four("dragons_tail")
    (dragon,) = sitting.table.turn
    sitting.act(dragon)
    sitting.wait(30)
    sitting.act((dragon + 2) % 4, Surrender())
    assert deadline(sitting.table) == later(START, 60)
    sitting.act((dragon + 1) % 4, Surrender())
    assert deadline(sitting.table) == later(START, 90)


def test_a_bot_is_never_timed_out():
    assert Sitting("bot bot bot bot").wait(600) == []


def test_a_game_still_waiting_after_a_day_is_cancelled():
    sitting = Sitting("me open open open")
    assert (deadline(sitting.table), sitting.wait(86_399)) == (None, [])
    sitting.join("a")
    assert sitting.wait(1) == [f"GameEnded - cancelled {SEED.hex()}"]
    assert sitting.wait(86_400) == []


def test_a_game_that_everyone_abandons_ends_and_folds_to_the_same_table():
    sitting = Sitting.of_four(options={"max_rounds": 2, "full_deal": True})
    for _ in range(20):
        sitting.wait(60)
        sitting.draft.move_bots(500)
    first, *rest = sitting.draft.records
    assert sitting.table.status == "finished"
    assert fold(initial("g", sitting.table.ruleset, first), rest) == sitting.table


def test_time_never_runs_backwards_in_the_records():
    draft = Draft(Sitting("bot bot bot bot").table, SEED, later(START, -5))
    draft.move_bots(1)
    assert [record.at for record in draft.records] == [START]
