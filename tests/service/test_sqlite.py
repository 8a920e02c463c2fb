"""The file, as an operator treats it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tailcut_service.store.sqlite.database import SqliteDatabase
from tailcut_service.store.store import Store
from tests.service.tables import move, seated


@pytest.fixture
def database(new_database):
    return new_database("sqlite")


def test_a_reader_blocks_no_move_in_a_file_restored_by_vacuum_into(database, start_server):
    Store(database).close()
    restored = f"{database}.restored"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("VACUUM INTO ?", [restored])
    game, players = seated(start_server(restored))
    with closing(sqlite3.connect(restored, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM stored_events").fetchone()
        assert move(game, players)["version"] == game["version"] + 1


def test_an_erased_name_is_nowhere_in_the_file_after_a_clean_stop(database, start_server):
    server = start_server(database)
    players = [server.register(f"Erased person {number}") for number in range(300)]
    server.register("Kept person")
    for player in players:
        assert player.request("DELETE", "/v1/me").is_success
    assert server.stop() == 0
    stored = b"".join(file.read_bytes() for file in Path(database).parent.iterdir()).lower()
    assert b"kept person" in stored
    assert b"erased person" not in stored


def test_nor_is_a_stale_copy_in_a_pages_free_space(database, start_server):
    """SQLite leaves one now and then as it rebalances. This one is planted."""
    with Store(database) as store:
        erased, kept = (store.players.register(it)[0].id for it in ("Erased person", "Kept"))
    with closing(sqlite3.connect(database)) as other, other:
        other.execute("PRAGMA secure_delete = OFF")
        other.execute(
            "UPDATE players SET name = ?1, name_key = ?1 WHERE id = ?2", ["x" * 40, erased]
        )
    assert b"Erased person" in Path(database).read_bytes()
    with Store(database) as store:
        store.players.erase(erased)
    assert start_server(database).stop() == 0  # It is not the process that erased the name.
    assert b"erased person" not in Path(database).read_bytes().lower()
    with Store(database) as store:
        assert store.players.names([erased, kept]) == {erased: None, kept: "Kept"}


def test_no_other_connection_can_commit_during_a_checkpoint(database, monkeypatch):
    """That race is what SQLite's WAL-reset bug needs."""
    rivals, query = [], SqliteDatabase.query

    def watched(self, statement, parameters=()):
        if "wal_checkpoint" in statement:
            with (
                closing(sqlite3.connect(database, timeout=0)) as rival,
                pytest.raises(sqlite3.OperationalError, match="locked"),
            ):
                rivals.append(rival)
                rival.execute("BEGIN IMMEDIATE")
        return query(self, statement, parameters)

    monkeypatch.setattr(SqliteDatabase, "query", watched)
    with Store(database) as store:
        for batch in range(40):
            store.players.introduce({f"p_{batch}_{number}": "Ada" for number in range(500)})
        with store.database.transaction() as sql:
            assert sql.run("PRAGMA wal_autocheckpoint") == [(0,)]
        assert len(rivals) >= 10
        assert Path(f"{database}-wal").stat().st_size < Path(database).stat().st_size
