"""`tailcut import`, `export` and `abort`, on both kinds of database."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tailcut_domain.table import seating
from tailcut_projections.export import UnverifiedExport
from tailcut_service.exports.imports import import_game
from tailcut_service.store.ids import token_hash
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.projections.games import assorted, eventful, first, new_draft, played, rechained
from tests.service.archives import as_lines, exported, run, store_games

SNOOZER = eventful("snoozer", 4, max_rounds=2)
DRAGONS = eventful("dragons_tail", 4, 1)
ROWS_OF_A_PACKED_GAME = 3


def imported(database, *exports):
    return run("import", "--database", database, stdin=as_lines(*exports))


def row_counts(database):
    with Store(database) as store:
        tables = ("stored_events", "players")
        return [store.database.query(f"SELECT COUNT(*) FROM {it}")[0][0] for it in tables]


def test_export_import_export_gives_the_same_bytes(database, new_database):
    games = [game for game in assorted() if game.ruleset.name != "toy"]
    games.append(eventful("snoozer", 4, 9, max_rounds=1, visibility="unlisted"))
    done = imported(database, *(game.export() for game in games))
    assert (done.exit_code, done.stdout) == (
        0,
        "11 imported, 0 skipped as already there, 0 refused.\n",
    )
    out = exported(database)
    assert [(it["id"], it["records"]) for it in out] == [
        (game.id, game.export()["records"]) for game in games
    ]
    assert out[0]["players"] == {
        "p_ada": "Ada",
        "bot:random": "Random bot",
        "p_cy": "Çy 龍",
        "p_bo": "Bo",
    }
    once, other = run("export", "--database", database).stdout_bytes, new_database("sqlite")
    assert run("import", "-", "--database", other, stdin=once).exit_code == 0
    assert run("export", "--database", other).stdout_bytes == once


def test_a_known_game_is_skipped_however_it_is_spelt(database):
    imported(database, SNOOZER.export())
    before = row_counts(database)
    again = json.dumps(SNOOZER.export(), indent=1, sort_keys=True)
    done = run("import", "--database", database, stdin=again)
    assert (done.exit_code, done.stdout) == (
        0,
        "0 imported, 1 skipped as already there, 0 refused.\n",
    )
    assert row_counts(database) == before


def test_a_different_game_under_a_known_id_is_refused(database):
    unfinished = DRAGONS._replace(records=DRAGONS.records[:3])
    store_games(database, SNOOZER, unfinished)
    rival = SNOOZER.export()
    first(rival, "PlayerJoined", entropy="gone")["event"]["entropy"] = "other"
    before = row_counts(database)
    done = imported(database, rechained(rival, SNOOZER.seed), DRAGONS.export())
    assert done.exit_code == 1
    assert done.stderr.count("holds a different game under this id") == 2
    assert row_counts(database) == before
    assert [export["id"] for export in exported(database)] == [SNOOZER.id]


def test_a_forged_or_truncated_game_leaves_nothing(database):
    forged = SNOOZER.export()
    forged["records"][-1]["event"]["winners"] = [3]
    done = imported(database, rechained(forged, SNOOZER.seed))
    assert done.exit_code == 1
    assert f"line 1 (game 1): refused {SNOOZER.id}. Record {len(SNOOZER.records)}:" in done.stderr
    assert row_counts(database) == [0, 0]
    done = run("import", "--database", database, stdin=as_lines(DRAGONS.export(), forged)[:-9])
    assert (done.exit_code, row_counts(database)[0]) == (2, ROWS_OF_A_PACKED_GAME)


def test_a_write_that_fails_at_the_last_record_leaves_no_others(new_database):
    database = new_database("sqlite")
    with Store(database) as store, store.database.transaction() as sql:
        sql.run(
            "CREATE TRIGGER broken BEFORE INSERT ON stored_events WHEN NEW.topic = 'GameEnded' "
            "BEGIN SELECT abs(-9223372036854775808); END"
        )
    done = imported(database, SNOOZER.export())
    assert done.exit_code != 0
    assert "Cannot use" in done.stderr
    assert row_counts(database)[0] == 0


def test_imports_that_race_store_a_game_once(database):
    claim = UnverifiedExport(SNOOZER.id, {}, SNOOZER.export()["records"])
    with Store(database) as store, ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(import_game, [store] * 4, [claim] * 4))
    assert Counter(result for result, _ in verdicts) == {"imported": 1, "skipped": 3}
    assert row_counts(database)[0] == ROWS_OF_A_PACKED_GAME


def test_a_file_has_no_say_over_local_players(database):
    with Store(database) as store:
        (ada, token), (erased, _) = store.players.register("Ada"), store.players.register("Bo")
        store.players.erase(erased.id)
    draft = new_draft("snoozer", [ada.id, erased.id, "p_odd", "bot"])
    draft.append(seating.abort(draft.table, draft.seed))
    names = {ada.id: "Eve", erased.id: "Bo", "p_odd": "a\0b", "p_ada": "Ada", "p_extra": "Zed"}
    done = imported(database, played(draft).export() | {"players": names | {"bot:heuristic": "X"}})
    assert done.exit_code == 0
    assert "Left out the name of p_odd" in done.stderr
    assert exported(database)[0]["players"] == {
        "p_ada": "Ada",
        ada.id: "Ada",
        erased.id: None,
        "p_odd": None,
        "bot:heuristic": "Heuristic bot",
    }
    with Store(database) as store:
        assert store.tokens.caller(token_hash(token)).id == ada.id
        assert store.players.by_ids(["p_extra", "bot:heuristic"]) == []
        with_tokens = store.database.query("SELECT player FROM tokens")
        assert with_tokens == [(ada.id,)]


def test_export_and_abort_make_no_database(tmp_path):
    for command in (["export"], ["abort", "g_x"]):
        done = run(*command, "--database", tmp_path / "absent.db")
        assert done.exit_code == 1
        assert "There is no database" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_running_server_sees_an_import(pair):
    server, _ = pair
    game = eventful("dragons_tail", 3, 77)
    assert problem(server.spectator.get(f"/v1/games/{game.id}")) == (404, "not_found")
    assert imported(server.database, game.export()).exit_code == 0
    seen = server.spectator.game({"id": game.id})
    assert (seen["status"], seen["seats"][1]["name"]) == ("finished", "Bo")
    assert server.spectator.read(path_of(seen, "export"))["records"] == game.export()["records"]
    assert game.id in [it["id"] for it in server.spectator.items("/v1/games", player="p_bo")]


def test_abort_ends_a_game_under_a_running_server(pair):
    server, _ = pair
    ada = server.register()
    game = ada.game(ada.create(), wait=20)
    with ada.stream(game, only="record", after=game["version"]) as messages:
        done = run("abort", game["id"], "--database", server.database)
        assert done.stdout == f"Aborted {game['id']} at version {game['version'] + 1}.\n"
        assert [data["event"]["reason"] for kind, _, data in messages if kind] == ["aborted"]
    assert ada.game(game)["status"] == "cancelled"
    assert ada.read(path_of(game, "audit"))["valid"]
    for game_id, message in ((game["id"], "has ended"), ("g_none", "no game"), ("\0", "no game")):
        done = run("abort", game_id, "--database", server.database)
        assert done.exit_code == 1
        assert message in done.stderr


def test_abort_wins_against_bots_that_are_still_moving(pair):
    server, _ = pair
    options = {"target": 500, "max_rounds": 200, "failed_bid": "lose_bid"}
    game = server.register().create(seats=["bot:random"] * 7, options=options)
    assert run("abort", game["id"], "--database", server.database).exit_code == 0
    assert server.spectator.game(game)["outcome"] == {"winners": [], "reason": "aborted"}
    assert server.spectator.read(path_of(game, "audit"))["valid"]
