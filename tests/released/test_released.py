"""Old databases and exports still open, verify and give the same views."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_service.erasure.departures import Departure, Departures
from tailcut_service.store.migrations import FORMAT
from tailcut_service.store.store import Store
from tests.client import Client, path_of
from tests.released.replies import as_far_as_known
from tests.servers import ROOT, Server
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


@pytest.mark.parametrize("packed", [False, True])
def test_a_server_gives_the_same_replies_and_plays_on(release, copy, packed):
    if packed:
        done = run("archive", "--database", copy)
        is_current = release.name == f"format-{FORMAT}"
        assert (done.exit_code, done.stderr.startswith(f"Upgraded {copy}")) == (0, not is_current)
    kept = json.loads(gzip.decompress((release / "replies.json.gz").read_bytes()))
    with Server(copy, archive_after="never") as server:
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


READING = (["verify"], ["export"], ["key", "show"], ["copy", "--to", "{}/copy.db"])


def test_a_command_that_only_reads_leaves_the_folder_as_it_was(release, copy, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    dataset = [["dataset", "{}/data", "--jobs", "1"]] * bool(find_spec("duckdb"))
    for command in (*READING, *dataset):
        done = run(*(it.format(elsewhere) for it in command), "--database", copy)
        assert done.exit_code == 0 or "There is no key yet" in done.stderr, done.output
        assert list(copy.parent.iterdir()) == [copy]
        assert copy.read_bytes() == (release / "tailcut.db").read_bytes()
    assert exported(elsewhere / "copy.db") == exported(copy)


# Root may write anywhere, so it becomes nobody once the code has been loaded.
AS_NOBODY = """
import os, sys
from tests.service.archives import run
run("export", "--database", sys.argv[2])
os.geteuid() or os.setuid(65534)
done = run("export", "--database", sys.argv[1])
sys.exit(done.exit_code or print(done.stdout, end=""))
"""


def test_a_file_in_a_read_only_folder_can_be_read(release, copy):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(copy, file := Path(folder, "old.db")).chmod(0o444)
        file.parent.chmod(0o555)
        printed = subprocess.check_output([sys.executable, "-c", AS_NOBODY, file, copy], cwd=ROOT)
    assert list(map(json.loads, printed.splitlines())) == exported(copy)


def test_an_erasure_that_was_under_way_is_carried_on(tmp_path):
    copy = shutil.copyfile(RELEASES[0].with_name("4b1f079") / "tailcut.db", tmp_path / "old.db")
    with Store(str(copy)) as store:
        (event,) = store.recorder.select_notifications(1, 10, topics=[Departure.Created.TOPIC])
        player = Departures(store.recorder).repository.get(event.originator_id).player
        assert store.players.names([player]) == {player: None}
