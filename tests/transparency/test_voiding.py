"""Void games in the public log, in monitors and in mirrors."""

import subprocess

import pytest

from tailcut_projections.transparency.statements import concealed
from tailcut_service.store.store import Store
from tests.client import path_of
from tests.released.code import FORMAT_2, check_out
from tests.service.archives import as_lines, exported, run, store_games
from tests.transparency.following import entries_of
from tests.transparency.impostor import as_reply
from tests.transparency.operator import checkpoint_in, hide, sql
from tests.transparency.watched import GAMES, UNLISTED, found


def void(database, *arguments):
    done = run("void", *arguments, "--reason", "A fixed game", "--database", database)
    assert done.exit_code == 0, done.output


def line(kind, game, name=None):
    return f"{kind} {name or game.id} {len(game.records)} {game.records[-1].hash}\n"


def logged(database):
    checkpoint_in(database)
    return [it for (it,) in sql(database, "SELECT line FROM tree_entries ORDER BY number")]


def void_in(database):
    return {it["id"] for it in exported(database) if it.get("voided")}


def test_each_ruling_on_a_game_is_entered_once_even_if_the_game_is_gone(database):
    store_games(database, game := GAMES[0], UNLISTED)
    void(database, game.id, UNLISTED.id)
    assert run("tag", "hide", "cup", "--reason", "Rude", "--database", database).exit_code == 0
    assert logged(database)[4:] == [
        line("voided", game),
        line("voided", UNLISTED, concealed(UNLISTED.id)),
    ]
    void(database, game.id, "--undo")
    void(database, game.id)
    hide(database, game.id)
    assert (entries := logged(database))[6:] == [line("restored", game), line("voided", game)]
    assert run("rebuild", "--database", database).exit_code == 0
    assert logged(database) == entries


def test_monitors_old_and_new_take_it_calmly_and_a_mirror_recounts(
    copy, key, new_database, start_server, monitor, tmp_path
):
    server, mirror = start_server(copy()), new_database("sqlite")
    feed = server.spectator.get("/v1/exports", formats="tailcut/1,tailcut/2").text
    assert run("import", "--database", mirror, stdin=feed).exit_code == 0
    void(mirror, GAMES[1].id)
    for arguments in ([GAMES[0].id, GAMES[1].id], ["--undo", GAMES[0].id, GAMES[1].id]):
        void(server.database, *arguments)
    void(server.database, GAMES[0].id, UNLISTED.id)
    assert entries_of(server.spectator)[-2] == line("voided", GAMES[0])
    export = server.spectator.read(path_of({"id": GAMES[0].id}, "export"), proof="true")
    assert "has it as entry 1." in run("verify", "--key", key, stdin=as_lines(export)).stdout
    repaired = run("repair", GAMES[0].id, "-", "--database", server.database, stdin=feed)
    assert "is sound" in repaired.stdout

    released = [*check_out(FORMAT_2, tmp_path), "monitor", server.url, "--state", "state"]
    for _ in ("a new folder", "the folder as today's monitor has left it"):
        done = subprocess.run(released, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "14 entries. 3 games audited" in done.stdout) == (0, True), done
        assert monitor(server).stdout == done.stdout

    void(mirror, *(tmp_path / "state/voided.txt").read_text().split())
    void(mirror, "--undo", *(tmp_path / "state/restored.txt").read_text().split())
    assert void_in(mirror) == {GAMES[0].id}
    figures = [it.spectator.read("/v1/stats/results") for it in (server, start_server(mirror))]
    assert figures[0] == figures[1]


@pytest.mark.parametrize("was_restored", [False, True])
def test_a_game_that_is_void_with_no_entry(copy, impostor, monitor, was_restored):
    database, game = copy(), GAMES[0]
    if was_restored:
        void(database, game.id)
        void(database, game.id, "--undo")
    checkpoint_in(database)
    assert monitor(impostor.show_log(database)).exit_code == 0
    impostor.replies[f"/v1/games/{game.id}/export"] = as_reply(game.export() | {"voided": True})
    assert found(monitor(impostor), f"{game.id} is shown as void, and the log does not say so")
    void(database, game.id)
    checkpoint_in(database)
    assert monitor(impostor.show_log(database)).exit_code == 0


def test_a_game_that_is_voided_during_a_look_is_no_finding(copy, impostor, monitor):
    void(database := copy(), GAMES[0].id)
    checkpoint_in(database)

    def void_meanwhile(path, body):
        if path == "/v1/exports":
            body["items"][0]["voided"] = True
            impostor.show_log(database)

    impostor.on_reply = void_meanwhile
    assert monitor(impostor).stdout.startswith("The log has 9 entries. 3 games audited")


def test_an_import_keeps_a_game_void_but_overrules_nobody(new_database):
    store_games(database := new_database("sqlite"), played_here := GAMES[0])
    marked = [it.export() | {"voided": True} for it in (played_here, GAMES[1], UNLISTED)]
    # An import that was killed before its rulings has left this.
    assert run("import", "--database", database, stdin=as_lines(GAMES[1].export())).exit_code == 0
    done = run("import", "--database", database, stdin=as_lines(*marked, GAMES[2].export()))
    assert (done.exit_code, "Voided 2 games" in done.stdout) == (0, True), done.output
    assert void_in(database) == {GAMES[1].id, UNLISTED.id}
    assert line("voided", GAMES[1]) in logged(database)
    void(database, GAMES[1].id, "--undo")
    assert run("import", "--database", database, stdin=as_lines(*marked)).exit_code == 0
    with Store(database) as store:
        assert store.sanctions.everyone("voided") == {UNLISTED.id}
