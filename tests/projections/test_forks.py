"""A fork stands where its origin stood, plays on in the same way, and is audited alone."""

import re

import pytest

from tailcut_domain import Match
from tailcut_domain.messages import Move, as_json
from tailcut_domain.refusal import Refusal
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.forks import inheritance
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import ruleset_events
from tailcut_domain.table.state import fold, initial
from tailcut_projections.analysis import decisions
from tailcut_projections.story.transcript import transcript
from tests.projections.games import (
    START,
    called_off,
    eventful,
    first,
    new_draft,
    played,
    rechained,
    report_on,
)

GAMES = {
    "snoozer": lambda: eventful("snoozer", 4, max_rounds=3),
    "snoozer with discards": lambda: eventful("snoozer", 5, max_rounds=1, full_deal=True),
    "dragons_tail": lambda: eventful("dragons_tail", 4, 1, max_turns=60),
    "a fork": lambda: played(finish(fork(eventful("snoozer", 4, max_rounds=2), 30, ["bot"] * 4))),
}


def first_table(game):
    return initial(game.id, game.ruleset, game.records[0], game.notes)


def fork(game, version, seats=None):
    setup = game.records[0].event
    inherited = inheritance(first_table(game), game.records, version, "p_heir")
    return Draft.new_game(
        "g_fork",
        game.ruleset,
        seats or ["open"] * setup.seats,
        creator="p_heir",
        seed=game.seed,
        now=START,
        options=setup.options,
        practice=True,
        visibility="unlisted",
        notes=Notes(origin=inherited.origin),
        inherited=inherited,
    )


def finish(draft):
    draft.move_bots()
    return draft


def seat_people(draft):
    for seat in range(draft.table.setup.seats):
        draft.append(seating.join(draft.table, f"p_new{seat}", seat, f"other{seat}"))


@pytest.mark.parametrize("name", GAMES)
def test_the_same_moves_give_the_same_game_from_every_version(name):
    game = GAMES[name]()
    ruleset, then = game.ruleset, first_table(game)
    for version in range(1, len(game.records) + 1):
        then = fold(then, game.records[then.version : version])
        seat_people(draft := fork(game, version))
        if then.turn:
            assert draft.table.state == then.state and draft.table.turn == then.turn
        for move in (it.event for it in game.records[version:] if isinstance(it.event, Move)):
            draft.append(play.act(draft.table, move.seat, ruleset.action_of(move), draft.seed))
        assert ruleset_events(draft.records) == ruleset_events(game.records)
        assert draft.records[-1].event == game.records[-1].event
        if version % 16 == 1:
            assert report_on(played(draft).export()).valid


@pytest.mark.parametrize(
    ("name", "options"), [("snoozer", {"max_rounds": 2}), ("dragons_tail", {"max_turns": 40})]
)
def test_the_same_bots_repeat_their_moves_from_every_version(name, options):
    bots = ["bot:random", "bot", "bot:random", "bot"]
    game = played(finish(new_draft(name, bots, options=options)))
    for version in range(1, len(game.records) + 1):
        again = played(finish(fork(game, version, bots)))
        assert ruleset_events(again.records) == ruleset_events(game.records)
    last = played(finish(fork(game, 20, bots)))
    for version in (1, 8, 18, 30):
        twice_forked = finish(fork(last, version, bots))
        assert ruleset_events(twice_forked.records) == ruleset_events(game.records)


def test_a_recap_gives_no_inherited_move_to_whoever_has_the_seat_now():
    game = played(finish(new_draft("snoozer", ["bot"] * 4, options={"max_rounds": 1})))
    second_card = [it.version for it in game.records if type(it.event).__name__ == "CardPlayed"][1]
    forked = played(finish(fork(game, second_card, ["bot"] * 4)))
    told = "\n".join(transcript(forked.id, game.ruleset, forked.records, {}, "all"))
    assert re.search(r"Trick 1: Seat \d .., Seat \d .., [A-Za-z]+ .., [A-Za-z]+ ..\.", told)
    assert "Seat" not in told.split("Trick 2:")[1] and " the inherited bid of " in told


def test_an_aborted_game_can_be_played_on_but_one_with_no_deal_cannot():
    aborted = called_off("snoozer", "aborted", moves=7)
    assert fork(aborted, len(aborted.records), ["bot"] * 4).table.turn
    with pytest.raises(Refusal, match="before any card was dealt"):
        fork(called_off("snoozer", "cancelled"), 1)


def test_analysis_and_self_play_take_a_fork():
    game = GAMES["a fork"]()
    table = fold(first_table(game), game.records[1:])
    assert (
        min(it.table.version for it in decisions(first_table(game), game.records)) == table.started
    )
    match = Match.from_export(game.export())
    assert match.events("all") == as_json(ruleset_events(game.records))


def test_a_fork_that_is_called_off_while_it_waits_is_valid():
    draft = fork(GAMES["snoozer"](), 40)
    draft.append(seating.cancel(draft.table, "p_heir", draft.seed))
    assert report_on(played(draft).export()).valid


def _other_entropy(export):
    export["records"][0]["event"]["fork"]["entropy"][0] = "other"


def _too_little_entropy(export):
    export["records"][0]["event"]["fork"]["entropy"].pop()


def _made_public(export):
    export["records"][0]["event"]["visibility"] = "public"


def _no_longer_a_fork(export):
    del export["records"][0]["event"]["fork"]


def _an_illegal_inherited_card(export):
    played_cards = [it["event"] for it in export["records"] if it["event"]["type"] == "CardPlayed"]
    played_cards[0]["card"] = played_cards[1]["card"]


def _a_player_seated_before_the_inherited_moves(export):
    records = export["records"]
    records.remove(join := first(export, "PlayerJoined"))
    records.insert(records.index(first(export, "CardPlayed")), join)


def _started_with_the_deal_missing(export):
    records = export["records"]
    del records[
        records.index(first(export, "Dealt")) : records.index(first(export, "PlayerJoined"))
    ]


@pytest.mark.parametrize(
    ("forge", "check"),
    [
        (_other_entropy, "shuffles"),
        (_too_little_entropy, "actions"),
        (_made_public, "actions"),
        (_no_longer_a_fork, "actions"),
        (_an_illegal_inherited_card, "actions"),
        (_a_player_seated_before_the_inherited_moves, "actions"),
        (_started_with_the_deal_missing, "shuffles"),
    ],
)
def test_a_forged_fork_fails_its_audit(forge, check):
    game = GAMES["a fork"]()
    export = game.export()
    assert report_on(export).valid
    forge(export)
    worst = report_on(rechained(export, game.seed)).checks[0]
    assert (worst.name, worst.ok) == (check, False)
