"""Score history agrees with a recount of the events."""

import pytest

from tailcut_domain.snoozer.tricks import POINTS
from tailcut_projections.scores import scores
from tests.projections.games import called_off, eventful


def scores_of(game, upto=None):
    return scores(game.id, game.ruleset, game.records[:upto])


def events_of(game, event_type):
    records = game.export()["records"]
    return [record["event"] for record in records if record["event"]["type"] == event_type]


@pytest.mark.parametrize("seats", [4, 6])
def test_snoozer_has_a_line_for_each_round(seats):
    game = eventful("snoozer", seats, max_rounds=3)
    history = scores_of(game).history
    assert [line.round for line in history] == [1, 2, 3]
    assert [line.dealer for line in history] == [
        e["dealer"] for e in events_of(game, "RoundStarted")
    ]
    assert [line.trump for line in history] == [e["suit"] for e in events_of(game, "TrumpCalled")]
    for line in history:
        scored = game.records[line.version - 1].event
        assert (line.bidder, line.bid, line.totals) == (scored.bidder, scored.bid, scored.totals)
        worth = tuple(sum(POINTS[line.trump][card] for card in cards) for cards in line.point_cards)
        assert worth == line.won == scored.won


@pytest.mark.parametrize("number", range(12))
def test_dragons_tail_has_a_line_for_the_deal_and_for_each_turn(number):
    game = eventful("dragons_tail", 2 + number % 9, number)
    deal, *turns = scores_of(game).history
    (roles,), (dealt,) = events_of(game, "RolesDrawn"), events_of(game, "Dealt")
    draws, cuts = events_of(game, "CardDrawn"), len(events_of(game, "TailCut"))
    grown = sum(len(event["cards"]) for event in events_of(game, "TailGrown"))
    assert (deal.turn, deal.seat, deal.stock_size) == (0, None, len(dealt["stock"]))
    assert [(line.turn, line.seat) for line in turns] == [
        (turn, draw["seat"]) for turn, draw in enumerate(draws, 1)
    ]
    assert (turns[-1].cuts, turns[-1].tail_length) == (cuts, len(roles["tail"]) + grown - cuts)
    assert (turns[-1].stock_size == 0) == (game.records[-1].event.reason == "stock_empty")


@pytest.mark.parametrize(
    "game", [eventful("snoozer", 4, max_rounds=2), eventful("dragons_tail", 4)]
)
def test_history_only_grows_during_play(game):
    whole = scores_of(game).history
    for upto in range(1, len(game.records), 5):
        so_far = scores_of(game, upto)
        assert (so_far.version, so_far.outcome) == (upto, None)
        assert so_far.history == [line for line in whole if line.version <= upto]


def test_a_ruleset_that_keeps_no_history_still_has_its_outcome():
    found = scores_of(eventful("toy", 2))
    assert (found.ruleset, found.history, found.outcome.reason) == ("toy", [], "highest_sum")


def test_a_game_that_never_started_has_no_history():
    assert scores_of(called_off("snoozer", "cancelled")).history == []
