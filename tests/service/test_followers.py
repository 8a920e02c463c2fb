"""A follower takes each event once, and says so when it cannot."""

import sqlite3
from contextlib import closing

import pytest
from eventsourcing.persistence import IntegrityError

from tailcut_service.archive.packer import Packer
from tailcut_service.erasure.departures import Departure, Departures
from tailcut_service.followers.follower import catch_up, commit, next_batch, work_out
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.ratings import standings
from tailcut_service.runtime import damage
from tailcut_service.runtime.clock import now
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.transparency.sequencer import Sequencer
from tests.client import problem
from tests.observing import log_lines, scrape
from tests.programs import eventually
from tests.service.archives import run, store_games
from tests.service.past import counted
from tests.service.tables import seated
from tests.transparency.operator import sql

AT = "2026-12-25T10:00:00.000Z"


def entries(database):
    """The public log's lines, once it has caught up."""
    with Store(database) as store:
        list(catch_up(store, Sequencer()))
        return store.database.query("SELECT line FROM tree_entries ORDER BY number")


def failing(database, change, table):
    abort = "BEGIN SELECT RAISE(ABORT, 'it is stuck'); END"
    sql(database, f"CREATE TRIGGER stuck_{table} BEFORE {change} ON {table} {abort}")


def said(server, words):
    return [line for line in log_lines(server) if words in line["message"]]


def test_of_two_servers_with_the_same_batch_one_commits_it(database):
    store_games(database, *counted()[:3])
    with Store(database) as store:
        batch, applied = next_batch(store, Sequencer(), store.log.head(), AT), []
        assert [commit(store, batch, applied.append) for _ in "ab"] == [batch.reached, 0]
        assert len(applied) == 1


def test_an_effect_that_fails_leaves_neither_itself_nor_its_tracking_record(database):
    store_games(database, *counted()[:3])
    with Store(database) as store:
        batch = next_batch(store, Sequencer(), store.log.head(), AT)
        effect = work_out(store, Sequencer(), batch)
        with pytest.raises(ZeroDivisionError):
            commit(store, batch, lambda sql: effect(sql) or 1 / 0)
        assert (store.tree.head().size, Sequencer().tracking(store).notification_id) == (0, 0)
    assert len(entries(database)) == 6


@pytest.mark.parametrize("error", [MemoryError, KeyError])
def test_an_error_in_a_sound_game_stalls_its_follower_and_is_no_damage(
    new_database, monkeypatch, error
):
    store_games(database := new_database("sqlite"), *counted()[48:51])
    damage.found.clear()

    def fail(*_):
        raise error

    with Store(database) as store:
        with monkeypatch.context() as patch, pytest.raises(error):
            patch.setattr(standings, "rate", fail)
            list(catch_up(store, Projector(standings.RATINGS)))
        list(catch_up(store, Projector(standings.RATINGS)))
        table = f"{standings.RATINGS.series}_1_history"
        assert store.database.query(f"SELECT COUNT(DISTINCT game) FROM {table}") == [(3,)]
    assert not damage.found


def test_work_that_fails_is_logged_once_and_shown_until_it_works_again(
    new_database, start_server, clock
):
    server = start_server(database := new_database("sqlite"), clock=clock)
    failing(database, "INSERT", "tree_entries")
    failing(database, "DELETE", "notices")
    game, players = seated(server)
    assert players[1].request("DELETE", "/v1/me").is_success
    clock.advance(32 * 86_400)
    alarms = [f"tailcut_failing {work}" for work in ("public_log", "erasure", "expiry")]
    eventually(lambda: all(map(scrape(server.spectator).get, alarms)))
    assert scrape(server.spectator)["tailcut_follower_lag public_log"] > 0
    assert problem(server.spectator.get("/health/ready")) == (503, "unavailable")
    assert server.spectator.get("/health/live").is_success

    sql(database, "DROP TRIGGER stuck_tree_entries")
    server.wait_until_ready()
    assert server.spectator.read("/health/ready")["stalled"] == ["erasure"]
    assert game["id"] in entries(database)[0][0]
    sql(database, "DROP TRIGGER stuck_notices")
    eventually(lambda: not any(map(scrape(server.spectator).get, alarms)))
    for work in ("Entries in the public log", "Erasures", "Deletions of expired rows"):
        (failure,) = said(server, f"{work} fail.")
        assert "it is stuck" in failure["message"]
        assert eventually(lambda work=work: said(server, f"{work} work again."))


def test_an_erasure_that_was_only_recorded_is_carried_out(database, start_server, clock):
    server = start_server(database, clock=clock)
    game, players = seated(server)
    with Store(database) as store:
        Departures(store.recorder).record(players[2].id, clock.now())
    clock.advance(30)
    eventually(lambda: server.spectator.game(game)["seats"][2]["left"])
    assert players[2].get("/v1/me").status_code == 401


def test_an_aggregate_shares_the_log_is_copied_and_is_no_game(database, tmp_path):
    store_games(database, counted()[0])
    with Store(database) as store:
        application = Departures(store.recorder)
        application.save(saved := Departure.of("p_ada", AT))
        with pytest.raises(IntegrityError):
            application.save(Departure.of("p_ada", AT))
    done = run("copy", "--database", database, "--to", tmp_path / "copy.db")
    assert "Games: 1." in done.stdout
    with Store(str(tmp_path / "copy.db")) as store:
        assert Departures(store.recorder).repository.get(saved.id) == saved
    assert run("verify", "--database", database).stdout.endswith("1 game: 1 valid, 0 not.\n")


def test_positions_survive_a_dump_and_a_row_that_is_put_back_is_not_logged_again(new_database):
    store_games(database := new_database("sqlite"), *counted()[:3])
    sql(database, "DELETE FROM stored_events WHERE originator_id = ?", counted()[0].id)
    before, reloaded = entries(database), new_database("sqlite")
    with closing(sqlite3.connect(database)) as old, closing(sqlite3.connect(reloaded)) as new:
        new.executescript("\n".join(old.iterdump()))
        everything = "SELECT rowid, state FROM stored_events"
        assert new.execute(everything).fetchall() == old.execute(everything).fetchall()
    columns = "originator_id, originator_version, topic, state"
    sql(reloaded, f"REPLACE INTO stored_events ({columns}) SELECT {columns} FROM stored_events")
    assert entries(reloaded) == before
    store_games(reloaded, counted()[3])
    assert len(entries(reloaded)) == len(before) + 2


def test_a_follower_that_is_ahead_of_the_log_says_so_until_a_rebuild(database):
    store_games(database, counted()[0])
    assert run("rebuild", "--database", database).exit_code == 0
    with Store(database) as store:
        table = store.database.dialect.tracking_table
        sql(database, f"UPDATE {table} SET notification_id = {store.log.head() + 2}")
        for game in counted()[1:3]:  # By the second time, the log has grown past that position.
            for follower in (Sequencer(), Projector(standings.RATINGS)):
                with pytest.raises(StoreError, match="is ahead of the log"):
                    list(catch_up(store, follower))
            store_games(database, game)
        assert run("rebuild", "--database", database).exit_code == 0
        list(catch_up(store, Projector(standings.RATINGS)))
    assert len(entries(database)) == 6


def test_a_rebuild_frees_every_follower_that_is_ahead_and_lists_no_ruling_twice(database):
    store_games(database, game := counted()[0])
    void = "void", game.id, "--reason", "Fixed", "--database", database
    assert run(*void).exit_code == run("archive", "--database", database).exit_code == 0
    with Store(database) as store:
        sql(database, "UPDATE rulings SET id = id + 1000")
        sql(database, f"UPDATE {store.database.dialect.tracking_table} SET notification_id = 5000")
        assert run("rebuild", "--database", database).exit_code == 0
        list(catch_up(store, Packer(0), now()))
        assert store.sanctions.everyone("voided") == {game.id}
        assert run(*void, "--undo").exit_code == 0
        assert [it.type for it in store.sanctions.rulings(0, 9)] == ["voided", "restored"]


def test_a_rebuild_puts_the_derived_tables_right(database, start_server):
    server = start_server(database)
    game, players = seated(server)
    queries = [f"SELECT * FROM {it}" for it in ("live_games", "turns", "members", "players")]
    before = [sorted(sql(database, it)) for it in queries]
    for table in ("live_games", "turns", "members"):
        sql(database, f"DELETE FROM {table}")
    sql(database, "UPDATE players SET name_key = NULL")
    assert run("rebuild", "--database", database).exit_code == 0
    assert [sorted(sql(database, it)) for it in queries] == before
    assert players[game["turn"][0]].items("/v1/me/turns")[0]["id"] == game["id"]
