"""A dishonest operator against the monitor, and forgers against an honest one."""

import gzip
import json
import signal
import subprocess

import pytest
from msgspec.structs import replace

from tailcut_domain.table.records import Record, link
from tailcut_projections.transparency.signed_notes import encoded
from tailcut_service.store.store import Store
from tests.client import path_of
from tests.programs import free_port
from tests.projections.games import eventful
from tests.servers import TAILCUT
from tests.service.archives import as_lines, exported, run, store_games
from tests.transparency.following import checkpoint_of, entries_of
from tests.transparency.operator import cut_short, hide, log_unlisted, skip_ahead, sql
from tests.transparency.watched import GAMES, found


def test_an_honest_server_passes_and_aborts_are_counted(copy, start_server, monitor):
    server = start_server(copy())
    assert "3 games audited, 0 of them aborted. 1 more unlisted. All" in monitor(server).stdout
    ada = server.register()
    _, aborted = ada.create(), ada.create()
    assert run("abort", aborted["id"], "--database", server.database).exit_code == 0
    run("import", "--database", server.database, stdin=as_lines(GAMES[3].export()))
    for _ in range(2):
        done = monitor(server)
        assert (done.exit_code, "5 games audited, 1 of them aborted" in done.stdout) == (0, True)


@pytest.mark.parametrize(("seen", "shown"), [("a", "b"), ("a", "bc"), ("ac", "b")])
def test_a_rewritten_log(copy, impostor, monitor, confirmed, seen, shown):
    assert monitor(impostor.show_log(log_unlisted(copy(), *seen))).exit_code == 0
    assert found(monitor(impostor.show_log(log_unlisted(copy(), *shown))), "has been rewritten")
    assert "signed two logs" in confirmed()
    assert "Found earlier" in monitor(impostor).stdout


def test_a_log_that_has_shrunk(honest, copy, impostor, monitor):
    assert monitor(impostor.show_log(log_unlisted(copy(), "a"))).exit_code == 0
    assert found(monitor(honest), "cut short")
    assert monitor(impostor).exit_code == 0


def test_a_changed_game(copy, start_server, monitor, confirmed):
    cut_short(database := copy(), GAMES[1].id)
    assert found(
        monitor(start_server(database)), f"{GAMES[1].id} is not the game that is in the log"
    )
    assert "two different histories" in confirmed()


def test_an_illegal_game(copy, start_server, monitor, confirmed):
    *records, last = (game := GAMES[3]).records
    end = replace(last.event, winners=(0, 1, 2, 3))
    chained = link(game.seed, records[-1].hash, last.version, last.at, end)
    store_games(
        database := copy(),
        game._replace(records=[*records, Record(last.version, last.at, end, chained)]),
    )
    assert found(monitor(start_server(database)), "fails its audit")
    assert "breaks the rules" in confirmed()


def test_a_game_that_is_hidden_and_then_logged_again(copy, start_server, monitor):
    cut_short(other := copy(), GAMES[1].id)
    hide(database := copy(), GAMES[1].id)
    assert found(
        monitor(server := start_server(database)), f"{GAMES[1].id} is in the log, but withheld"
    )
    run("import", "--database", database, stdin=as_lines(*exported(other)))
    assert "twice" in monitor(server).stdout


def test_a_game_that_is_kept_out_of_the_log(copy, start_server, monitor):
    store_games(database := copy(), GAMES[3])
    skip_ahead(database)
    assert found(monitor(start_server(database)), "its end is not in the log")


def test_games_that_start_and_never_end(copy, start_server, monitor):
    game = eventful("snoozer", 4, 300, max_rounds=1)
    stalled = game._replace(
        records=game.records[: [type(it.event).__name__ for it in game.records].index("Dealt") + 1]
    )
    store_games(database := copy(), stalled)
    sql(database, "DELETE FROM live_games")
    server = start_server(database)
    assert found(monitor(server), "overdue to move or end")
    assert run("abort", game.id, "--database", database).exit_code == 0
    assert monitor(server).exit_code == 0

    hidden = server.register().create()
    entries_of(server.spectator)
    server.stop()
    hide(database, hidden["id"])
    assert found(monitor(server.start()), "has started, and is now withheld")


def test_nothing_that_an_honest_server_has_signed_can_be_made_into_evidence(honest, copy):
    reader, key = honest.spectator, honest.spectator.read("/v1/log")["key"]
    game = {"id": GAMES[1].id}
    export = reader.read(path_of(game, "export"), proof="true")
    entries = entries_of(reader)
    logged = {"entry": entries[3], "proof": export["proof"]}
    receipts = [reader.get(path_of(game, "receipt"), version=it).text for it in (3, 9)]
    cut_short(database := copy(), game["id"])
    forged = exported(database)[-1]
    with Store(honest.database) as store:
        leaf = encoded(store.tree.of_size(len(entries)).leaf(3))
    fork = {"checkpoint": checkpoint_of(reader), "leaf": leaf, "proof": export["proof"]}
    illegal = json.loads(json.dumps(export))
    illegal["records"][-1]["event"]["winners"] = [0, 1, 2, 3]
    for parts in (
        {},
        {"entries": [logged, logged], "receipts": receipts, "export": export},
        {"entries": [logged], "receipts": receipts, "export": forged},
        {"entries": [logged], "export": illegal},
        {"entries": [logged, logged | {"entry": entries[3].replace("ended", "imported")}]},
        {"receipts": [receipts[0], receipts[1].replace(" 9 ", " 3 ")]},
        {"receipts": [checkpoint_of(reader)]},
        {"fork": fork},
        {"fork": fork | {"checkpoint": fork["checkpoint"].replace(f"\n{len(entries)}\n", "\n4\n")}},
    ):
        done = run(
            "verify", "--key", key, stdin=json.dumps({"format": "tailcut-evidence/1"} | parts)
        )
        assert (done.exit_code, "FAILS" in done.stdout) == (1, True), done.output


def page_of(*items):
    return 200, {}, json.dumps({"items": items, "next": None}).encode()


@pytest.mark.parametrize(
    ("path", "reply", "code"),
    [
        ("/v1/log/checkpoint", (429, {"Retry-After": "1"}, b""), 0),
        ("/v1/log", (200, {}, b"<html>"), 2),
        ("/v1/log", (302, {"Location": "/v1/log"}, b""), 2),
        ("/v1/log/checkpoint", (200, {}, b"\xff\x1b[2J"), 2),
        (
            "/v1/log/checkpoint",
            (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**8), 1)),
            2,
        ),
        ("/v1/log/tile/entries/000.p/8", (200, {}, b"\0\1a" * 8), 1),
        ("/v1/log/tile/entries/000.p/8", (404, {}, b""), 1),
        ("/v1/exports", (400, {}, b'{"detail": "\\u001b[2J"}'), 2),
        ("/v1/exports", page_of(GAMES[0].export() | {"id": "../x"}), 2),
        ("/v1/exports", page_of(GAMES[0].export(), GAMES[0].export()), 2),
        ("/v1/exports", page_of(GAMES[0].export() | {"records": [[]]}), 1),
        ("/v1/exports", page_of(), 1),
    ],
    ids=lambda it: it if isinstance(it, str | int) else "",
)
def test_replies_are_not_trusted(impostor, monitor, path, reply, code):
    impostor.replies[path] = reply
    done = monitor(impostor)
    assert (done.exit_code, "\x1b" in done.output) == (code, False), done.output


def test_following_hears_of_new_games_and_resumes_after_a_kill(
    copy, start_server, monitor, tmp_path
):
    server = start_server(copy())
    flags = ["--state", tmp_path / "state", "--follow", "--interval", "0.1"]
    with subprocess.Popen(
        [*TAILCUT, "monitor", server.url, *flags], stdout=subprocess.PIPE, text=True
    ) as following:
        try:
            assert "3 games audited" in following.stdout.readline()
            assert "another monitor" in monitor(server).stderr
            store_games(server.database, GAMES[3])
            assert any("4 games audited" in line for line in following.stdout)
            store_games(server.database, *GAMES[4:])
        finally:
            following.send_signal(signal.SIGKILL)
    done = monitor(server)
    assert (done.exit_code, "7 games audited" in done.stdout) == (0, True)
    assert run("monitor", f"127.0.0.1:{free_port()}", "--state", tmp_path / "other").exit_code == 2
