"""Real `tailcut` processes."""

import os
import pty
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx

from tests.client import Client
from tests.programs import eventually, free_port

ROOT = Path(__file__).parent.parent
TAILCUT = [sys.executable, "-m", "tailcut_service"]
SERVE = [*TAILCUT, "serve"]


def clean_environment(**settings):
    inherited = {name: it for name, it in os.environ.items() if not name.startswith("TAILCUT_")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every server would compile the source anew.
    return inherited | {f"TAILCUT_{name.upper()}": str(it) for name, it in settings.items()}


def tailcut(*arguments, **details):
    """Run one command to its end."""
    command = [*TAILCUT, *map(str, arguments)]
    details = {"text": True, "timeout": 120, "env": clean_environment()} | details
    return subprocess.run(command, capture_output=True, **details)


class Server:
    """`tailcut serve` on a port of its own. Settings go by name, and quotas are off unless set.

    It may also be given a `clock`, and `rulesets` as the import path of a registry. Under pytest
    it is forked from a zygote, unless it is given a `program` to run.
    """

    zygotes = None
    """An iterator of the zygotes to fork from. Only tests/conftest.py sets it."""

    def __init__(self, database, *, program=None, **settings):
        self._may_fork = program is None
        if settings.keys() & {"clock", "rulesets"}:
            program = [sys.executable, "-m", "tests.launcher"]
        if "clock" in settings:
            settings["clock"] = settings["clock"].path
        self.database = str(database)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._program = program or SERVE
        self._settings = {"database": self.database, "port": self.port, "rate_limit": 0} | settings
        self._output = tempfile.NamedTemporaryFile("ab", prefix="tailcut-", suffix=".log")  # noqa: SIM115
        self._http = httpx.Client(
            base_url=self.url,
            timeout=70,
            trust_env=False,
            verify=False,
            limits=httpx.Limits(max_connections=None),
        )
        self.spectator = Client(self._http)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._http.close()
        self._output.close()

    def start(self):
        self.launch()
        self.wait_until_ready()
        return self

    def launch(self):
        environment = clean_environment(**self._settings)
        if self.zygotes and self._may_fork:
            _, _, module, *arguments = self._program
            zygote = next(self.zygotes)
            self.process = zygote.fork(module, arguments, environment, self._output.name)
        else:
            self.process = subprocess.Popen(
                self._program,
                env=environment,
                cwd=ROOT,
                stdout=self._output,
                stderr=self._output,
                start_new_session=True,
            )

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.output()
            try:
                return self._http.get("/health/ready").status_code == 200
            except httpx.TransportError:
                return False

        eventually(ready, 90)

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        """SIGKILL, for the workers too."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def restart(self):
        self.kill()
        return self.start()

    def output(self):
        return Path(self._output.name).read_text()

    def register(self, name="Ada"):
        player = self.spectator.ok("POST", "/v1/players", json={"name": name})
        return Client(self._http, player["id"], player["token"])

    def client(self, player):
        """The same player, talking to this server."""
        return Client(self._http, player.id, player.token)


def on_a_terminal(*arguments):
    """Run a command with a terminal as standard error. Gives its output and what was shown."""
    ours, theirs = pty.openpty()
    command, environment = [*TAILCUT, *map(str, arguments)], clean_environment() | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as run:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        return run.stdout.read().decode(), shown
