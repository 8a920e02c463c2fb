"""Restoring a backup and replacing a key, honestly and not."""

import shlex

from tailcut_projections.transparency.handover import Handover
from tailcut_service.store.store import Store
from tests.client import path_of
from tests.service.archives import as_lines, run
from tests.transparency.operator import checkpoint_in, log_unlisted, sql
from tests.transparency.watched import found


def replace_key(database, *flags):
    done = run("key", "replace", "--yes", "--database", database, *flags)
    assert done.exit_code == 0, done.output
    return done.stdout.strip()


def test_an_honest_restore_convicts_nobody(copy, new_database, start_server, monitor, tmp_path):
    server = start_server(copy())
    ada = server.register()
    game = ada.create(options={"max_rounds": 1})
    assert monitor(server).exit_code == 0
    backup = new_database("sqlite")
    assert run("copy", "--database", server.database, "--to", backup).exit_code == 0
    with Store(server.database) as source:
        assert not source.tree.is_unused_copy()
    ada.play_out(game, seed=1)
    (receipt := tmp_path / "receipt").write_bytes(ada.get(path_of(game, "receipt")).content)
    assert "4 games audited" in monitor(server).stdout

    restored = start_server(backup)
    assert restored.stop() == 0
    (advice,) = (it for it in restored.output().splitlines() if "tailcut key replace" in it)
    new = run(*shlex.split(advice)[1:], stdin="y\n").stdout.split()[-1]
    ada = restored.start().client(ada)
    assert restored.output().count("WARNING") == 1
    (retired,) = ada.read("/v1/log")["retired_keys"]
    assert retired["reason"] == "restored from a backup"
    assert retired["checkpoint"].split("\n")[1] == "9"

    export = ada.read(path_of(ada.play_out(game, seed=2), "export"), proof="true")
    for key in (retired["key"], new):
        done = run("verify", "--key", key, "--receipt", receipt, stdin=as_lines(export))
        assert ("replaced its key" in done.stdout, "prove" in done.stdout) == (True, False)
    assert found(monitor(restored), f"1 of the 10 entries of the old one: ended {game['id']}.")
    (lost,) = (tmp_path / "state").glob("lost-*")
    assert lost.read_text().startswith(f"ended {game['id']} ")
    assert monitor(restored).exit_code == 1
    done = monitor(restored, "--key", new)
    assert (done.exit_code, "4 games audited" in done.stdout) == (0, True), done.output
    assert not list((tmp_path / "state").glob("evidence-*"))


def test_a_monitor_follows_signed_handovers_by_itself(copy, key, impostor, monitor, tmp_path):
    assert monitor(impostor, "--key", key).exit_code == 0
    replace_key(database := copy(), "--reason", "a leak \u2026 oops")
    replace_key(log_unlisted(database, "a"))
    done = monitor(impostor.show_log(database), "--key", key)
    assert (done.exit_code, "has all the 8 entries" in done.stdout) == (0, True), done.output
    assert "a leak \u2026 oops; not given" in done.stdout
    assert monitor(impostor, "--key", key).stdout.startswith("The log has 9 entries. 3 games")
    assert run("monitor", impostor.url, "--state", tmp_path / "new", "--key", key).exit_code == 0


def test_a_new_key_covers_no_rewrite(copy, impostor, monitor):
    assert monitor(impostor.show_log(log_unlisted(copy(), *"abc"))).exit_code == 0
    replace_key(database := copy())
    done = monitor(impostor.show_log(log_unlisted(database, *"cx")))
    assert found(done, "has lost or changed 2 of the 11 entries")
    assert "3 more unlisted" in done.stdout


def test_a_rewrite_under_the_old_key_is_still_proved(copy, impostor, monitor, confirmed):
    assert monitor(impostor.show_log(log_unlisted(copy(), "a"))).exit_code == 0
    replace_key(database := log_unlisted(copy(), "b", "c"))
    assert "rewritten before its key was replaced" in monitor(impostor.show_log(database)).stdout
    assert "signed two logs" in confirmed()


def test_a_handover_that_the_old_key_has_not_signed_needs_consent(
    copy, impostor, monitor, tmp_path
):
    assert monitor(impostor).exit_code == 0
    run("key", "move", tmp_path / "lost.key", "--database", database := copy())
    done = run("key", "replace", "--yes", "--database", database, "--reason", "lost")
    assert "has not signed the new one" in done.stderr
    assert found(monitor(impostor.show_log(database)), "has all the 8 entries of the old one. The")
    assert monitor(impostor).exit_code == 1
    assert monitor(impostor, "--key", done.stdout.strip()).exit_code == 0
    assert monitor(impostor).exit_code == 0


def test_a_new_key_with_no_handover_or_no_tiles_is_not_followed(
    honest, copy, impostor, monitor, tmp_path
):
    assert monitor(honest).exit_code == 0
    new = replace_key(database := log_unlisted(copy(), "a"))
    assert found(monitor(impostor.show_log(database, tiles=False)), "cannot be followed")
    assert monitor(honest).exit_code == 0
    sql(database, "DELETE FROM tailcut_meta WHERE name = 'retired_keys'")
    assert found(monitor(impostor.show_log(database)), "The server's key is")
    assert "a folder of its own" in monitor(impostor, "--key", new).stderr


def test_a_key_in_a_file_signs_its_successor(copy, tmp_path):
    old, new = tmp_path / "old.key", tmp_path / "new.key"
    last = checkpoint_in(database := copy())
    run("key", "move", old, "--database", database)
    flags = ["key", "replace", "--yes", "--database", database]
    assert "Cannot read the key" in run(*flags, "--old-key-file", new).stderr
    assert run(*flags, "--reason", "two\nlines").exit_code == 2
    replace_key(database, "--old-key-file", old, "--log-key-file", new)
    with Store(database) as store:
        (retired,) = store.tree.retired_keys()
        assert not store.tree.is_unused_copy()
    assert retired.checkpoint == last
    assert Handover.open(retired.handover).old.has_signed(retired.handover)
    assert "needs a new origin" in run(*flags, "--log-origin", last.split()[0]).stderr
