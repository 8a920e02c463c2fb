"""What a run was asked for, and the servers and databases that it sets up."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tests.postgres import Cluster
from tests.released.code import FORMAT_2, check_out
from tests.servers import Server

NODE = Path(__file__).parent / "node"
SQLITE, POSTGRESQL = "SQLite", "PostgreSQL"


@dataclass(frozen=True)
class Target:
    """Something to put under load."""

    urls: list[str]
    pids: list[int]
    database_pids: list[int] = field(default_factory=list)
    protocol: str = "tailcut"


@dataclass
class Databases:
    stack: ExitStack

    @cached_property
    def cluster(self) -> Cluster:
        return self.stack.enter_context(Cluster()).create().start()

    @contextmanager
    def empty(self, kind: str) -> Iterator[str]:
        """An empty database, removed afterwards so that no vacuum of it disturbs the next run."""
        if kind == SQLITE:
            with tempfile.TemporaryDirectory(prefix="tailcut-speed-") as folder:
                yield f"{folder}/tailcut.db"
        else:
            url = self.cluster.new_database()
            yield url
            self.cluster.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def target(self, servers: list[Server], kind: str, protocol: str = "tailcut") -> Target:
        urls, pids = [it.url for it in servers], [it.process.pid for it in servers]
        if kind == SQLITE:
            return Target(urls, pids, [], protocol)
        postmaster = int((self.cluster.data / "postmaster.pid").read_text().split()[0])
        return Target(urls, pids, [postmaster], protocol)


@dataclass
class Rig(Databases):
    seconds: float
    warm_up: float
    repeats: int
    minutes: float
    databases: tuple[str, ...]
    pythons: tuple[str, ...]
    """Other interpreters to serve on, for comparison."""
    given: Target | None
    """A server that is already running, to load in place of all others."""

    @contextmanager
    def tailcut(
        self, kind: str, *, servers: int = 1, protocol: str = "tailcut", **settings: object
    ) -> Iterator[Target]:
        with self.empty(kind) as database, ExitStack() as stack:
            running = [stack.enter_context(serving(database, **settings)) for _ in range(servers)]
            yield self.target(running, kind, protocol)

    def release(self, kind: str) -> AbstractContextManager[Target]:
        return self.tailcut(kind, **self.as_released)

    @cached_property
    def as_released(self) -> dict[str, list[str]]:
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        return {"program": [*check_out(FORMAT_2, folder), "serve"]}

    @contextmanager
    def boardgame(self, kind: str) -> Iterator[Target]:
        """boardgame.io has no SQLite store, so there it keeps its games in memory."""
        program = ["env", "NODE_ENV=production", "node", str(NODE / "peer/server.js")]
        with ExitStack() as stack:
            database = "memory" if kind == SQLITE else stack.enter_context(self.empty(kind))
            server = stack.enter_context(serving(database, program=program))
            yield self.target([server], kind, "boardgame")

    @contextmanager
    def bare(self) -> Iterator[Target]:
        with serving("", program=[sys.executable, "-m", "benchmarks.speed.bare"]) as server:
            yield Target([server.url], [server.process.pid])


@contextmanager
def serving(database: str, **settings: object) -> Iterator[Server]:
    """A server with no quotas. What it logs beside requests is trouble, and is passed on."""
    with Server(database, **settings) as server:
        try:
            yield server
        finally:
            for line in server.output().splitlines():
                if not line.startswith("Tailcut is at") and '"level":"info"' not in line:
                    print(line, file=sys.stderr)


def install_node_packages() -> None:
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit("The load generator needs Node.js 20 or later, and npm.")
    wanted = json.loads((NODE / "package.json").read_text())["dependencies"]
    if not all(_installed_version(name) == version for name, version in wanted.items()):
        flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags], cwd=NODE, stdout=sys.stderr, check=True)


def _installed_version(package: str) -> str | None:
    manifest = NODE / "node_modules" / package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None
