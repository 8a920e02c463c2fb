import os
import resource
import sqlite3
import subprocess
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from tailcut_service.store import migrations
from tailcut_service.store.copy import copy
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.store import Store, connect
from tests.client import Client, path_of, problem
from tests.programs import eventually, free_port, require_program
from tests.servers import TAILCUT, on_a_terminal, tailcut
from tests.service.archives import run
from tests.service.tables import in_turn, move, seated

GAMES, LENGTH = 30, 100


def contents(database):
    with Store(database, create=False) as store:
        query, position = store.database.query, store.database.dialect.position
        return (
            store.secret,
            [sorted(query(f"SELECT * FROM {it}")) for it in ("players", "live_games", "turns")],
            query(
                f"SELECT {position}, originator_id, originator_version, topic, state "
                "FROM stored_events ORDER BY 1"
            ),
        )


def fill(database, games=GAMES, players=1_500):
    """Several pages of each table, and gaps in the log's positions. Copying reads no row."""
    with Store(database) as store:
        store.players.introduce({f"p_{number}": f"É {number}" for number in range(players)})
        table = f"stored_events ({store.database.dialect.position}, originator_id, "
        rows = [
            (3 * place + 1, f"g_{place // LENGTH}", place % LENGTH + 1, "Played", os.urandom(200))
            for place in range(games * LENGTH)
        ]
        with store.database.transaction() as sql:
            sql.insert(table + "originator_version, topic, state)", rows)
    return database


@pytest.fixture(scope="module")
def filled(new_database):
    return fill(new_database("sqlite"))


def leftovers(database):
    if not database.startswith("postgresql"):
        return [path.name for path in Path(database).parent.iterdir()]
    with closing(connect(database, create=False)) as opened, opened.snapshot() as sql:
        return list(sql.table_names())


def copied(source, target):
    done = run("copy", "--database", source, "--to", target)
    assert done.exit_code == 0, done.output
    return target


def test_to_postgresql_and_back_changes_nothing(filled, new_database):
    there = copied(filled, new_database("postgresql"))
    back = Path(new_database("sqlite"))
    done = run("copy", "--database", there, "--to", back)
    assert done.output == f"Copied to {back}. Players: 1,500. Games: 30. Records: 3,000.\n"
    assert list(back.parent.iterdir()) == [back]
    assert back.stat().st_mode & 0o777 == 0o600
    assert contents(filled) == contents(there) == contents(str(back))


def test_a_table_that_a_later_migration_adds_is_copied_too(new_database, monkeypatch):
    def migrate(sql):
        sql.run("CREATE TABLE medals (player TEXT)")

    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, migrate))
    monkeypatch.setattr(migrations, "FORMAT", migrations.FORMAT + 1)
    source = new_database("sqlite")
    with Store(source) as store, store.database.transaction() as sql:
        sql.insert("medals", [("p_ada",)])
    with Store(copied(source, new_database("sqlite"))) as store:
        assert store.database.query("SELECT * FROM medals") == [("p_ada",)]


def test_play_carries_on_from_a_copy_of_a_running_service(new_database, start_server):
    old = start_server(new_database("sqlite"))
    ada = old.register()
    ended = ada.play_out(ada.create("dragons_tail", ["me", "bot", "bot"]))
    creation = {"ruleset": "snoozer", "seats": ["me", "open", "open", "open"]}
    key = {"Idempotency-Key": "once"}
    waiting = ada.ok("POST", "/v1/games", json=creation, headers=key)
    game, players = seated(old)
    mover, seen = in_turn(game, players)
    action = {"json": seen["legal_actions"][0], "headers": key}
    moved = mover.ok("POST", path_of(game, "actions"), **action)
    pending = Client(None, ada.id, ada.ok("POST", "/v1/me/token")["token"])
    first_page = ada.read("/v1/games", limit=1)

    enough, during = Event(), []

    def keep_writing():
        while not enough.is_set():
            during.append(old.register().create("dragons_tail", ["bot"] * 3)["id"])

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(keep_writing)
        try:
            eventually(lambda: during)
            target = copied(old.database, new_database("postgresql"))
        finally:
            enough.set()
        writing.result()

    assert run("verify", "--database", target).exit_code == 0
    new = start_server(target)
    ada, players = new.client(ada), [new.client(player) for player in players]
    assert ada.read(path_of(ended, "export")) == old.spectator.read(path_of(ended, "export"))
    assert ada.ok("POST", "/v1/games", json=creation, headers=key) == waiting
    assert new.client(mover).ok("POST", path_of(game, "actions"), **action) == moved
    rest = ada.read("/v1/games", cursor=first_page["next"])["items"]
    assert [it["id"] for it in rest] == [waiting["id"], ended["id"]]
    assert ada.game({"id": during[0]})["id"] == during[0]
    awaited = players[moved["turn"][0]]
    assert [it["id"] for it in awaited.items("/v1/me/turns")] == [game["id"]]
    assert move(game, players)["version"] > moved["version"]
    assert ada.create()["id"] == ada.read("/v1/games", limit=1)["items"][0]["id"]
    assert new.client(pending).read("/v1/me")["id"] == ada.id
    assert problem(ada.get("/v1/me")) == (401, "unauthenticated")


def test_the_copy_shows_one_moment(database, new_database):
    before, target = contents(fill(database)), new_database("sqlite")
    with Store(database) as source, Store(database) as writer:
        late = iter(range(10**6, 10**7))

        def write_meanwhile(_):
            columns = f"{writer.database.dialect.position}, originator_id, originator_version"
            with writer.database.transaction() as sql:
                sql.insert(f"stored_events ({columns})", [(place := next(late), "g_0", place)])

        copy(source, target, write_meanwhile)
    assert len(contents(database)[2]) == len(before[2]) + GAMES
    assert contents(target) == before


def test_a_target_that_is_not_empty_is_refused(filled, database):
    with Store(database) as store:
        store.players.register("Ada")
    before = contents(database)
    for source in (filled, database):
        done = run("copy", "--database", source, "--to", database)
        assert (done.exit_code, done.output.count("\n")) == (1, 1)
        assert "is not empty" in done.output
    assert contents(database) == before


def test_other_peoples_files_are_left_alone(filled, tmp_path):
    letter, ledger = tmp_path / "letter.txt", tmp_path / "ledger.db"
    letter.write_text("Dear Ada,\n" * 100)
    with closing(sqlite3.connect(ledger)) as connection:
        connection.execute("CREATE TABLE debts (amount)")
    for file in (letter, ledger):
        before = file.read_bytes()
        assert run("copy", "--database", filled, "--to", file).exit_code == 1
        assert file.read_bytes() == before


def test_a_missing_source_or_an_unreachable_target_gets_one_line(filled, tmp_path):
    done = run("copy", "--database", tmp_path / "typo.db", "--to", tmp_path / "copy.db")
    assert "There is no database at" in done.output
    assert list(tmp_path.iterdir()) == []
    done = run("copy", "--database", filled, "--to", f"postgresql://u:hush@127.0.0.1:{free_port()}")
    assert (done.exit_code, done.output.count("\n")) == (1, 1)
    assert "hush" not in done.output


def test_an_interrupted_copy_leaves_nothing_and_can_be_made_again(filled, database):
    passed = []

    def fail_near_the_end(step):
        passed.append(step)
        if len(passed) == GAMES - 1:
            raise Unavailable("The source has gone.")

    with Store(filled) as source, pytest.raises(Unavailable):
        copy(source, database, fail_near_the_end)
    assert leftovers(database) == []
    assert contents(copied(filled, database)) == contents(filled)


def test_a_killed_copy_is_not_a_database(filled, database):
    script = (
        "import os, sys; from tailcut_service.store import copy, store; "
        "seen = iter(range(99)); "
        "copy.copy(store.Store(sys.argv[1]), sys.argv[2], "
        "lambda _: next(seen) == 25 and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([TAILCUT[0], "-c", script, filled, database]).returncode == -9
    assert run("export", "--database", database).exit_code == 1
    assert contents(copied(filled, database)) == contents(filled)
    assert not any("partial" in name for name in leftovers(database))


def test_a_full_disk_is_reported(filled, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    target = tmp_path / "copy.db"
    done = tailcut("copy", "--database", filled, "--to", target, preexec_fn=limit_files)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert f"Cannot use {target}" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("kilobytes", "fits"), [(500, False), (1_500, True)])
def test_a_copy_needs_only_its_own_size_and_says_when_the_disk_is_full(
    filled, tmp_path, kilobytes, fits
):
    """In a mount namespace of its own, with a file system that small."""
    script = f"""
        mount -t tmpfs -o size={kilobytes}k none {tmp_path} || exit 99
        "$@" copy --database {filled} --to {tmp_path}/backup.db; echo "exit $?"; ls {tmp_path}
        if [ -e {tmp_path}/backup.db ]; then cat {tmp_path}/backup.db > {tmp_path}.db; fi
    """
    unshare = [require_program("unshare", "util-linux"), "--map-root-user", "--mount"]
    done = subprocess.run(
        [*unshare, "sh", "-c", script, "-", *TAILCUT], capture_output=True, text=True
    )
    if done.returncode:
        pytest.skip("this user may not mount a file system")
    if fits:
        assert done.stdout.endswith("exit 0\nbackup.db\n")
        assert contents(f"{tmp_path}.db") == contents(filled)
    else:
        assert (done.stdout, "disk is full" in done.stderr) == ("exit 1\n", True)


def test_only_a_page_is_held_at_a_time(filled, new_database):
    def peak(database):
        with Store(database) as source:
            tracemalloc.start()
            try:
                copy(source, new_database("sqlite"), lambda _: None)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(fill(new_database("sqlite"), 5 * GAMES, 7_500)) < 1.5 * peak(filled)


def test_progress_shows_on_a_terminal(filled, tmp_path):
    _, shown = on_a_terminal("copy", "--database", filled, "--to", tmp_path / "copy.db")
    assert b"Copying" in shown
    assert b"30 games" in shown
