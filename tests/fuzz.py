"""Schemathesis against a running server. The tests make a short run, and this a long one.

python -m tests.fuzz --examples 200
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.postgres import Cluster
from tests.servers import ROOT, Server


def fuzz(database, *, examples, seed):
    # The fuzzer makes URLs up, and none of them may be posted to.
    with Server(database, webhooks="off") as server, tempfile.TemporaryDirectory() as folder:
        ada = server.register()
        ended = ada.play_out(ada.create("dragons_tail"))
        practice = ada.fork(ended, 1)
        done = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *("--config-file", ROOT / "tests/service/schemathesis.toml"),
                *("run", f"{server.url}/openapi.json"),
                *(f"--max-examples={examples}", f"--seed={seed}"),
            ],
            cwd=folder,
            env=os.environ
            | {
                "SCHEMATHESIS_HOOKS": str(ROOT / "tests/service/fuzzing.py"),
                "TOKEN": ada.token,
                "SPARE_TOKEN": server.register().token,
                "ENDED_GAME": ended["id"],
                "PRACTICE_GAME": practice["id"],
            },
            capture_output=True,
            text=True,
        )
        assert ada.get("/v1/me").is_success, "The fuzzer lost its own token."
        return done


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=200, help="for each operation")
    parser.add_argument("--seed", type=int, default=1)
    chosen, failed = vars(parser.parse_args()), False
    with tempfile.TemporaryDirectory() as folder, Cluster() as cluster:
        for database in (f"{folder}/tailcut.db", cluster.create().start().url()):
            done = fuzz(database, **chosen)
            print(done.stdout, done.stderr, flush=True)
            failed |= bool(done.returncode)
    sys.exit(failed)


if __name__ == "__main__":
    main()
