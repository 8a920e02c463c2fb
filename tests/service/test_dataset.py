"""`tailcut dataset` and `tailcut query`, held against the HTTP figures and a recount."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import BACKENDS
from tests.programs import unavailable
from tests.servers import ROOT, Server, on_a_terminal
from tests.service.archives import as_lines, exported, run, store_games, tamper
from tests.service.past import counted, ordinary, store_past
from tests.service.recount import Recount

pytestmark = pytest.mark.slow

MANUAL = (ROOT / "docs/dataset.md").read_text()
SCORES = ("won", "change", "totals")
SUBJECTS = {
    "results": "seats",
    "snoozer": "snoozer_rounds",
    "dragons_tail": "dragons_tail_games",
    "dragons_tail_moves": "dragons_tail_moves",
}


@pytest.fixture(autouse=True, scope="module")
def _installed():
    if "needs the extra" in run("dataset", "--columns").output:
        unavailable("pip install 'tailcut[data]'")


@pytest.fixture(scope="module", params=BACKENDS)
def past(request, new_database, tmp_path_factory):
    """A server, its recount, and the dataset from its database."""
    with Server(store_past(new_database(request.param))) as server:
        folder = tmp_path_factory.mktemp("dataset")
        assert f"Added {len(counted())} games" in write(folder, "--database", server.database)
        yield server, Recount(server.spectator), folder


@pytest.fixture(scope="module")
def exports(new_database):
    return exported(store_past(new_database("sqlite")))


def write(folder, *source, status=0, **details):
    done = run("dataset", folder, "--jobs", 1, *source, **details)
    assert done.exit_code == status, done.output
    return done.output


def rows(folder, sql):
    done = run("query", folder, sql, "--format", "json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def contents(folder):
    """A digest of each table, whatever the order of its rows."""
    tables = re.findall(r"^### (\w+)", MANUAL, re.MULTILINE)
    digests = (f"SELECT '{it}', count(*), sum(hash(t)) FROM {it} AS t" for it in tables)
    return rows(folder, " UNION ALL ".join(digests) + " ORDER BY 1")


@pytest.mark.parametrize("subject", SUBJECTS)
def test_the_facts_are_those_of_the_recount_and_of_the_api(past, subject):
    _, recount, folder = past
    recount.check_facts(subject)
    found = rows(folder, f"FROM {SUBJECTS[subject]} JOIN games USING (game, month)")
    names = [it for it in recount.facts[subject][0] if it not in ("name", "partner_name")]

    def spelt(facts):
        return sorted(str([fact[name] for name in names]) for fact in facts)

    assert spelt(found) == spelt(recount.facts[subject])
    assert all(fact["ended_at"].startswith(fact["month"]) for fact in found)


def test_hands_bids_plays_options_and_names_are_those_of_the_exports(past):
    _, recount, folder = past
    wanted = {"hands": [], "bids": [], "plays": []}
    for export in recount.exports:
        number = 0
        for event in (record["event"] for record in export["records"]):
            kind, seat = event["type"], event.get("seat")
            if kind == "RoundStarted":
                number, trick = event["round"], 1
            elif number and kind == "Dealt":
                wanted["hands"] += [[export["id"], number, *it] for it in enumerate(event["hands"])]
            elif number and kind in ("Bid", "Passed"):
                wanted["bids"].append([export["id"], number, seat, event.get("points")])
            elif kind == "CardPlayed":
                wanted["plays"].append([export["id"], number, seat, trick, event["card"]])
            elif kind == "TrickWon":
                trick += 1
    for table, columns in {"hands": "cards", "bids": "points", "plays": "trick, card"}.items():
        found = rows(folder, f"SELECT game, round, seat, {columns} FROM snoozer_{table}")
        assert sorted(str([*it.values()]) for it in found) == sorted(map(str, wanted[table]))
    games = {it["game"]: it for it in rows(folder, "FROM games")}
    for export in recount.exports:
        assert export["records"][0]["event"]["options"].items() <= games[export["id"]].items()
    names = {it["player"]: it["name"] for it in rows(folder, "FROM players")}
    assert names == {it["player"]: it["name"] for it in recount.facts["results"]}
    assert not rows(folder, "FROM snoozer_hands WHERE len(cards) - len(discards) <> 6")
    takers = "SELECT sum(took_trick::int) AS n FROM snoozer_plays GROUP BY game, round, trick"
    assert {it["n"] for it in rows(folder, takers)} == {1}


def test_moves_and_running_totals_are_those_of_the_exports(past):
    _, recount, folder = past
    records = {(it["id"], at["version"]): at for it in recount.exports for at in it["records"]}
    for move in (moves := rows(folder, "FROM moves")):
        record = records[move["game"], move["version"]]
        assert (move["made_at"], move["event"]) == (record["at"], record["event"]["type"])
        assert move["seat"] == record["event"]["seat"]
        assert move["think_ms"] is not None or move["event"] == "Surrendered"
    by_bots = {it["game"] for it in rows(folder, "FROM games WHERE bots")}
    assert {it["game"] for it in moves if it["by_bot"]} == by_bots
    for table, key, events in (
        ("snoozer_plays", "move", "'CardPlayed'"),
        ("snoozer_bids", "move", "'Bid', 'Passed'"),
        ("dragons_tail_moves", "version", "event"),
    ):
        timed = f"(SELECT game, version, seat FROM moves WHERE event IN ({events}))"
        assert not rows(folder, f"SELECT game, {key}, seat FROM {table} EXCEPT {timed}")
    scored = [
        [game, it["event"]["round"], side, *score]
        for (game, _), it in records.items()
        if it["event"]["type"] == "RoundScored"
        for side, score in enumerate(zip(*map(it["event"].get, SCORES), strict=True))
    ]
    found = rows(folder, "SELECT * EXCLUDE month FROM snoozer_scores")
    assert scored and sorted([*it.values()] for it in found) == sorted(scored)


def test_a_server_files_and_several_workers_give_the_same_tables(past, tmp_path):
    server, _, folder = past
    write(tmp_path / "fed", "--server", server.url)
    (file := tmp_path / "games.jsonl").write_text(as_lines(*exported(server.database)))
    write(tmp_path / "read", file, file, "--jobs", 2)
    assert contents(tmp_path / "fed") == contents(tmp_path / "read") == contents(folder)
    assert "Added 0 games" in write(tmp_path / "read", "--server", server.url)


def test_the_manuals_questions_get_one_answer_both_ways(past):
    server, _, folder = past
    pairs = re.findall(
        r"```sh\ncurl \S*?(/v1/\S+)'\ntailcut query OUT (.*?)\n```", MANUAL, re.DOTALL
    )
    assert len(pairs) == 3
    for path, quoted in pairs:
        served = server.spectator.items(path.replace("ADA", "p_ada"))
        found = rows(folder, shlex.split(quoted.replace("ADA", "p_ada"))[0])
        key = next(iter(found[0]))
        served = {it[key]: it for it in served if it[key] is not None}
        assert len(found) == len(served) > 1
        for row in found:
            assert row == pytest.approx({name: served[row[key]][name] for name in row})


def test_the_manuals_polars_example_and_columns(past):
    _, recount, folder = past
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    names = {}
    exec(code.replace("OUT", str(folder)), names)
    expected = {it["lead"]: it["made_rate"] for it in recount.figures("snoozer", ["lead"])}
    assert dict(names["by_lead"].rows()) == pytest.approx(expected)
    assert run("dataset", "--columns").output.strip() in MANUAL


@pytest.mark.parametrize("flag", ["--database", "--server"])
def test_another_run_adds_only_what_is_new_and_erasure_reaches_the_names(
    new_database, start_server, tmp_path, flag
):
    server = start_server(new_database("sqlite"))
    source, zoe = (
        {"--database": server.database, "--server": server.url}[flag],
        server.register("Zoë Quist"),
    )
    assert "Added 0 games" in write(tmp_path, flag, source)
    assert rows(tmp_path, "FROM snoozer_plays") == []
    zoe.play_out(zoe.create(options={"max_rounds": 1}))
    assert "Added 1 game " in write(tmp_path, flag, source)
    assert rows(tmp_path, "FROM players WHERE name = 'Zoë Quist'")
    old_export, before = as_lines(*exported(server.database)), set(tmp_path.rglob("*.parquet"))
    zoe.request("DELETE", "/v1/me")
    store_games(server.database, ordinary(1, "dragons_tail", ["bot"] * 3))
    assert "Added 1 game " in write(tmp_path, flag, source)
    assert "Added 0 games" in write(tmp_path, "-", stdin=old_export)
    assert before < set(tmp_path.rglob("*.parquet"))
    assert rows(tmp_path, "SELECT count(*) AS n FROM seats") == [{"n": 7}]
    assert rows(tmp_path, f"SELECT name FROM players WHERE player = '{zoe.id}'") == [{"name": None}]
    assert not any(b"Quist" in it.read_bytes() for it in tmp_path.rglob("*") if it.is_file())


KILLED_AT = """
import os, pathlib, sys
from tailcut_service.dataset import build
from tailcut_service.cli import main
build._BYTES_PER_BATCH, build._GAMES_PER_TASK, steps = 1, 30, int(sys.argv.pop(1))
def count(event, arguments):
    global steps
    if event == "os.rename" or event == "open" and str(arguments[0]).endswith(".part"):
        steps -= 1
        steps or os._exit(9)
sys.addaudithook(count)
main()
"""


def test_a_kill_at_any_step_leaves_no_half_file_and_no_doubled_row(exports, tmp_path):
    (file := tmp_path / "games.jsonl").write_text(as_lines(*exports))
    write(tmp_path / "whole", file)
    for steps in (3, 31, 35, 2, 47):
        command = [sys.executable, "-c", KILLED_AT, str(steps), "dataset", tmp_path / "out", file]
        assert subprocess.call([*command, "--jobs", "1"]) == 9
        if any((tmp_path / "out").rglob("*.parquet")):
            assert not rows(tmp_path / "out", "FROM games ANTI JOIN seats USING (game)")
            assert not rows(
                tmp_path / "out", "SELECT 1 FROM seats GROUP BY game, seat HAVING count(*) > 1"
            )
    write(tmp_path / "out", file)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_damaged_game_is_left_out_until_it_is_put_right(exports, new_database, tmp_path):
    changed = json.loads(json.dumps(exports[0]))
    changed["records"][-1]["event"]["winners"] = [9]
    output = write(tmp_path, "-", stdin=as_lines(changed, *exports[1:3]), status=1)
    assert changed["id"] in output and "Added 2 games" in output
    assert "Added 1 game " in write(tmp_path, "-", stdin=as_lines(*exports[:3]))
    store_games(database := new_database("sqlite"), game := ordinary(200, "snoozer", ["bot"] * 4))
    tamper(database, game.id, 20, lambda row: None)
    assert game.id in write(tmp_path, "--database", database, status=1)


def test_tables_csv_and_a_progress_bar(exports, tmp_path):
    games = [it for it in exports if "p_Zed" in it["players"]][:2]
    (file := tmp_path / "games.jsonl").write_text(as_lines(*games))
    output, shown = on_a_terminal("dataset", folder := tmp_path / "it's [a] folder", file)
    assert b"Writing" in shown and output.startswith("Added")
    sql = "SELECT name, 10 / 4 AS x, chr(27) AS c, [1] AS l FROM players WHERE name LIKE '=%'"
    assert run("query", folder, sql).output.splitlines()[::2] == [
        "name       x  c     l",
        "=1+1  2.5000  \\x1b  [1]",
    ]
    as_csv = run("query", folder, sql, "--format", "csv", "--bom").stdout_bytes
    assert as_csv == b"\xef\xbb\xbfname,x,c,l\r\n'=1+1,2.5,\x1b,[1]\r\n"


def test_mistakes_are_explained(exports, tmp_path, monkeypatch):
    from tailcut_service.dataset.folder import Folder

    assert "holds no dataset" in run("query", tmp_path, "SELECT 1").output
    write(tmp_path, "-", stdin=as_lines(exports[0]))
    assert "one source" in write(tmp_path, status=2)
    assert "cannot be read" in write(tmp_path, "missing.json", status=2)
    assert "not a server's URL" in write(tmp_path, "--server", "localhost:1", status=1)
    assert "Cannot use" in write(Path(__file__) / "out", "-", status=1)
    assert "Did you mean" in run("query", tmp_path, "FROM gmes").output
    assert "rename one" in run("query", tmp_path, "SELECT 1 a, 2 a", "--format", "json").output
    held = Folder(tmp_path)
    assert "Another run" in write(tmp_path, "-", status=1)
    held.close()
    monkeypatch.setitem(sys.modules, "duckdb", None)
    for command in (["dataset", tmp_path, "-"], ["query", tmp_path, "SELECT 1"]):
        assert "tailcut[data]" in run(*command).output
