import re
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner

from tailcut_domain.table.state import is_bot
from tailcut_service.cli import main
from tailcut_service.exports.audits import stored_export
from tailcut_service.exports.feed import endings
from tailcut_service.simulation.demo import fill_demo
from tailcut_service.store.store import Store


def simulate(arguments, *more, status=0):
    result = CliRunner().invoke(main, ["simulate", *arguments.split(), *more])
    assert result.exit_code == status, result.output
    return result.output


def row(output, label):
    return re.search(rf"^{re.escape(label)} +(.*)$", output, re.MULTILINE)[1].split()


def audited_games(store):
    """The games, in the order in which they ended."""
    ids = [ending.game for ending in endings(store)]
    assert all(stored_export(store, game).audit(store).valid for game in ids)
    tables = [store.log.game(game).folded() for game in ids]
    assert all(table.status == "finished" and not table.setup.practice for table in tables)
    assert all(table.setup.visibility == "public" for table in tables)
    return tables


def test_the_seed_decides_the_games_whatever_the_number_of_jobs():
    alone = simulate("dragons_tail --games 75 --jobs 1")
    assert simulate("dragons_tail --games 75 --jobs 2") == alone
    assert row(simulate("dragons_tail --games 75 --jobs 1 --seed x"), "Moves") != row(
        alone, "Moves"
    )


def test_options_and_bots_that_repeat_round_the_table():
    output = simulate(
        "snoozer --games 10 --bots bot:random,heuristic --option max_rounds=1",
        *("--option", "full_deal=False", "--option", "failed_bid=lose_bid"),
    )
    assert "failed_bid=lose_bid" in output
    assert "Seats 0 and 2 (random)" in output and "Seats 1 and 3 (heuristic)" in output
    assert row(output, "round_limit") == ["10", "100.0%", "72.2%", "to", "100.0%"]
    assert row(output, "Moves") == ["29.0", "29", "29", "29"]


def test_mixed_bots_are_compared_by_seat_when_roles_are_drawn():
    output = simulate("dragons_tail --games 9 --seats 2 --bots heuristic,random")
    assert int(row(output, "Seat 0 (heuristic)")[0]) + int(row(output, "Seat 1 (random)")[0]) == 9


def test_stored_games_are_those_summarised_and_a_second_run_adds_only_new_ones(database):
    command = "dragons_tail --bots dragon=random --jobs 1"
    assert "Stored 12 games" in simulate(command, "--games", "12", "--database", database)
    output = simulate(command, "--games", "21", "--jobs", "2", "--database", database)
    assert "Stored 9 games" in output and "12 were there already" in output
    assert output.startswith(simulate(command, "--games", "21"))
    with Store(database) as store:
        tables = audited_games(store)
    for table in tables:
        random_seats = [s for s, chair in enumerate(table.chairs) if chair.player == "bot:random"]
        assert tuple(random_seats) == table.state.dragons
    slain = sum(table.outcome.reason == "head_slain" for table in tables)
    assert row(output, "Peasants (heuristic)")[:2] == [str(slain), f"{slain / 21:.1%}"]
    lengths = sorted(table.state.turns for table in tables)
    assert row(output, "Moves") == [f"{sum(lengths) / 21:.1f}", *map(str, lengths[1::9])]


def test_the_servers_database_variable_stores_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TAILCUT_DATABASE", str(tmp_path / "tailcut.db"))
    simulate("dragons_tail --games 1")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("poker", "snoozer, dragons_tail"),
        ("snoozer --seats 3", "4 to 7 seats"),
        ("snoozer --games 0", "--games"),
        ("snoozer --jobs 0", "--jobs"),
        ("snoozer --seed \udcff", "printable"),
        ("snoozer --option target", "NAME=VALUE"),
        ("snoozer --option target=many", "target"),
        ("snoozer --option target=5 --option target=6", "once"),
        ("snoozer --option colour=red", "Its options: teams"),
        ("snoozer --bots clever", "bot:heuristic"),
        ("snoozer --bots random,", "no bot ''"),
        ("snoozer --bots random,random,random,random,random", "5 bots for 4 seats"),
        ("snoozer --bots dragon=random", "by seat"),
        ("dragons_tail --bots knight=random", "dragon, peasant"),
        ("dragons_tail --bots dragon=random,random", "not both"),
    ],
)
def test_a_mistake_is_explained_before_a_database_is_made(arguments, advice, tmp_path):
    assert advice in simulate(arguments, "--database", str(tmp_path / "new.db"), status=2)
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a database. " * 20)
    assert simulate("snoozer --database", str(notes), status=1).count("\n") == 1
    assert notes.read_text() == "Not a database. " * 20


def test_the_demo_fills_an_empty_database_once(database):
    with Store(database) as store:
        fill_demo(store, games=24)
        tables = audited_games(store)
        seated = [chair for table in tables for chair in table.chairs if not is_bot(chair.player)]
        names = [player.name for player in store.players.by_ids({c.player for c in seated})]
    assert len(names) == 6 and all(name.startswith("Demo ") for name in names)
    assert not any(chair.automated for chair in seated)
    assert {table.ruleset.name for table in tables} == {"snoozer", "dragons_tail"}
    ends = [datetime.fromisoformat(table.at) for table in tables]
    assert ends == sorted(ends) and ends[0] + timedelta(weeks=3) < ends[-1] < datetime.now(UTC)
