"""The same store tests, on SQLite and on PostgreSQL."""

import asyncio
import os
from pathlib import Path

import pytest

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.store import rows
from tailcut_service.store.database import Topic
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.migrations import FORMAT
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.service.tables import at_once

SEED = bytes(range(32))


@pytest.fixture
def store(database):
    with Store(database) as store:
        yield store


def played(game_id, ruleset="snoozer", moves=10):
    draft = Draft.new_game(
        game_id,
        RULESETS.find(ruleset),
        ["bot"] * 4,
        creator="p_ada",
        seed=SEED,
        now="2026-12-25T10:00:00.000Z",
    )
    draft.move_bots(moves)
    return draft


def write(draft, start=0, stop=None, key=None):
    stored = rows.encode(draft.table.id, draft.records[start:stop], SEED, key)
    return Write.of(draft)._replace(rows=stored, notices=())


def faulty(append, *faults):
    """An append whose connection breaks, before or after the commit."""
    faults = list(faults)

    def attempt(writes):
        fault = faults.pop(0) if faults else None
        position = None if fault == "before" else append(writes)
        if fault:
            raise Unavailable("the connection was lost")
        return position

    return attempt


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_a_game_folds_back_to_what_was_stored(store, ruleset):
    draft = played("g", ruleset, moves=10_000)
    store.log.append([write(draft)])
    game = store.log.game("g")
    assert (game.folded(), game.seed) == (draft.table, SEED)
    stretch = store.log.stretch(draft.table, SEED, 5, 9)
    assert [it.event for it in stretch.records] == [it.event for it in draft.records[5:9]]


def test_secrets_share_a_row_and_are_no_part_of_the_record(store):
    draft, key = played("g"), rows.IdempotencyKey("k" * 32, "r" * 16)
    store.log.append([write(draft, key=key)])
    assert rows.keys(store.log.game("g").rows) == {key: draft.table.version}
    decoded = repr(store.log.game("g").records)
    assert SEED.hex() not in decoded
    assert key.key not in decoded


def test_a_conflict_costs_only_its_own_stream(store):
    first, second, third = played("a"), played("b"), played("c")
    store.log.append([write(second, stop=3)])
    assert store.log.append([write(first), write(second, start=2), write(third)]).lost == {1}
    assert [len(store.log.read(name)) for name in "abc"] == [
        len(first.records),
        3,
        len(third.records),
    ]


def test_the_same_write_twice_loses_the_second_time(store):
    assert [store.log.append([write(played("g"))]).lost for _ in range(2)] == [set(), {0}]


@pytest.mark.parametrize("fault", ["before", "after"])
def test_a_broken_connection_stores_a_write_once_and_says_so(store, fault):
    draft = played("g")
    store.database.append = faulty(store.database.append, fault)
    assert store.log.append([write(draft)]).lost == set()
    assert len(store.log.read("g")) == len(draft.records)


def test_an_outage_is_reported_and_not_waited_out(store):
    store.database.append = faulty(store.database.append, "before", "before")
    with pytest.raises(Unavailable):
        store.log.append([write(played("g"))])


def test_the_tail_is_in_commit_order(store):
    first, second = played("a"), played("b")
    for part in (write(second, stop=2), write(first, stop=1), write(second, 2, 3)):
        store.log.append([part])
    tail = store.recorder.select_notifications(1, 10)
    order = [(row.originator_id, row.originator_version) for row in tail]
    assert order == [("b", 1), ("b", 2), ("a", 1), ("b", 3)]
    assert store.log.head() == tail[-1].id
    assert store.recorder.select_notifications(tail[1].id, 10, topics=["GameCreated"]) == [tail[2]]


@pytest.mark.parametrize("count", [1, 129])
def test_an_append_says_where_its_rows_went(store, count):
    store.log.append([write(played("a"))])
    before, new = store.log.head(), write(played("b", moves=200), stop=count)
    position = store.log.append([new]).position
    stored = store.recorder.select_notifications(before + 1, 1000)
    assert [row.state for row in stored] == [row.state for row in new.rows]
    assert (len(stored), stored[-1].id) == (count, position)


def test_a_conflict_late_in_a_long_batch_doubles_nothing_before_it(store):
    long, rival = played("a", moves=200), played("b")
    store.log.append([write(rival)])
    assert store.log.append([write(long), write(rival)]).lost == {1}
    assert store.log.read("a") == [row.state for row in write(long).rows]


def test_many_who_open_an_empty_database_together_agree(database):
    def secret():
        with Store(database) as store:
            return store.secret

    assert len(set(at_once(*[secret] * 6))) == 1


def test_a_database_from_a_newer_release_is_refused(store, database):
    with store.database.transaction() as sql:
        sql.run("UPDATE tailcut_meta SET value = ? WHERE name = 'format'", [str(FORMAT + 1)])
    with pytest.raises(StoreError, match=f"format {FORMAT + 1}, from a newer release"):
        Store(database)


def test_sqlite_syncs_each_commit_to_a_private_file_of_any_name(tmp_path):
    path = tmp_path / "games?mode=memory #1.db"
    with Store(str(path)) as store, store.database.transaction() as sql:
        assert sql.run("PRAGMA synchronous") == [(2,)]
        assert sql.run("PRAGMA journal_mode") == [("wal",)]
    assert Path(path).stat().st_size > 0
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("given", ["off", "local", "remote_write", "remote_apply"])
def test_postgresql_commits_wait_for_a_standbys_disk_whatever_the_default(cluster, given):
    url = cluster.new_database() + f"?options=-csynchronous_commit%3D{given}"
    with Store(url) as store:
        ((found,),) = store.database.query("SHOW synchronous_commit")
    assert found == (given if given == "remote_apply" else "on")


def test_a_write_is_not_retried_into_a_log_that_lacks_its_predecessor(store):
    draft = played("g")
    store.log.append([write(draft, stop=3)])
    store.database.append = faulty(store.database.append, "before")
    with pytest.raises(Unavailable, match="lost records"):
        store.log.append([write(draft, start=5)])
    assert len(store.log.read("g")) == 3


def test_a_listener_hears_only_of_its_topics_and_only_from_others(database):
    async def listen(ours, theirs):
        listener, topics = ours.database.listener(), [Topic("game", it) for it in "abc"]
        for topic in topics:
            listener.add(topic)
        assert set(await listener.changed()) == set(topics)
        listener.remove(topics[2])
        ours.log.append([write(played("a"))])
        for game_id in "zcb":
            theirs.log.append([write(played(game_id))])
        assert list(await listener.changed()) == [topics[1]]
        await listener.close()

    with Store(database) as ours, Store(database) as theirs:
        asyncio.run(asyncio.wait_for(listen(ours, theirs), 30))
