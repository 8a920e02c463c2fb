"""Go's packages for transparency logs accept our checkpoints, tiles, receipts and proofs."""

import os
import subprocess
from pathlib import Path

from tests.client import path_of
from tests.programs import require_program, unavailable
from tests.transparency.following import checkpoint_of
from tests.transparency.operator import add_made_up_entries

GO_PACKAGES = Path("/usr/share/gocode")


def test_go_agrees_on_both_sides_of_a_full_tile(database, start_server, tmp_path):
    go = require_program("go", "golang-go")
    if not (GO_PACKAGES / "src/golang.org/x/mod/sumdb").exists():
        unavailable("x/mod is not installed (on Debian: apt-get install golang-golang-x-mod-dev)")
    settings = os.environ | {"GO111MODULE": "off", "GOPATH": str(GO_PACKAGES), "CGO_ENABLED": "0"}
    source, program = Path(__file__).with_name("check.go"), tmp_path / "check"
    subprocess.run([go, "build", "-o", program, source], env=settings, check=True)
    server = start_server(database)
    ada, games, checkpoints = server.register(), [], []
    key = ada.read("/v1/log")["key"]

    for size in (1, 255, 256, 257, 65_535, 65_536, 65_537):
        add_made_up_entries(database, size - 1)
        games.append(ada.ok("POST", path_of(ada.create(seats=["open"] * 4), "cancel"))["id"])
        checkpoints.append(tmp_path / str(size))
        checkpoints[-1].write_text(checkpoint_of(ada))
        for game, index in {games[0]: 0, games[-1]: size - 1}.items():
            command = [program, server.url, key, game, *checkpoints]
            done = subprocess.run(command, capture_output=True, text=True)
            assert done.stdout == f"{size} {index}\n", done.stderr

    other = start_server(str(tmp_path / "other.db")).spectator.read("/v1/log")["key"]
    assert subprocess.run([program, server.url, other, games[0]], capture_output=True).returncode
