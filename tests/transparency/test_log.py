"""Receipts, the log's routes, its key, and verifying with it."""

import hashlib
import json
import shutil
import stat
from pathlib import Path

import msgspec
import pytest

from tailcut_domain.registry import RULESETS
from tailcut_projections.export import UnverifiedExport, records_of
from tailcut_service.store.store import Store
from tailcut_service.transparency.keys import load_signer
from tests.client import path_of, problem
from tests.programs import eventually
from tests.projections.games import Played, eventful
from tests.servers import ROOT
from tests.service.archives import as_lines, exported, run, store_games
from tests.transparency.following import assert_one_log, checkpoint_of, entries_of
from tests.transparency.operator import cut_short

ONE_ROUND = {"max_rounds": 1}


def entries_about(game, kinds, records):
    of_type = {record["event"]["type"]: record for record in records}
    wanted = [
        (kind, of_type["GameStarted" if kind == "started" else "GameEnded"]) for kind in kinds
    ]
    return [f"{kind} {game} {it['version']} {it['hash']}\n" for kind, it in wanted]


def test_a_write_gets_a_receipt_only_if_it_asks(pair):
    ada = pair[0].register()
    table = {"ruleset": "snoozer", "seats": ["me", "open", "open", "open"]}
    assert "receipt" not in ada.ok("POST", "/v1/games", json=table)
    asked = ada.post("/v1/games", table, headers={"Prefer": "wait=1, Receipt"})
    game, reader = asked.json(), pair[1].spectator
    assert asked.headers["preference-applied"] == "receipt"
    origin = reader.read("/v1/log")["origin"]
    text = f"tailcut receipt v1\n{origin}\n{game['id']} 2 {game['hash']}\n"
    assert game["receipt"].startswith(f"{text}\n— {origin} ")
    assert reader.get(path_of(game, "receipt")).text == game["receipt"]

    ada.post(path_of(game, "cancel"))
    earlier = reader.get(path_of(game, "receipt"), version=2)
    assert (earlier.text, earlier.headers["content-type"]) == (
        game["receipt"],
        "text/plain; charset=utf-8",
    )
    assert problem(reader.get(path_of(game, "receipt"), version=4)) == (404, "not_found")


def test_games_are_entered_with_nobody_asking_and_unlisted_ones_by_their_digest(pair):
    ada, foreign = pair[0].register(), eventful("snoozer", 4, 77, max_rounds=1).export()
    before = len(entries_of(ada))
    public, unlisted = (
        ada.play_out(ada.create(options=ONE_ROUND, visibility=it)) for it in ("public", "unlisted")
    )
    assert run("import", "--database", pair[0].database, stdin=as_lines(foreign)).exit_code == 0
    with Store(pair[0].database) as store:
        eventually(lambda: store.tree.head().size >= before + 5)
    digest = f"sha256:{hashlib.sha256(unlisted['id'].encode()).hexdigest()}"
    expected = [
        *entries_about(public["id"], ["started", "ended"], ada.events(public)),
        *entries_about(digest, ["started", "ended"], ada.events(unlisted)),
        *entries_about(foreign["id"], ["imported"], foreign["records"]),
    ]
    entries = entries_of(pair[1].spectator)
    assert [
        it for it in entries if it.split()[1] in (public["id"], digest, foreign["id"])
    ] == expected
    assert unlisted["id"] not in "".join(entries)


def test_tiles_are_cached_for_ever_and_have_one_spelling(server):
    ada = server.register()
    ada.play_out(ada.create(options=ONE_ROUND))
    assert ada.get("/v1/log/checkpoint").headers["cache-control"] == "no-store"
    for path in ("0/000.p/2", "entries/000.p/1"):
        headers = ada.get(f"/v1/log/tile/{path}").headers
        assert headers["content-type"] == "application/octet-stream"
        assert "immutable" in headers["cache-control"]
        assert headers["access-control-allow-origin"] == "*"
        assert headers["vary"] == "Origin, Accept-Encoding"
    for path in ("0/999", "00/000.p/1", "0/x000/000.p/1", "0/000.p/256", "0/000.p/0", "9/000", "x"):
        missing = ada.get(f"/v1/log/tile/{path}")
        assert (problem(missing), missing.headers["cache-control"]) == (
            (404, "not_found"),
            "no-store",
        )


def test_older_games_are_entered_in_order_and_a_copy_has_the_same_log(
    start_server, database, tmp_path
):
    old = shutil.copyfile(ROOT / "tests/released/1.0/tailcut.db", tmp_path / "old.db")
    reader = start_server(old).spectator
    ended = [entry.split()[3] for entry in entries_of(reader) if entry.startswith("ended")]
    assert ended == [export["records"][-1]["hash"] for export in exported(old)]

    assert run("copy", "--database", old, "--to", database).exit_code == 0
    assert run("rebuild", "--database", database).exit_code == 0
    copy = start_server(database).spectator
    assert copy.read("/v1/log")["key"] == reader.read("/v1/log")["key"]
    assert entries_of(copy)[: len(ended)] == entries_of(reader)[: len(ended)]


def test_the_key_can_be_kept_in_a_file_and_no_other_will_do(start_server, tmp_path):
    database, file, other = (str(tmp_path / name) for name in ("t.db", "key", "other"))
    server = start_server(database, log_origin="cards.example/v1/log")
    ada = server.register()
    ada.play_out(ada.create(options=ONE_ROUND))
    key, before = ada.read("/v1/log")["key"], checkpoint_of(ada)
    assert key.startswith("cards.example/v1/log+")
    server.stop()
    assert run("key", "move", file, "--database", database).exit_code == 0
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600
    assert b"PRIVATE+KEY" not in (tmp_path / "t.db").read_bytes()

    with Store(str(tmp_path / "other.db")) as store:
        load_signer(store, Path(other), None)
    for flags, why in [
        ([], "kept in a file"),
        (["--log-key-file", other], "holds the wrong key"),
        (["--log-key-file", database + "x"], "No such file"),
        (["--log-key-file", file, "--log-origin", "else.example"], "origin is cards.example"),
    ]:
        done = run("serve", "--port", 0, "--database", database, *flags)
        assert (done.exit_code, why in done.stderr, done.stderr.count("\n")) == (1, True, 1)
    reader = start_server(database, log_key_file=file).spectator
    assert_one_log(reader, [before])

    replaced = run("key", "replace", "--yes", "--database", database).stdout
    assert run("key", "show", "--database", database).stdout == replaced != f"{key}\n"
    eventually(lambda: reader.get("/health/live").status_code == 503)


@pytest.fixture(scope="module")
def proven(server):
    ada = server.register()
    game = ada.play_out(ada.create(options=ONE_ROUND, visibility="unlisted"))
    export = ada.read(path_of(game, "export"), proof="true")
    return export, ada.read("/v1/log")["key"], ada.get(path_of(game, "receipt"), version=9).text


def test_with_a_key_only_the_logged_game_verifies(proven, tmp_path):
    export, key, _ = proven
    done = run("verify", "--key", key, stdin=as_lines(export))
    assert (done.exit_code, "It was recorded by" in done.stdout) == (0, True)

    ruleset, seed = RULESETS.find("snoozer"), bytes.fromhex(export["records"][-1]["event"]["seed"])
    records = records_of(msgspec.convert(export, UnverifiedExport), ruleset)
    store_games(str(tmp_path / "t.db"), Played(export["id"], ruleset, seed, records))
    cut_short(str(tmp_path / "t.db"), export["id"])
    (forged,) = exported(tmp_path / "t.db")
    assert run("verify", stdin=as_lines(forged)).exit_code == 0
    proof = export["proof"]
    for bad in (
        forged,
        forged | {"proof": proof},
        export | {"proof": proof.replace("index ", "index 1")},
        export | {"proof": proof[:-9] + "AAAAAAA=\n"},
        export | {"proof": 5},
    ):
        done = run("verify", "--key", key, stdin=as_lines(bad))
        assert (done.exit_code, "  proof: " in done.stdout) == (1, True)
    done = run("verify", stdin=as_lines(export, export, forged))
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "3 games: 2 valid, 1 not.")
    assert run("verify", "--key", key[:-1], stdin=as_lines(export)).exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_receipt_holds_however_its_file_was_saved(proven, tmp_path, encoding):
    export, key, receipt = proven
    file = tmp_path / "receipt.txt"
    for text, code in [
        (receipt.strip(), 0),
        (receipt + "\n", 0),
        (receipt.replace(" 9 ", " 8 "), 1),
    ]:
        file.write_text(text, encoding, newline="\r\n")
        assert (
            run("verify", "--key", key, "--receipt", file, stdin=json.dumps(export)).exit_code
            == code
        )
