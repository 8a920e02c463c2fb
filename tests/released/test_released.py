"""Old databases and exports still open, verify and give the same views."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import TABLE_EVENTS
from tests.client import Client, path_of
from tests.released.replies import as_far_as_known
from tests.servers import Server
from tests.service.archives import exported, run

RELEASES = sorted(sums.parent for sums in Path(__file__).parent.glob("*/SHA256SUMS"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copyfile(release / "tailcut.db", tmp_path / "tailcut.db")


def exports_of(release):
    return [json.loads(line) for line in (release / "exports.jsonl").read_bytes().splitlines()]


def test_the_files_are_as_they_were_released(release):
    pinned = [line.split() for line in (release / "SHA256SUMS").read_text().splitlines()]
    assert len(pinned) == 3
    for digest, name in pinned:
        assert hashlib.sha256((release / name).read_bytes()).hexdigest() == digest


def test_between_them_they_hold_every_type_of_event():
    held = {
        (export["records"][0]["event"]["ruleset"], record["event"]["type"])
        for release in RELEASES
        for export in exports_of(release)
        for record in export["records"]
    }
    assert {event for _, event in held} >= {kind.__name__ for kind in TABLE_EVENTS}
    assert held >= {(it.name, kind.__name__) for it in RULESETS for kind in it.events}


def test_the_exports_verify_and_are_told(release):
    count = len(exports_of(release))
    done = run("verify", release / "exports.jsonl")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (
        0,
        f"{count} games: {count} valid, 0 not.",
    )
    done = run("replay", release / "exports.jsonl")
    assert (done.exit_code, done.stdout.count("with all cards shown")) == (0, count)


def test_the_exports_come_back_from_an_import(release, database):
    assert run("import", release / "exports.jsonl", "--database", database).exit_code == 0
    assert records_by_game(exported(database)) == records_by_game(exports_of(release))


def test_the_database_verifies_and_gives_the_same_exports(release, copy):
    done = run("verify", "--database", copy)
    assert (done.exit_code, done.stdout.count("valid so far")) == (0, 1)
    old, new = exports_of(release), exported(copy)
    assert records_by_game(new) == records_by_game(old)
    assert as_far_as_known(new, old) == old


def records_by_game(exports):
    return [(export["id"], export["records"]) for export in exports]


def test_a_server_gives_the_same_replies_and_plays_on(release, copy):
    kept = json.loads(gzip.decompress((release / "replies.json.gz").read_bytes()))
    with Server(copy) as server:
        player = server.client(Client(None, kept["player"], kept["token"]))
        for old in kept["replies"]:
            client = player if old["signed_in"] else server.spectator
            new = client.request(old["method"], old["path"], **old["details"])
            assert new.status_code == old["status"], (old["path"], new.text)
            assert as_far_as_known(new.json(), old["reply"]) == old["reply"], old["path"]

        assert len(player.items("/v1/games", player=player.id)) == 2
        game = player.play_out({"id": kept["live_game"]})
        assert game["status"] == "finished"
        assert player.read(path_of(game, "audit"))["valid"]
