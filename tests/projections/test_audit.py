"""Honest games pass, and any tampering fails at the record that was touched."""

import copy
import random

import pytest

from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_projections.audit import audit, receipt_version
from tailcut_projections.export import UnverifiedExport
from tests.projections.games import REGISTRY, assorted, eventful, organised, rechained, report_on

every_game = pytest.mark.parametrize("game", assorted(), ids=lambda game: game.id)

ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 3, 99, 1.0, 10**30, float("inf")),
    *("", "AS", "??", "bot:", "me", "\ud800", "\0", "0001-01-01T00:00:00.000Z"),
    *([], [[]], ["AS"], [None], {}, {"type": "GameStarted"}, {"type": []}),
]


def places_in(value):
    """Every container and key at or below this value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def damage(target, dice):
    """Change, add or remove one value somewhere inside."""
    parent, key = dice.choice(list(places_in(target)))
    old, roll = parent[key], dice.random()
    if roll < 0.15:
        del parent[key]
    elif roll < 0.25 and isinstance(parent, dict):
        parent["note"] = 1
    elif roll < 0.5 and type(old) is int:
        parent[key] = dice.choice([float(old), bool(old), str(old), old + 1])
    else:
        parent[key] = copy.deepcopy(dice.choice([v for v in ODD_VALUES if repr(v) != repr(old)]))


@every_game
def test_an_honest_game_passes_every_check(game):
    report = report_on(game.export())
    assert report.valid
    assert [check.name for check in report.checks if check.ok] == [
        *("records", "commitment", "chain", "shuffles", "actions", "automatic_events"),
        *("bot_entropy", "time_outs"),
    ]


def test_long_runs_of_accidents_pass_and_hold_every_kind_of_event():
    games = [eventful("dragons_tail", 2 + number % 9, number) for number in range(30)]
    games += [eventful("snoozer", 4 + n, n, max_rounds=3, full_deal=n < 2) for n in range(4)]
    games.append(organised())
    assert [game.id for game in games if not report_on(game.export()).valid] == []
    seen = {type(record.event) for game in games for record in game.records}
    assert seen == {*TABLE_EVENTS, *(kind for game in games for kind in game.ruleset.events)}


@every_game
def test_any_change_to_a_record_fails_at_that_record(game):
    dice, export = random.Random(game.id), game.export()
    honest = export["records"]
    for _ in range(80):
        index = dice.choice([0, len(honest) - 1, *dice.sample(range(len(honest)), 4)])
        changed = copy.deepcopy(honest[index])
        damage(changed, dice)
        report = report_on(export | {"records": [*honest[:index], changed, *honest[index + 1 :]]})
        assert not report.valid, changed
        assert report.checks[0].version == index + 1, (changed, report)
        assert report.checks[0].detail.startswith(f"Record {index + 1}: expected ")


@every_game
def test_any_insertion_removal_or_reordering_fails(game):
    dice, export = random.Random(game.id), game.export()
    for _ in range(30):
        records = [dict(record) for record in export["records"]]
        one, other = dice.sample(range(len(records)), 2)
        match dice.choice(["insert", "remove", "swap", "cut short"]):
            case "insert":
                records.insert(one + 1, dict(records[other]))
            case "remove":
                del records[one]
            case "swap":
                records[one], records[other] = records[other], records[one]
            case "cut short":
                del records[one:]
        assert not report_on(export | {"records": records}).valid
        for version, record in enumerate(records, 1):
            record["version"] = version
        assert not report_on(export | {"records": records}).valid


@every_game
def test_a_forger_who_knows_the_seed_gets_past_only_with_another_legal_game(game):
    """Only what players choose freely can be rewritten, and then no later receipt holds."""
    dice, export = random.Random(game.id), game.export()
    for _ in range(60):
        records = [dict(record) for record in export["records"]]
        record = dice.choice([records[0], *dice.sample(records, 4)])
        honest, record["event"] = record["event"], copy.deepcopy(record["event"])
        damage(record["event"], dice)
        if report_on(rechained(export | {"records": records}, game.seed)).valid:
            assert honest["type"] in ("GameCreated", "PlayerJoined", "Bid"), (honest, record)
            assert (
                receipt_version(UnverifiedExport(game.id, {}, records), game.records[-1].hash)
                is None
            )


@pytest.mark.parametrize("value", ODD_VALUES, ids=ascii)
def test_nonsense_in_place_of_records_is_reported(value):
    export = eventful("toy", 2).export()
    assert not report_on(export | {"records": [value]}).valid
    assert not report_on(export | {"records": [*export["records"], value]}).valid


@pytest.mark.parametrize("depth", [200, 900, 5000])
@pytest.mark.parametrize("index", [0, 1])
def test_bottomless_nesting_is_reported(depth, index):
    export, nested = eventful("toy", 2).export(), []
    for _ in range(depth):
        nested = [nested]
    export["records"][index]["event"]["options"] = {"rounds": nested}
    assert report_on(export).checks[0].version == index + 1


@pytest.mark.parametrize("game_id", ["g_other", "", "a b", "\ud800", "g\0"], ids=ascii)
def test_a_game_is_bound_to_its_id(game_id):
    report = report_on(eventful("toy", 2).export() | {"id": game_id})
    assert (report.valid, report.checks[0].version) == (False, 1)


def test_checks_that_were_cut_short_are_not_reported_as_passed():
    export = eventful("toy", 2).export()
    del export["records"][3]
    assert [(check.name, check.ok) for check in report_on(export).checks] == [
        ("records", False),
        ("commitment", True),
    ]


def test_a_receipt_names_its_record():
    game = eventful("toy", 2)
    claim = UnverifiedExport(game.id, {}, game.export()["records"])
    assert receipt_version(claim, game.records[6].hash) == 7
    assert receipt_version(claim, "0" * 64) is None


def test_an_unfinished_game_is_checked_with_its_stored_seed():
    game = eventful("snoozer", 4, max_rounds=2)
    records = game.export()["records"]
    dealt = next(record["version"] for record in records if record["event"]["type"] == "Dealt")
    in_play = UnverifiedExport(game.id, {}, records[:dealt])
    assert audit(in_play, REGISTRY, game.seed.hex()).valid
    assert not audit(in_play, REGISTRY).valid
    assert not audit(in_play, REGISTRY, "00" * 32).valid
    lost_its_end = audit(UnverifiedExport(game.id, {}, records[:-1]), REGISTRY, game.seed.hex())
    assert lost_its_end.checks[0].detail.endswith("expected GameEnded, but the records stop.")
