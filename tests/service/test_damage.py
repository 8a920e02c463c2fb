"""One damaged game takes nothing else down."""

import pytest

from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.projections.games import eventful
from tests.service.archives import run, store_games

DAMAGED, SOUND = eventful("snoozer", 4, max_rounds=1), eventful("dragons_tail", 4, 1)


@pytest.mark.parametrize("version", [1, 20])
def test_the_other_games_are_still_listed_counted_and_exported(database, start_server, version):
    store_games(database, DAMAGED, SOUND)
    with Store(database) as store, store.database.transaction() as sql:
        sql.run(
            "UPDATE stored_events SET state = ? WHERE originator_id = ? AND originator_version = ?",
            [b"{oops", DAMAGED.id, version],
        )
    assert run("rebuild", "--database", database).exit_code == 0
    aborted, exported = (
        run(*it, "--database", database) for it in (["abort", DAMAGED.id], ["export"])
    )
    assert [it.exit_code for it in (aborted, exported)] == [1, 1]
    assert all(f"{DAMAGED.id} is damaged" in it.stderr for it in (aborted, exported))
    assert SOUND.id in exported.stdout

    reader, damaged = start_server(database).spectator, {"id": DAMAGED.id}
    assert SOUND.id in [game["id"] for game in reader.items("/v1/games")]
    assert [export["id"] for export in reader.items("/v1/exports")] == [SOUND.id]
    assert {fact["game"] for fact in reader.items("/v1/stats/results/facts")} == {SOUND.id}
    assert problem(reader.get(path_of(damaged))) == (500, "internal")
    report = reader.read(path_of(damaged, "audit"))
    assert (report["valid"], report["checks"][0]["version"]) == (False, version)


def test_importing_a_missing_file_creates_no_database(tmp_path):
    done = run("import", tmp_path / "absent.json", "--database", tmp_path / "new.db")
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])
