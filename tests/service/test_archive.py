"""Packing ended games changes their storage, and nothing that anybody can ask for."""

import json
import uuid
from functools import partial

import pytest

from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import fold
from tailcut_service.archive.packer import Packer
from tailcut_service.followers.follower import commit, next_batch, work_out
from tailcut_service.runtime.clock import now
from tailcut_service.store.database import LastRow
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.client import path_of, problem
from tests.observing import scrape
from tests.programs import eventually
from tests.projections.games import eventful
from tests.service.archives import as_lines, exported, run, store_games, tamper
from tests.service.past import counted, uncounted
from tests.service.tables import move, seated
from tests.transparency.operator import sql

DAY = 86_400


def packed(database):
    return {game_id for (game_id,) in sql(database, "SELECT game FROM archive")}


def rows_of(database, game_id):
    return sql(database, "SELECT * FROM stored_events WHERE originator_id = ?", game_id)


def play_with_keys(player):
    """Returns an ended game, and each write that made it, ready to be sent again."""
    sent = []

    def post(path, body):
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Prefer": "receipt"}
        sent.append(partial(player.post, path, body, headers=headers))
        return sent[-1]().json()

    seats, options = ["me", "bot", "bot", "bot"], {"max_rounds": 2}
    game = post("/v1/games", {"ruleset": "snoozer", "seats": seats, "options": options, "tag": "t"})
    while not (game := player.game(game, wait=20))["outcome"]:
        post(path_of(game, "actions"), game["legal_actions"][0])
    return game, sent


def test_nobody_can_tell(database, start_server):
    store_games(database, *counted()[-8:], *uncounted()[:4])
    server = start_server(database, archive_after="never")
    ada = server.register()
    game, writes = play_with_keys(ada)
    rematch = ada.ok("POST", path_of(game, "rematch"))
    run("abort", rematch["id"], "--database", database)
    paths = [
        f"{path_of({'id': game_id})}{route}"
        for game_id in (game["id"], counted()[-1].id)
        for route in (
            *("", "?version=9", "/events?after=7&limit=20", "/replay?after=3&story=true"),
            *("/story", "/scores", "/export?proof=true", "/audit", "/receipt?version=11"),
            "/stream?after=5",
        )
    ]
    paths += ["/v1/games", "/v1/games?limit=2", "/v1/exports?limit=3", "/v1/log/checkpoint"]
    paths += [f"/v1/exports?after={counted()[-3].id}", "/v1/exports?ruleset=snoozer"]
    paths += ["/v1/me/notices", "/v1/stats/snoozer/facts?limit=3", "/v1/stats/results/facts"]
    paths += ["/v1/leaderboard?ruleset=dragons_tail", path_of(game, "rematch")]

    def everything():
        replies = [*(ada.get(path) for path in paths), *(write() for write in writes)]
        assert all(reply.is_success for reply in replies)
        commands = [run(it, "--database", database).stdout for it in ("export", "verify")]
        return [reply.content for reply in replies], commands

    before, done = everything(), run("archive", "--database", database)
    assert (done.exit_code, done.stderr) == (0, "")
    assert "Packed 14 games. 14 of 14" in done.stdout
    assert "VACUUM" in done.stdout
    assert len(rows_of(database, game["id"])) == 3
    assert everything() == before
    assert run("rebuild", "--database", database).stderr == ""
    server.restart()
    assert everything() == before
    assert ada.ok("POST", path_of(game, "rematch"))["id"] != rematch["id"]


def test_a_server_packs_a_game_a_day_after_its_end_and_no_live_one(database, start_server, clock):
    server, other = (start_server(database, clock=clock) for _ in range(2))
    live, players = seated(server, turn_seconds=7 * DAY)
    game = players[0].create("dragons_tail", ["me", "bot"], options={"max_turns": 8})
    assert other.spectator.game(game)["version"] >= game["version"]  # It is cached there.
    game = players[0].play_out(game)
    clock.advance(DAY - 60)
    with Store(database) as store:
        batch = next_batch(store, Packer(DAY), store.log.head(), clock.now())
    assert (batch.notifications, packed(database)) == ([], set())
    clock.advance(60)
    assert eventually(lambda: packed(database)) == {game["id"]}
    assert other.client(players[0]).game(game) == game
    assert move(live, players)["version"] == live["version"] + 1
    eventually(lambda: scrape(server.spectator)["tailcut_follower_lag archive"] == 0)


def test_a_server_that_is_behind_cannot_write_into_a_packed_game(database):
    store_games(database, game := counted()[0])
    assert run("archive", "--database", database).exit_code == 0
    with Store(database) as store:
        stored = store.log.game(game.id)
        draft = Draft(fold(stored.first, stored.records[1:12]), stored.seed, now())
        draft.append([stored.records[12].event])
        assert store.log.append([Write.of(draft)]).lost == {0}
        assert store.log.holds(LastRow(13, game.id, 13, store.log.read(game.id)[12]))
        assert store.live_games.count() == 0
    assert len(rows_of(database, game.id)) == 3


def test_a_game_that_changes_before_the_commit_loses_no_row(database):
    store_games(database, game := counted()[0])
    with Store(database) as store:
        batch = next_batch(store, Packer(0), store.log.head(), now())
        effect = work_out(store, Packer(0), batch)
        tamper(database, game.id, 9, lambda row: row + b" ")
        with pytest.raises(StoreError, match="changed while it was being packed"):
            commit(store, batch, effect)
    assert (packed(database), len(rows_of(database, game.id))) == (set(), len(game.records))


def test_games_that_are_damaged_newer_or_oddly_spelt_stay_as_they_are(database):
    damaged, odd, sound = counted()[:3]
    store_games(database, damaged, odd, newer := eventful("toy", 3), sound)
    tamper(database, damaged.id, 9, lambda row: None)
    tamper(database, odd.id, 9, lambda row: row + b" ")
    before = [rows_of(database, game.id) for game in (damaged, odd, newer)]
    done = run("archive", "--database", database)
    assert (done.exit_code, packed(database)) == (1, {sound.id})
    for said in (f"{damaged.id} is damaged", f"{odd.id} stays", f"{newer.id} is from a newer"):
        assert said in done.stderr
    assert [rows_of(database, game.id) for game in (damaged, odd, newer)] == before


def flip_a_packed_byte(database, game_id):
    ((stored,),) = sql(database, "SELECT packed FROM archive WHERE game = ?", game_id)
    changed = stored[:40] + bytes([stored[40] ^ 1]) + stored[41:]
    sql(database, "UPDATE archive SET packed = ? WHERE game = ?", changed, game_id)


def change_the_end(database, game_id):
    version = max(row[1] for row in rows_of(database, game_id))
    tamper(database, game_id, version, lambda row: row.replace(b'"winners":[', b'"winners":[0,'))


def lose_the_packed_row(database, game_id):
    sql(database, "DELETE FROM archive WHERE game = ?", game_id)


def lose_the_first_row(database, game_id):
    tamper(database, game_id, 1, lambda row: None)


def lose_everything(database, game_id):
    lose_the_packed_row(database, game_id)
    sql(database, "DELETE FROM stored_events WHERE originator_id = ?", game_id)


DAMAGE = [flip_a_packed_byte, change_the_end, lose_the_packed_row, lose_the_first_row]


def test_damage_to_a_packed_game_is_like_any_other_and_is_repaired(
    database, start_server, tmp_path
):
    *games, lost, sound = counted()[48:54]
    store_games(database, *games, lost, sound)
    run("rebuild", "--database", database)
    run("copy", "--database", database, "--to", backup := tmp_path / "backup.db")
    run("archive", "--database", database)
    exports, entries = exported(database), sql(database, "SELECT * FROM tree_entries")
    for game, damage in zip((*games, lost), (*DAMAGE, lose_everything), strict=True):
        damage(database, game.id)
    run("rebuild", "--database", database)
    reader = start_server(database).spectator
    assert [it["id"] for it in reader.items("/v1/exports")] == [sound.id]
    assert run("verify", "--database", database).stdout.endswith("5 games: 1 valid, 4 not.\n")
    for game in ({"id": it.id} for it in games):
        assert problem(reader.get(path_of(game))) == (500, "game_damaged")
        assert reader.read(path_of(game, "audit"))["valid"] is False
        assert run("verify", stdin=reader.get(path_of(game, "export")).content).exit_code == 1

    (mirror := tmp_path / "mirror.jsonl").write_text(as_lines(*exports))
    for number, game in enumerate((*games, lost)):
        source = [mirror] if number % 2 else ["--backup", backup]
        last = [] if game is lost else ["--no-rebuild"]
        done = run("repair", game.id, *source, *last, "--database", database)
        assert (done.exit_code, done.stdout.split(",")[0]) == (0, f"Repaired {game.id}")
    assert "is sound" in run("repair", sound.id, mirror, "--database", database).stdout
    in_order = partial(sorted, key=lambda export: export["id"])
    assert in_order(reader.items("/v1/exports")) == in_order(exports)
    assert len({fact["game"] for fact in reader.items("/v1/stats/results/facts")}) == 6
    assert reader.read(path_of({"id": lost.id}, "export"), proof=True)["proof"]
    assert sql(database, "SELECT * FROM tree_entries") == entries


def test_a_repair_takes_only_the_game_that_the_public_log_has(new_database, tmp_path):
    ours, theirs = new_database("sqlite"), new_database("sqlite")
    game = eventful("dragons_tail", 3, 1)
    store_games(ours, game)
    forged = eventful("dragons_tail", 3, 1, max_turns=3)
    store_games(theirs, forged, counted()[0])
    assert forged.id == game.id
    (export := tmp_path / "forged.json").write_text(json.dumps(forged.export()))
    before = rows_of(ours, game.id)
    for source in (["--backup", theirs], [export]):
        done = run("repair", game.id, *source, "--database", ours)
        assert (done.exit_code, "not the game that the public log has" in done.stderr) == (1, True)
    done = run("repair", counted()[0].id, "--backup", theirs, "--database", ours)
    assert (done.exit_code, "public log has no end" in done.stderr) == (1, True)
    assert rows_of(ours, game.id) == before


def test_imported_and_simulated_games_are_packed_and_a_copy_carries_them_so(database, tmp_path):
    run("import", "--database", database, stdin=as_lines(*(it.export() for it in counted()[:2])))
    run("simulate", "dragons_tail", "--games", 3, "--jobs", 1, "--database", database)
    run("copy", "--database", database, "--to", copy := str(tmp_path / "copy.db"))
    assert (len(packed(copy)), sql(copy, "SELECT COUNT(*) FROM stored_events")) == (5, [(15,)])
    assert exported(copy) == exported(database)


def test_tickets_and_link_codes_expire(new_database, start_server, clock):
    server = start_server(database := new_database("sqlite"), clock=clock)
    ada, seeking = server.register(), {"ruleset": "snoozer", "seats": 4}
    assert ada.post("/v1/matchmaking", seeking, headers={"Idempotency-Key": "once"}).is_success
    for path in ("/v1/me/link", "/v1/me/recovery"):
        ada.ok("POST", path)
    clock.advance(30 * DAY)
    eventually(lambda: sql(database, "SELECT kind FROM codes") == [("recovery",)])
    assert sql(database, "SELECT COUNT(*) FROM tickets") == [(1,)]
    clock.advance(2 * DAY)
    eventually(lambda: not sql(database, "SELECT * FROM tickets"))
