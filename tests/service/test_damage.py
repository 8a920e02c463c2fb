"""One damaged game takes nothing else down, and is treated alike everywhere."""

import json
import re

import pytest

from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.conftest import BACKENDS
from tests.observing import scrape
from tests.programs import eventually
from tests.projections.games import eventful, first, rechained
from tests.servers import Server
from tests.service.archives import run, store_games, tamper
from tests.service.tables import move, seated

SOUND = eventful("dragons_tail", 4, 1)


def replacing(pattern, new):
    return lambda row: re.sub(pattern, new, row, count=1)


# Which row is changed, by its type, and how.
DAMAGE = {
    "first row": ("GameCreated", lambda row: b"{oops"),
    "no first row": ("GameCreated", lambda row: None),
    "settings": ("GameCreated", replacing(rb'"turn_seconds":60', b'"turn_seconds":61')),
    "last row": ("GameEnded", lambda row: row[:20]),
    "winners": ("GameEnded", replacing(rb'"winners":\[.*?\]', b'"winners":[9]')),
    "bidder": ("RoundScored", replacing(rb'"bidder":\d', b'"bidder":9')),
    "card": ("CardPlayed", replacing(rb'"card":"..', b'"card":"??')),
    "type": ("CardPlayed", replacing(b"CardPlayed", b"CardPlayer")),
    "no row": ("CardPlayed", lambda row: None),
    "bytes": ("CardPlayed", lambda row: b"\xff\x00\n\x1e"),
}
GAMES = {name: eventful("snoozer", 4, 50 + n, max_rounds=1) for n, name in enumerate(DAMAGE)}


def version_of(name):
    return first(GAMES[name].export(), DAMAGE[name][0])["version"]


@pytest.fixture(scope="module", params=BACKENDS)
def damaged(request, new_database):
    database = new_database(request.param)
    store_games(database, *GAMES.values(), SOUND)
    for name, (_, change) in DAMAGE.items():
        tamper(database, GAMES[name].id, version_of(name), change)
    with Server(database) as server:
        yield server


def test_the_other_games_are_still_listed_counted_and_exported(damaged):
    reader = damaged.spectator
    for _ in ("as the server built them", "as a rebuild does"):
        assert SOUND.id in [game["id"] for game in reader.items("/v1/games")]
        assert [export["id"] for export in reader.items("/v1/exports")] == [SOUND.id]
        assert {fact["game"] for fact in reader.items("/v1/stats/results/facts")} == {SOUND.id}
        assert reader.items("/v1/stats/snoozer") == []
        assert reader.items("/v1/leaderboard", ruleset="snoozer") == []
        assert run("rebuild", "--database", damaged.database).exit_code == 0
    eventually(lambda: scrape(reader)["tailcut_damaged_games"] == len(GAMES))
    exported = run("export", "--database", damaged.database)
    assert (exported.exit_code, json.loads(exported.stdout)["id"]) == (1, SOUND.id)
    for game in GAMES.values():
        assert f"{game.id} is damaged" in exported.stderr
        assert f"{game.id} is damaged" in damaged.output()


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_has_one_code_and_the_evidence_can_be_had(damaged, name):
    reader, game = damaged.spectator, {"id": GAMES[name].id}
    for route in ("", "/events", "/replay", "/scores", "/stream"):
        assert problem(reader.get(path_of(game) + route)) == (500, "game_damaged")
    report = reader.read(path_of(game, "audit"))
    assert (report["valid"], report["checks"][0]["version"]) == (False, version_of(name))
    evidence = reader.get(path_of(game, "export"))
    assert run("verify", stdin=evidence.content).exit_code == 1
    assert GAMES[name].export()["records"][5] in evidence.json()["records"]


@pytest.mark.parametrize(
    ("event", "forged"),
    [
        ("GameEnded", {"winners": [9]}),
        ("RoundScored", {"bidder": 9}),
        ("RoundScored", {"bid": 2**62}),
    ],
)
def test_nonsense_that_has_been_hashed_again_is_set_aside_too(database, event, forged):
    game = GAMES["card"]
    store_games(database, game, SOUND)
    export = game.export()
    changed = first(export, event)
    changed["event"] |= forged
    for record in rechained(export, game.seed)["records"][changed["version"] - 1 :]:
        tamper(database, game.id, record["version"], lambda _, it=record: json.dumps(it).encode())
    done = run("rebuild", "--database", database)
    assert (done.exit_code, done.stderr) == (0, f"Set aside as damaged: {game.id}.\n")


@pytest.mark.parametrize("lost", [False, True])
def test_a_damaged_game_in_play_keeps_its_cards_hidden_until_it_is_aborted(
    database, start_server, lost
):
    server = start_server(database)
    game, players = seated(server)
    for _ in range(3):
        moved = move(game, players)
    tamper(database, game["id"], game["version"], replacing(rb'"stock":\["..', b'"stock":["??'))
    if lost:
        tamper(database, game["id"], 1, lambda row: None)
    for route in ("replay", "scores", "export"):
        assert problem(players[0].get(path_of(game, route))) == (500, "game_damaged")
    report = players[0].get(path_of(game, "audit"))
    assert report.json()["valid"] is False
    assert not re.search(r"\b([2-9TJQKA][CDHS]|JK)\b|[0-9a-f]{64}", report.text)

    server.restart()
    assert players[moved["turn"][0]].items("/v1/me/turns") == []
    done = run("abort", game["id"], "--database", database)
    assert done.stdout == f"Aborted {game['id']} at version {moved['version'] + 1}.\n"
    assert players[0].read(path_of(game, "export"))["records"][-1]["event"]["reason"] == "aborted"
    assert run("abort", game["id"], "--database", database).exit_code == 1
    with Store(database) as store:
        assert store.live_games.count() == 0


def test_importing_a_missing_file_creates_no_database(tmp_path):
    done = run("import", tmp_path / "absent.json", "--database", tmp_path / "new.db")
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_a_list_marks_a_game_that_is_known_to_be_damaged_until_it_is_repaired(
    new_database, start_server, tmp_path
):
    database, games = new_database("sqlite"), [GAMES["card"], GAMES["type"]]
    store_games(database, *games, SOUND)
    reader = start_server(database, archive_after="never").spectator
    assert reader.read(f"/v1/games/{SOUND.id}/export", proof=True)  # The ends are now logged.
    assert not any("damaged" in it for it in reader.items("/v1/games"))
    for name, game in zip(("card", "type"), games, strict=True):
        tamper(database, game.id, version_of(name), DAMAGE[name][1])
        assert problem(reader.get(f"/v1/games/{game.id}")) == (500, "game_damaged")
    (copy := tmp_path / "copy.json").write_text(json.dumps(games[0].export()))
    assert run("repair", games[0].id, copy, "--database", database).exit_code == 0
    assert [it["id"] for it in reader.items("/v1/games") if it.get("damaged")] == [games[1].id]
