"""What a tournament may do, and the bounds on what it holds, decided with no server."""

from contextlib import suppress
from random import Random

import pytest

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.records import later
from tailcut_projections.tournaments.history import faults_of_draw
from tailcut_service.tournaments.rules import IDLE_SECONDS, awaits_round
from tailcut_service.tournaments.views import public_event
from tests.service.contests import NOW, hosting


def after_one_game(rounds):
    (act := hosting(4, rounds)).start()
    act.pair(act.draw.next_round(act.contest.field, []), ["g0"])
    act.score("g0", [])
    act.move_on()
    return act


def test_entrants_and_those_on_standby_are_capped():
    act = hosting(256)
    for number in range(32):
        act.enter(f"s{number}", None, standby=True, is_blocked=False)
    for standby, cause in ((False, "256 entrants"), (True, "32 on standby")):
        with pytest.raises(Refusal, match=cause):
            act.enter("late", None, standby, is_blocked=False)


def test_a_table_is_replayed_three_times_and_only_soon_after_the_end():
    act = after_one_game(rounds=1)
    with pytest.raises(Refusal, match="too late"):
        act._replace(now=later(NOW, 86_401)).void("g0", "Disputed", "g1")
    for number in range(3):
        act.void(f"g{number}", "Disputed", f"g{number + 1}")
    assert act.contest.status == "playing"
    with pytest.raises(Refusal, match="at most 3"):
        act.void("g3", "Disputed", "g4")


def test_it_ends_if_its_host_never_starts_the_next_round():
    act = after_one_game(rounds=2)
    assert act.contest.status == "playing"
    act._replace(now=later(NOW, IDLE_SECONDS)).move_on()
    assert act.contest.status == "ended"


@pytest.mark.parametrize("partners", ["rotate", "fixed"])
@pytest.mark.parametrize("seed", range(20))
def test_an_honest_draw_passes_its_check_whoever_comes_and_goes(seed, partners):
    dice, act = Random(seed), hosting(10, rounds=3, partners=partners)
    contest, players = act.contest, [f"p{number}" for number in range(20)]

    def come_and_go(times):
        for _ in range(times):
            one, other = dice.sample(players, 2)
            verb, *arguments = dice.choice(
                [
                    (act.enter, one, None, False, False),
                    (act.enter, one, other, False, False),
                    (act.enter, one, None, True, False),
                    (act.substitute, one, other),
                    (dice.choice([act.withdraw, act.withdraw, act.remove]), one),
                ]
            )
            with suppress(Refusal):
                verb(*arguments)

    come_and_go(25)
    act.start()
    while awaits_round(contest):
        pairing = act.draw.next_round(contest.field, contest.pairings)
        act.pair(pairing, [f"g{contest.version}_{it}" for it in range(len(pairing.tables))])
        come_and_go(12)
        for fixture in contest.awaited:
            act.score(fixture.game, [])
        act.move_on()
    assert contest.status == "ended"
    events = [public_event(contest, it, is_hidden=False) for it in contest.pending_events]
    assert list(faults_of_draw(events, RULESETS)) == []
