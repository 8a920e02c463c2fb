"""`tailcut verify` and `tailcut replay`."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tailcut_service.store.store import Store
from tests.projections.games import eventful, first, rechained
from tests.servers import TAILCUT, clean_environment, on_a_terminal, tailcut
from tests.service.archives import as_lines, run, store_games

SNOOZER = eventful("snoozer", 4, max_rounds=2)
DRAGONS = eventful("dragons_tail", 4, 1)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forged = SNOOZER.export()
    first(forged, "RoundScored")["event"]["totals"] = [99, 0]
    good = as_lines(SNOOZER.export(), DRAGONS.export())
    (tmp_path / "good").write_text(good)
    (tmp_path / "cut").write_text(good[:-50])
    (tmp_path / "forged").write_text("\n" + as_lines(rechained(forged, SNOOZER.seed)))


def test_honest_games_exit_with_0(files):
    done = run("verify", "good")
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        f"{SNOOZER.id}: valid, {len(SNOOZER.records)} records",
        f"{DRAGONS.id}: valid, {len(DRAGONS.records)} records",
        "2 games: 2 valid, 0 not.",
    ]


def test_a_forgery_exits_with_1_and_names_the_record(files):
    done, honest = run("verify", "forged", "good"), first(SNOOZER.export(), "RoundScored")
    heading, fault, *_, summary = done.stdout.splitlines()
    assert (done.exit_code, heading) == (1, f"{SNOOZER.id}: INVALID (forged, line 2 (game 1))")
    assert fault.startswith(f"  automatic_events: Record {honest['version']}: expected ")
    assert json.dumps(honest["event"], sort_keys=True, separators=(",", ":")) in fault
    assert summary == "3 games: 2 valid, 1 not."


@pytest.mark.parametrize("command", ["verify", "replay"])
@pytest.mark.parametrize(
    ("name", "message"),
    [("cut", "cut, line 2 (game 2)"), ("absent", "No such file"), (".", "Is a directory")],
)
def test_an_unreadable_file_exits_with_2_and_the_next_is_read(files, command, name, message):
    done = run(command, name, "forged", "good")
    assert done.exit_code == 2
    assert message in done.stderr
    assert DRAGONS.id in done.stdout


def test_a_receipt_must_be_in_a_valid_game(files):
    early, late = SNOOZER.records[8].hash, DRAGONS.records[-1].hash
    done = run("verify", "good", "--receipt", early.upper(), "--receipt", late)
    assert done.exit_code == 0
    assert f"The receipt {early} holds: it is the hash of record 9." in done.stdout
    for file, receipt in (("good", "0" * 64), ("forged", early)):
        done = run("verify", file, "--receipt", receipt)
        assert done.exit_code == 1
        assert f"The receipt {receipt} FAILS" in done.stdout
    for cut_off in ("", early[:-1]):
        done = run("verify", "good", "--receipt", cut_off)
        assert (done.exit_code, "64 hex digits" in done.stderr) == (2, True)


def test_a_receipt_exposes_a_rewritten_game_that_is_legal():
    rewritten = SNOOZER.export()
    first(rewritten, "PlayerJoined", entropy="gone")["event"]["entropy"] = "other"
    text = as_lines(rechained(rewritten, SNOOZER.seed))
    assert run("verify", stdin=text).exit_code == 0
    assert run("verify", "--receipt", SNOOZER.records[20].hash, stdin=text).exit_code == 1


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_nothing_in_a_file_reaches_the_terminal_as_a_control(command):
    odd = SNOOZER.export()
    odd["records"][9]["event"]["\x9b2J"] = "\u202e"
    names = SNOOZER.export() | {"players": {"p_ada": "\x1b[2J\ud800"}}
    done = run(command, stdin=as_lines(odd, SNOOZER.export() | {"id": "\x1b]0;x\a"}, names))
    assert done.exit_code == 1
    assert done.output.replace("\n", "").isprintable()


def test_a_real_pipe_and_a_terminal_that_lacks_the_letters():
    packed = gzip.compress(as_lines(SNOOZER.export()).encode("utf-16"))
    environment = clean_environment() | {"PYTHONIOENCODING": "ascii"}
    done = tailcut("replay", "-", input=packed, text=False, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\xc7y \u9f8d takes seat 2." in done.stdout


def test_progress_shows_on_a_terminal_and_stays_out_of_the_output(files):
    output, shown = on_a_terminal("verify", "good")
    assert output == run("verify", "good").stdout
    assert b"Verifying" in shown
    assert b"2 games" in shown


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(files):
    with Path("/dev/full").open("wb") as full:
        command, buffered = [*TAILCUT, "replay", "good"], os.environ | {"PYTHONUNBUFFERED": ""}
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, env=buffered)
    assert done.returncode == 70
    assert done.stderr == b"Error: Cannot write the output: No space left on device.\n"


def test_replay_takes_a_viewer(files):
    assert run("replay", "good").stdout.count("with all cards shown") == 2
    assert run("replay", "good", "--viewer", "1").stdout.count("as Bo saw it") == 2
    assert "Bo holds" not in run("replay", "good", "--viewer", "spectator").stdout
    for viewer in ("4", "-1", "Bo"):
        done = run("replay", "good", "--viewer", viewer)
        assert (done.exit_code, done.stdout) == (2, "")
        assert "--viewer" in done.stderr


def test_replay_does_not_tell_a_forgery(files):
    done = run("replay", "forged")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "forged, line 2 (game 1): this game fails the audit. Record " in done.stderr


def test_a_database_is_audited_with_its_unfinished_games(database):
    dealt = first(DRAGONS.export(), "CardDrawn")["version"]
    store_games(database, SNOOZER, DRAGONS._replace(records=DRAGONS.records[:dealt]))
    done = run("verify", "--receipt", DRAGONS.records[3].hash, "--database", database)
    assert done.exit_code == 0
    assert f"{DRAGONS.id}: valid so far, {dealt} records" in done.stdout
    assert done.stdout.endswith("2 games: 2 valid, 0 not.\n")


@pytest.mark.parametrize(
    ("version", "change"),
    [
        (1, None),
        (20, None),
        (len(SNOOZER.records), None),
        (20, lambda row: row.replace(b'"type"', b'"note":1,"type"')),
        (20, lambda row: row[:30] + b"\xff"),
    ],
)
def test_a_damaged_row_is_found(database, version, change):
    store_games(database, SNOOZER, DRAGONS)
    where = "WHERE originator_id = ? AND originator_version = ?"
    with Store(database) as store:
        (row,) = store.log.read(SNOOZER.id, version - 1, version)
        with store.database.transaction() as sql:
            if change:
                sql.run(
                    f"UPDATE stored_events SET state = ? {where}",
                    [change(row), SNOOZER.id, version],
                )
            else:
                sql.run(f"DELETE FROM stored_events {where}", [SNOOZER.id, version])
    done = run("verify", "--database", database)
    assert done.exit_code == 1
    assert f": Record {version}: expected " in done.stdout.partition("INVALID\n")[2].splitlines()[0]
    assert done.stdout.endswith("2 games: 1 valid, 1 not.\n")
    assert DRAGONS.id in run("export", "--database", database).stdout


def test_the_environment_never_turns_verify_from_what_it_is_given(files):
    piped = run("verify", stdin=Path("forged").read_text(), TAILCUT_DATABASE="absent.db")
    assert (piped.exit_code, "INVALID" in piped.stdout) == (1, True)
    assert run("verify", "good", TAILCUT_DATABASE="absent.db").exit_code == 0
    assert run("verify", "good", "--database", "absent.db").exit_code == 2
    done = run("verify", "--database", "absent.db")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "There is no database at absent.db" in done.stderr


def test_a_number_that_overflows_does_not_pass_for_null():
    export = as_lines(SNOOZER.export())
    forged = re.sub(r'("reserved": \[[^]]*?)null', r"\g<1>1e999", export)
    assert forged != export
    done = run("verify", stdin=forged)
    assert (done.exit_code, "overflow" in done.stderr) == (2, True)
