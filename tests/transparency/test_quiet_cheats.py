"""Cheats that a monitor sees only by looking again, or by comparing notes with others."""

import json
from functools import partial

import pytest

from tailcut_projections.transparency.statements import LogEntry, Proof, concealed
from tailcut_service.cli import monitor as command
from tailcut_service.remote.client import Remote
from tests.client import path_of, problem
from tests.projections.games import eventful
from tests.service.archives import as_lines, exported, run, store_games
from tests.transparency.following import checkpoint_of
from tests.transparency.impostor import as_reply
from tests.transparency.operator import (
    checkpoint_in,
    cut_short,
    hide,
    log,
    log_unlisted,
    overwrite,
    proof_in,
    rehashed,
    skip_ahead,
    sql,
)
from tests.transparency.watched import GAMES, found


def test_a_start_that_is_never_logged(copy, start_server, monitor):
    game = eventful("snoozer", 4, 300, max_rounds=1)
    dealt = [type(it.event).__name__ for it in game.records].index("Dealt")
    store_games(database := copy(), game._replace(records=game.records[: dealt + 1]))
    sql(database, "DELETE FROM live_games")
    skip_ahead(database)
    server = start_server(database)
    refused = server.spectator.get(path_of({"id": game.id}, "start-proof"))
    assert problem(refused) == (500, "game_damaged")
    assert found(monitor(server), f"{game.id} is in play, but its start is not in the log")
    hide(database, game.id)
    assert monitor(server).exit_code == 1


def test_a_public_game_that_is_logged_as_unlisted(copy, impostor, monitor):
    log(database := copy(), LogEntry("started", concealed("g_shy"), 6, "0" * 64))
    impostor.show_log(database).replies["/v1/games"] = as_reply(
        {"items": [{"id": "g_shy"}], "next": None}
    )
    done = monitor(impostor)
    assert "g_shy is public, but is in the log as unlisted" in done.stdout
    assert "g_shy has started, and is now withheld" in done.stdout


def test_a_player_gets_the_proof_of_a_start(server, tmp_path):
    ada, key = server.register(), server.spectator.read("/v1/log")["key"]
    waiting = ada.create(seats=["me", "open", "bot", "bot"])
    assert problem(ada.get(path_of(waiting, "start-proof"))) == (409, "game_not_started")
    game = ada.create(options={"max_rounds": 1}, visibility="unlisted")
    (file := tmp_path / "start").write_bytes(ada.get(path_of(game, "start-proof")).content)
    assert Proof.read(file.read_text("utf-8")).entry[:2] == ("started", concealed(game["id"]))
    export = ada.read(path_of(ada.play_out(game), "export"), proof="true")
    done = run("verify", "--key", key, "--receipt", file, stdin=as_lines(export))
    assert (done.exit_code, "holds: it is the hash of record 6" in done.stdout) == (0, True)


@pytest.mark.parametrize("cheat", ["is not the game that is in the log", "but withheld"])
def test_old_games_come_round_again(copy, impostor, monitor, cheat):
    assert "checked again within 3 looks" in monitor(impostor, "--recheck", 1).stderr
    cut_short(database := copy(), GAMES[0].id)
    reply = (404, {}, b"") if "withheld" in cheat else as_reply(exported(database)[-1])
    impostor.replies[f"/v1/games/{GAMES[0].id}/export"] = reply
    impostor.asked.clear()
    first = monitor(impostor, "--recheck", 1)
    assert sum(path.endswith("/export") for path in impostor.asked) == 1
    looks = [first, *(monitor(impostor, "--recheck", 1) for _ in range(2))]
    assert sum(found(it, cheat) for it in looks) == 1 and looks[-1].exit_code == 1
    impostor.replies.clear()
    done = monitor(impostor, "--recheck", 1)
    assert (done.exit_code, "3 games audited" in done.stdout) == (0, True)


def test_a_claim_to_be_from_a_newer_release_hides_nothing(
    copy, key, start_server, monitor, monkeypatch
):
    monkeypatch.setattr(command, "Remote", partial(Remote, timeout_seconds=0))
    database = copy()
    overwrite(database, GAMES[0].id, rehashed(GAMES[0], 20, type="Renamed"))
    overwrite(database, GAMES[1].id, rehashed(GAMES[1], 1, rules_version=2))
    server = start_server(database)
    done = monitor(server)
    assert (done.exit_code, "/exports answered 503" in done.stderr) == (1, True), done.output
    assert "1 game audited" in done.stdout
    for game in GAMES[:2]:
        assert f"{game.id} is not the game that is in the log" in done.stdout
        export = server.spectator.read(path_of({"id": game.id}, "export"), proof="true")
        assert run("verify", stdin=as_lines(export)).exit_code == 2
        assert run("verify", "--key", key, stdin=as_lines(export)).exit_code == 1


def test_a_newer_format_or_a_503_for_one_game_stops_no_other_check(impostor, monitor):
    impostor.replies = {
        "/v1/exports": (400, {}, b""),
        f"/v1/games/{GAMES[0].id}/export": (503, {}, b""),
        f"/v1/games/{GAMES[1].id}/export": as_reply(GAMES[1].export() | {"format": "tailcut/4"}),
    }
    done = monitor(impostor)
    assert (done.exit_code, "1 game audited" in done.stdout) == (2, True)
    changed = {"format": "tailcut/4", "records": rehashed(GAMES[1], 9, new=1)}
    impostor.replies[f"/v1/games/{GAMES[1].id}/export"] = as_reply(GAMES[1].export() | changed)
    assert found(monitor(impostor), f"{GAMES[1].id} is not the game that is in the log")


@pytest.mark.parametrize("more", [0, 2])
def test_proofs_from_two_logs_convict(copy, key, more):
    exports, entries = [], []
    for game, later in ((GAMES[3], []), (GAMES[4], GAMES[5 : 5 + more])):
        store_games(database := copy(), game, *later)
        entries.append(proof_in(database, game.id))
        exports.append(game.export() | {"proof": entries[-1]["proof"]})
        assert run("verify", "--key", key, stdin=as_lines(exports[-1])).exit_code == 0
    done = run("verify", "--key", key, stdin=as_lines(*exports))
    assert (done.exit_code, "from two logs that differ" in done.stdout) == (1, True)
    evidence = {"format": "tailcut-evidence/1", "entries": entries}
    assert "CONFIRMED" in run("verify", "--key", key, stdin=as_lines(evidence)).stdout


def test_proofs_from_one_log_at_any_size_agree(copy, key):
    database, exports = copy(), []
    for game in GAMES[3:]:
        store_games(database, game)
        for it in (GAMES[0], game):
            exports.append(it.export() | {"proof": proof_in(database, it.id)["proof"]})
    assert run("verify", "--key", key, stdin=as_lines(*exports)).exit_code == 0


@pytest.mark.parametrize("status", [404, 500])
def test_a_checkpoint_is_kept_until_it_is_reconciled(
    honest, copy, impostor, monitor, confirmed, status
):
    assert monitor(honest).exit_code == 0
    impostor.show_log(log_unlisted(copy(), "a", "b"), tiles=False)
    impostor.replies["/v1/log/tile/entries/000.p/10"] = status, {}, b""
    assert monitor(impostor).exit_code == (1 if status == 404 else 2)
    assert found(monitor(honest), "has signed a log of 10 entries, and shows only 8")
    assert monitor(honest).exit_code == 1
    assert found(monitor(impostor.show_log(log_unlisted(copy(), *"xyz"))), "has been rewritten")
    assert "signed two logs" in confirmed()


def test_tiles_that_come_late_clear_the_finding(copy, impostor, monitor):
    longer = log_unlisted(copy(), "a")
    assert found(monitor(impostor.show_log(longer, tiles=False)), "withholds the entries")
    assert monitor(impostor.show_log(log_unlisted(longer, "b"))).exit_code == 0


def test_two_withheld_checkpoints_of_one_size_convict(copy, impostor, monitor, confirmed):
    for name in "ab":
        assert monitor(impostor.show_log(log_unlisted(copy(), name), tiles=False)).exit_code == 1
    assert "differ in their first 9 entries" in confirmed()


@pytest.mark.parametrize("form", ["checkpoint", "proof", "export", "longer export"])
def test_somebody_elses_checkpoint(copy, impostor, monitor, confirmed, tmp_path, form):
    store_games(theirs := copy(), *GAMES[3 : 6 if "longer" in form else 4])
    proof = proof_in(theirs, GAMES[3].id)["proof"]
    forms = {"checkpoint": checkpoint_in(theirs), "proof": proof}
    text = forms.get(form, json.dumps(GAMES[3].export() | {"proof": proof}))
    (file := tmp_path / "theirs").write_text(text, "utf-16")
    impostor.show_log(log_unlisted(copy(), *"abc"))
    assert found(monitor(impostor, "--checkpoint", file), "has signed two histories")
    assert "signed two logs" in confirmed()


def test_a_monitors_own_checkpoint_can_be_passed_on(honest, server, monitor, tmp_path):
    assert monitor(honest).exit_code == 0
    latest = tmp_path / "state/checkpoint.txt"
    assert latest.read_text("utf-8") == checkpoint_of(honest.spectator)
    other = partial(run, "monitor", honest.url, "--state", tmp_path / "other", "--checkpoint")
    assert other(latest).exit_code == 0
    for text, cause in [
        (checkpoint_of(server.spectator), "is not signed with a key of this log"),
        (latest.read_text("utf-8").replace("\n8\n", "\n7\n"), "is not signed with a key"),
        ("hello", "is not a signed note"),
    ]:
        (file := tmp_path / "bad").write_text(text, "utf-8")
        assert ((done := other(file)).exit_code, cause in done.stderr) == (2, True)
