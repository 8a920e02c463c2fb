"""Which files `tailcut query` and `tailcut dataset` read, and how a query's values are printed."""

import json
import shutil
import subprocess
from datetime import datetime, timedelta

import pytest

from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tests.projections.games import played
from tests.released.code import check_out
from tests.service.archives import as_lines, run
from tests.service.past import ordinary
from tests.service.test_dataset import _installed, rows, write  # noqa: F401

GAMES = [
    ordinary(number, "snoozer", ["bot"] * 4, options={"max_rounds": 2}).export()
    for number in (1, 13, 2)
]
COUNT = "SELECT count(*) AS n FROM seats"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A dataset of two games that no test changes."""
    write(folder := tmp_path_factory.mktemp("dataset"), "-", stdin=as_lines(*GAMES[:2]))
    return folder


@pytest.fixture
def folder(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "out")


def failure(*arguments, **details):
    done = run(*arguments, **details)
    assert done.exit_code and not done.stdout
    return done.stderr


@pytest.mark.parametrize("place", ["seats=5/out", "month=1999-01/out", "data[1]", "dat?1", "d*"])
def test_the_folders_name_changes_no_answer(sound, tmp_path, place):
    write(tmp_path / "data1", "-", stdin=as_lines(GAMES[2]))
    for file in (tmp_path / "data1/games").rglob("*.parquet"):  # As if it had begun as a copy.
        file.rename(file.with_name(next((sound / "games").rglob("*.parquet")).name))
    folder = shutil.copytree(sound, tmp_path / place)
    assert rows(folder, "SELECT game, seats, month FROM games") == [
        {"game": it["id"], "seats": 4, "month": "2026-01"} for it in GAMES[:2]
    ]


def test_files_that_other_programs_leave_are_not_read(folder):
    for file in list(folder.rglob("*.parquet")):
        shutil.copy(file, file.with_stem(f"{file.stem} (1)"))
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
    shutil.copytree(folder / "seats/month=2026-01", folder / "seats/month=2026-01 copy")
    assert rows(folder, COUNT) == [{"n": 8}] and len(rows(folder, "FROM players")) == 1
    assert "Added 1 game to" in write(folder, "-", stdin=as_lines(*GAMES))
    assert rows(folder, COUNT) == [{"n": 12}]


@pytest.mark.parametrize("table", ["games", "seats", "moves"])
def test_a_missing_table_stops_both_commands(folder, table):
    shutil.rmtree(folder / table)
    assert "Files are missing" in failure("query", folder, COUNT)
    assert "Files are missing" in write(folder, "-", stdin=as_lines(*GAMES), status=1)


def test_a_batch_that_is_being_moved_into_place_is_left_out_until_it_is_whole(folder):
    before = set(folder.glob("games/*/*"))
    write(folder, "-", stdin=as_lines(*GAMES))
    (last,) = set(folder.glob("games/*/*")) - before
    unplaced = folder / ".tailcut/written" / f"{last.relative_to(folder)}.part"
    unplaced.parent.mkdir(parents=True)
    last.rename(unplaced)
    assert rows(folder, COUNT) == [{"n": 8}]
    assert "which now has 3." in write(folder, "-", stdin=as_lines(*GAMES))
    assert rows(folder, COUNT) == [{"n": 12}]


def test_missing_names_stop_a_query_until_the_next_run(folder):
    shutil.rmtree(folder / "players")
    assert "players.parquet is missing" in failure("query", folder, "FROM players")
    write(folder, "-", stdin=as_lines(*GAMES))
    assert len(rows(folder, "FROM players")) == 1


@pytest.mark.parametrize(("table", "size"), [("games", 0), ("snoozer_plays", 900), ("players", 99)])
def test_both_commands_name_a_truncated_file(folder, table, size):
    (file,) = (folder / table).rglob("*.parquet")
    file.write_bytes(file.read_bytes()[:size])
    assert str(file) in failure("query", folder, f"SELECT count(*) FROM {table}")
    assert f"{file} is damaged" in write(folder, "-", stdin=as_lines(*GAMES), status=1)


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        ("INTERVAL 90 MINUTE", "01:30:00"),
        ("max(ended_at) - min(ended_at) FROM games", "00:00:00"),
        ("(1, 2)", "(1, 2)"),
        ("[(1, 'a'), NULL]", ["(1, a)", None]),
        ("'infinity'::TIMESTAMPTZ", "infinity"),
        ("'12000-01-01'::DATE", "12000-01-01"),
        ("max(ended_at) FROM games", "2026-01-29T12:00:00.000Z"),
        ("'2026-01-01 00:00:00.000001'::TIMESTAMP", "2026-01-01T00:00:00.000001"),
        ("1 / 0", "inf"),
        ("0.1::FLOAT", 0.1),
        ("[sum(seats)] FROM games", [8]),
        (f"{2**128 - 1}::UHUGEINT", 2**128 - 1),
        ("{'wait': INTERVAL 1 DAY, 'won': true}", {"wait": "1 day", "won": True}),
        ("histogram(seats) FROM games", [[4, 2]]),
        ("'101'::BIT", "101"),
    ],
)
def test_a_value_is_printed_as_it_is(sound, value, printed):
    assert [[*it.values()] for it in rows(sound, f"SELECT {value}")] == [[printed]]


def test_every_format_keeps_a_long_decimal_and_an_interval(sound):
    for form in ("table", "csv", "json"):
        sql = "SELECT 12345678901234567890.123456789 AS a, INTERVAL 90 MINUTE AS b"
        last = run("query", sound, sql, "--format", form).stdout.strip("]\r\n").splitlines()[-1]
        assert "12345678901234567890.123456789" in last and "01:30:00" in last


def test_sql_comes_from_an_argument_a_file_or_standard_input(sound, tmp_path):
    sql = f"-- a comment, -h=é\r\nCREATE TABLE t AS {COUNT};\r\nFROM t; -- the end"
    (file := tmp_path / "count.sql").write_text(sql, "utf-8-sig")
    for source in ([sql], ["--file", file], ["-"], []):
        done = run("query", sound, *source, "--format", "json", stdin=file.read_bytes())
        assert json.loads(done.stdout) == [{"n": 8}]
    file.write_text(sql, "utf-16")
    assert "Save it as UTF-8" in failure("query", sound, "--file", file)
    assert "No such file" in failure("query", sound, "--file", tmp_path / "absent.sql")
    assert "not both" in failure("query", sound, sql, "--file", file)
    assert "Give a query" in failure("query", sound, "-- nothing")
    assert "--formt" in failure("query", sound, sql, "--formt=csv")
    assert "boom" in failure("query", sound, "SELECT error('boom'); SELECT 1")


def test_rounds_have_seats_and_a_join_to_games_still_finds_one_such_column(sound):
    joined = "FROM snoozer_rounds AS r JOIN games AS g USING (game, month)"
    assert rows(sound, "SELECT DISTINCT seats FROM snoozer_rounds") == [{"seats": 4}]
    assert rows(sound, f"SELECT DISTINCT seats {joined}") == [{"seats": 4}]
    assert rows(sound, joined)[0]["seats"] == 4
    assert rows(sound, f"{joined}; SELECT DISTINCT seats FROM snoozer_rounds") == [{"seats": 4}]
    both = run("query", sound, f"SELECT DISTINCT r.seats, g.seats {joined}", "--format", "csv")
    assert both.stdout.split() == ["seats,seats", "4,4"]


def test_a_move_has_its_time_its_think_time_and_its_maker(tmp_path):
    """Ada takes 1.5 s over each move and misses one turn. A bot takes a quarter of a second."""
    draft = Draft.new_game(
        "g_timed",
        RULESETS.find("snoozer"),
        ["bot", "me", "bot", "bot"],
        creator="p_ada",
        seed=practice_seed(""),
        now="2026-01-01T00:00:00.000Z",
        options={"max_rounds": 1, "full_deal": True},
        turn_seconds=60,
    )
    expected, last_move_of, called_at = [], {}, None
    while turn := draft.table.turn:
        seat, began, version = turn[0], draft.now, draft.table.version + 1
        if draft.table.ruleset.view(draft.table.state, seat).phase == "discard":
            called_at = called_at or began
            began = max(called_at, last_move_of.get(seat, ""))  # All the seats discard at once.
        misses = seat == 1 and seat not in last_move_of
        draft.now = last_move_of[seat] = later(draft.now, 61 if misses else [0.25, 1.5][seat == 1])
        if misses:
            draft.run_clock()
        else:
            draft.append(play.bot_move(draft.table, seat, draft.seed))
        took = datetime.fromisoformat(draft.now) - datetime.fromisoformat(began)
        think_ms = took // timedelta(milliseconds=1)
        expected.append([version + misses, seat, draft.now, think_ms, seat != 1 or misses])
    write(tmp_path, "-", stdin=as_lines(played(draft).export()))
    found = rows(tmp_path, "SELECT version, seat, made_at, think_ms, by_bot FROM moves")
    assert [[*it.values()] for it in found] == expected
    assert {250, 1_500, 61_000} < {it["think_ms"] for it in found}


@pytest.mark.slow
def test_a_dataset_of_the_last_release_is_read_and_added_to_as_it_is(tmp_path):
    import polars as pl

    released, out = check_out("4b1f079", tmp_path), tmp_path / "out"
    subprocess.run(
        [*released, "dataset", out, "-"], input=as_lines(*GAMES[:2]), text=True, check=True
    )
    everything = (
        "SELECT *, [ended_at::DATE], 1.50, sum(bid) OVER (), MAP {1: 0.5::DOUBLE} FROM "
        "snoozer_rounds JOIN games USING (game, month) ORDER BY game, round"
    )
    command = ["query", out, everything, "--format", "csv"]
    assert run(*command).stdout_bytes == subprocess.check_output([*released, *command])
    advice = "To get them, run tailcut dataset with a new folder."
    for sql in ("FROM moves", "SELECT seats FROM snoozer_rounds", "FROM snoozer_scores"):
        assert advice in failure("query", out, sql)
    output = write(out, "-", stdin=as_lines(*GAMES))
    assert "Added 1 game to" in output and advice in output
    assert rows(out, COUNT) == [{"n": 12}]
    assert pl.read_parquet(out / "snoozer_rounds/**/*.parquet").height == 6
