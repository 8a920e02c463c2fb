"""An operator knows the seed and can hash anything. Each way to cheat still fails its own check."""

import pytest

from tailcut_domain.table import clock, seating
from tailcut_domain.table.events import PlayerJoined
from tailcut_domain.table.records import later
from tailcut_domain.table.state import fold, initial
from tests.projections.games import (
    called_off,
    eventful,
    first,
    new_draft,
    organised,
    played,
    rechained,
    report_on,
)

SNOOZER = eventful("snoozer", 4, max_rounds=2)
DRAGONS = eventful("dragons_tail", 10, decks=3)


def fault(export, game):
    report = report_on(rechained(export, game.seed))
    assert not report.valid
    assert all(check.ok for check in report.checks if check.name == "chain")
    return report.checks[0]


def tables(game):
    """The table before each record but the first, with that record."""
    table = initial(game.id, game.ruleset, game.records[0])
    for record in game.records[1:]:
        yield table, record
        table = fold(table, [record])


def with_event_after(game, version, event):
    export = game.export()
    export["records"].insert(version, export["records"][version - 1] | {"event": event})
    return export


@pytest.mark.parametrize(
    ("game", "event_type", "changes", "check", "words"),
    [
        (SNOOZER, "RoundScored", {"totals": [99, 0]}, "automatic_events", '"totals":[99,0]'),
        (SNOOZER, "TrickWon", {"points": 36}, "automatic_events", "TrickWon"),
        (SNOOZER, "GameEnded", {"winners": [0, 1]}, "automatic_events", '"winners"'),
        (SNOOZER, "GameEnded", {"winners": [], "reason": "aborted"}, "automatic_events", "limit"),
        (SNOOZER, "RoundStarted", {"dealer": 4}, "shuffles", '"dealer"'),
        (organised(), "InvitationDeclined", {"player": "p_cy"}, "actions", "No seat at this"),
        (organised(), "SeatReserved", {"seat": 1}, "actions", "Seat 1 is taken"),
        (organised(), "SeatReserved", {"player": "p_bo"}, "actions", "only one"),
        (organised(), "PlayerTookOver", {"player": "p_dee"}, "actions", "has started"),
        (organised(), "PlayerTookOver", {"seat": 1}, "actions", "reserved for you"),
        (SNOOZER, "Bid", {"points": 37}, "actions", "<= 36"),
        (SNOOZER, "Bid", {"seat": -1}, "actions", "seats 0 to 3"),
        (SNOOZER, "Bid", {"note": "x"}, "actions", '"note"'),
        (SNOOZER, "CardPlayed", {"card": "??"}, "actions", "not a card"),
        (SNOOZER, "CardPlayed", {"type": "TailCut"}, "actions", "a legal move by seat"),
        (SNOOZER, "GameCreated", {"seats": 5}, "actions", '"seats":4'),
        (SNOOZER, "GameCreated", {"options": {}}, "actions", '"max_rounds":100'),
        (SNOOZER, "GameCreated", {"turn_seconds": 0}, "actions", "A turn lasts"),
        (SNOOZER, "GameCreated", {"rules_version": 2}, "release", "newer release"),
        (SNOOZER, "GameCreated", {"ruleset": "poker"}, "release", "newer release"),
        (SNOOZER, "GameCreated", {"creator": "a\0"}, "actions", "player's id"),
        (SNOOZER, "GameCreated", {"reserved": ["p_a", "p_a", None, None]}, "actions", "one seat"),
        (SNOOZER, "PlayerJoined", {"entropy": "chosen"}, "bot_entropy", '"entropy":""'),
        (SNOOZER, "PlayerJoined", {"player": "bot:oracle"}, "release", "newer release"),
        (SNOOZER, "PlayerJoined", {"player": "p_eve", "seat": 0}, "actions", "reserved"),
        (SNOOZER, "PlayerLeft", {"player": "p_eve"}, "actions", "no seat"),
        (SNOOZER, "PlayerReturned", {"seat": 3}, "actions", "no seat"),
        (SNOOZER, "BotTookOver", {"seat": 3}, "automatic_events", "BotTookOver"),
        (SNOOZER, "TurnTimedOut", {"seat": 3}, "time_outs", "TurnTimedOut"),
        (DRAGONS, "RolesDrawn", {"dragons": [0]}, "shuffles", '"dragons"'),
        (DRAGONS, "CardDrawn", {"card": "??"}, "automatic_events", "CardDrawn"),
        (DRAGONS, "PileReshuffled", {"stock": ["JK"]}, "shuffles", '"stock":["JK"]'),
        (DRAGONS, "TailCut", {"cut": "??"}, "actions", "TailCut"),
    ],
)
def test_a_rewritten_event_fails(game, event_type, changes, check, words):
    export = game.export()
    record = first(export, event_type)
    record["event"] |= changes
    found = fault(export, game)
    assert (found.name, found.version) == (check, record["version"])
    assert words in found.detail


def test_every_illegal_card_fails_where_it_was_played():
    tried = 0
    for table, record in tables(SNOOZER):
        if type(record.event).__name__ == "CardPlayed":
            seat = record.event.seat
            legal = {action.card for action in table.ruleset.legal(table.state, seat)}
            for card in sorted({*table.state.hands[seat], table.state.stock[0]} - legal):
                export = SNOOZER.export()
                export["records"][record.version - 1]["event"]["card"] = card
                found = fault(export, SNOOZER)
                assert (found.name, found.version) == ("actions", record.version)
                tried += 1
    assert tried > 60


@pytest.mark.parametrize("game", [SNOOZER, DRAGONS, eventful("toy", 2)], ids=lambda game: game.id)
def test_a_deal_that_the_seed_does_not_give_fails_and_the_true_one_is_named(game):
    export = game.export()
    record = first(export, "Dealt")
    stock = record["event"]["stock"]
    true_top = f'"stock":["{stock[0]}","{stock[1]}"'
    stock.reverse()
    found = fault(export, game)
    assert (found.name, found.version) == ("shuffles", record["version"])
    assert true_top in found.detail.partition("but found")[0]


def test_a_players_entropy_cannot_be_swapped():
    export = SNOOZER.export()
    first(export, "PlayerJoined", player="p_bo")["event"]["entropy"] = "other"
    assert fault(export, SNOOZER).name == "shuffles"


@pytest.mark.parametrize(("seconds", "valid"), [(0, True), (-0.001, False)])
def test_a_time_out_may_come_at_its_deadline_and_no_sooner(seconds, valid):
    draft = new_draft("snoozer", ["me", "bot", "bot", "bot"])
    draft.move_bots(3)
    draft.now = due = clock.deadline(draft.table)
    draft.run_clock()
    draft.append(seating.abort(draft.table, draft.seed))
    export = played(draft).export()
    first(export, "TurnTimedOut")["at"] = later(due, seconds)
    report = report_on(rechained(export, draft.seed))
    assert report.valid is valid
    assert valid or (report.checks[0].name == "time_outs" and due in report.checks[0].detail)


@pytest.mark.parametrize(
    "at", ["2026-01-15T09:59:59.999Z", "2027-01-01T00:00:00Z", "9999-12-31T23:59:59.999Z"]
)
def test_a_time_must_be_in_order_in_range_and_in_its_one_spelling(at):
    export = SNOOZER.export()
    export["records"][-1]["at"] = at
    found = fault(export, SNOOZER)
    assert (found.name, found.version) == ("records", len(SNOOZER.records))


def test_a_bot_may_make_any_legal_move_but_never_surrenders():
    game = called_off("snoozer", "aborted", moves=1)
    for move in ({"type": "Passed"}, {"type": "Bid", "points": 36}):
        export = game.export()
        record = export["records"][-2]
        record["event"] = move | {"seat": record["event"]["seat"]}
        assert report_on(rechained(export, game.seed)).valid

    game = called_off("dragons_tail", "aborted", moves=1)
    table, _ = list(tables(game))[-1]
    (seat,) = table.turn
    surrender = {"type": "Surrendered", "seat": seat, "cards": table.state.hands[seat]}
    assert (
        "no bot does that" in fault(with_event_after(game, table.version, surrender), game).detail
    )


def test_a_bot_cannot_slip_into_one_reserved_seat():
    draft = new_draft("snoozer", ["p_bo", "open", "open", "open"])
    draft.append([PlayerJoined(0, "bot:heuristic", "")])
    draft.append(seating.join(draft.table, "p_cy", 1, ""))
    draft.append(seating.abort(draft.table, draft.seed))
    assert fault(played(draft).export(), played(draft)).version == 3


@pytest.mark.parametrize(("reason", "winners"), [("cancelled", []), ("target", [0, 2])])
def test_a_game_in_play_can_only_be_ended_by_an_abort(reason, winners):
    game = called_off("snoozer", "aborted", moves=7)
    export = game.export()
    export["records"][-1]["event"] |= {"reason": reason, "winners": winners}
    assert fault(export, game).version == len(game.records)


def test_nothing_follows_the_end():
    export = with_event_after(SNOOZER, len(SNOOZER.records), {"type": "Passed", "seat": 0})
    assert "expected nothing after GameEnded" in fault(export, SNOOZER).detail


def test_another_seed_fails_the_commitment():
    export, seed = SNOOZER.export(), bytes(32)
    export["records"][-1]["event"]["seed"] = seed.hex()
    assert report_on(rechained(export, seed)).checks[0].name == "commitment"
