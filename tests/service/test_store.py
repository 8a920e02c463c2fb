"""The same store tests, on SQLite and on PostgreSQL."""

import asyncio
import os
from pathlib import Path

import pytest
from eventsourcing.persistence import OperationalError

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.store import postgres, rows
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.store import Store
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


def write(draft, start=0, stop=None, retry=None):
    return rows.encode(draft.table.id, draft.records[start:stop], SEED, retry)


class Faulty:
    """A recorder whose connection breaks, before or after the commit."""

    def __init__(self, recorder, *faults):
        self._recorder = recorder
        self._faults = list(faults)

    def insert_events(self, events):
        fault = self._faults.pop(0) if self._faults else None
        positions = None if fault == "before" else self._recorder.insert_events(events)
        if fault:
            raise OperationalError("the connection was lost")
        return positions


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_a_game_folds_back_to_what_was_stored(store, ruleset):
    draft = played("g", ruleset, moves=10_000)
    store.log.append([write(draft)])
    game = store.log.game("g")
    assert (game.folded(), game.seed) == (draft.table, SEED)
    assert store.log.game("g", upto=9).folded().hash == draft.records[8].hash


def test_secrets_share_a_row_and_are_no_part_of_the_record(store):
    draft, retry = played("g"), rows.Retry("k" * 32, "r" * 16)
    store.log.append([write(draft, retry=retry)])
    assert rows.retries(store.log.read("g")) == {retry: draft.table.version}
    decoded = repr(store.log.game("g").records)
    assert SEED.hex() not in decoded
    assert retry.key not in decoded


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
    store.database.appender = Faulty(store.database.appender, fault)
    assert store.log.append([write(draft)]).lost == set()
    assert len(store.log.read("g")) == len(draft.records)


def test_an_outage_is_reported_and_not_waited_out(store):
    store.database.appender = Faulty(store.database.appender, "before", "before")
    with pytest.raises(Unavailable):
        store.log.append([write(played("g"))])


def test_the_tail_is_in_commit_order(store):
    first, second = played("a"), played("b")
    for part in (write(second, stop=2), write(first, stop=1), write(second, 2, 3)):
        store.log.append([part])
    tail = store.log.tail(0, 10)
    order = [(row.originator_id, row.originator_version) for row in tail]
    assert order == [("b", 1), ("b", 2), ("a", 1), ("b", 3)]
    assert store.log.head() == tail[-1].id
    assert store.log.tail(tail[0].id, 10, topics=["GameCreated"]) == [tail[2]]


@pytest.mark.parametrize("count", [1, 63, 64, 65, 129])
def test_an_append_says_where_its_rows_went(store, count):
    store.log.append([write(played("a"))])
    before, new = store.log.head(), write(played("b", moves=200), stop=count)
    positions = store.log.append([new]).positions
    stored = [(row.id, row.state) for row in store.log.tail(before, 1000)]
    assert stored == [(place, row.state) for place, row in zip(positions, new, strict=True)]
    assert len(stored) == count


def test_a_conflict_late_in_a_long_batch_doubles_nothing_before_it(store):
    long, rival = played("a", moves=200), played("b")
    store.log.append([write(rival)])
    assert store.log.append([write(long), write(rival)]).lost == {1}
    assert store.log.read("a") == [row.state for row in write(long)]


def test_many_who_open_an_empty_database_together_agree(database):
    def secret():
        with Store(database) as store:
            return store.secret

    assert len(set(at_once(*[secret] * 6))) == 1


def test_a_database_from_a_newer_release_is_refused(store, database):
    with store.database.transaction() as sql:
        sql.run("UPDATE tailcut_meta SET value = '2' WHERE name = 'format'")
    with pytest.raises(StoreError, match="format 2, from a newer release"):
        Store(database)


def test_sqlite_syncs_each_commit_to_a_private_file_of_any_name(tmp_path):
    path = tmp_path / "games?mode=memory #1.db"
    with Store(str(path)) as store, store.database.transaction() as sql:
        assert sql.run("PRAGMA synchronous") == [(2,)]
        assert sql.run("PRAGMA journal_mode") == [("wal",)]
    assert Path(path).stat().st_size > 0
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


def test_postgresql_commits_synchronously_whatever_its_default(cluster):
    url = cluster.new_database() + "?options=-csynchronous_commit%3Doff"
    with Store(url) as store:
        assert store.database.query("SHOW synchronous_commit") == [("on",)]


def test_a_write_is_not_retried_into_a_log_that_lacks_its_predecessor(store):
    draft = played("g")
    store.log.append([write(draft, stop=3)])
    store.database.appender = Faulty(store.database.appender, "before")
    with pytest.raises(Unavailable, match="lost records"):
        store.log.append([write(draft, start=5)])
    assert len(store.log.read("g")) == 3


def test_on_postgresql_only_the_commits_of_others_wake_the_follower(cluster, monkeypatch):
    monkeypatch.setattr(postgres, "_QUIET_SECONDS", 600)

    async def listen(ours, theirs):
        pulse = ours.database.pulse()
        await pulse.changed()  # The first call starts listening.
        for number in range(2):
            woken = asyncio.create_task(pulse.changed())
            ours.log.append([write(played(f"ours{number}"))])
            await asyncio.wait([woken], timeout=0.2)
            assert not woken.done()
            theirs.log.append([write(played(f"theirs{number}"))])
            await asyncio.wait_for(woken, 30)
        await pulse.close()

    database = cluster.new_database()
    with Store(database) as ours, Store(database) as theirs:
        asyncio.run(listen(ours, theirs))
