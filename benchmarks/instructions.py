"""The instructions that a server executes for one move with four viewers, counted by callgrind.

    python -m benchmarks.instructions [COMMIT]...

Each commit is measured beside the working tree, with the same client and Python. It needs valgrind
and libfaketime, which slows the server's clock about as much as callgrind slows its work, so that
timers keep their usual share. The count leaves out the kernel, waits for the disk and for the
interpreter lock, cache misses, and the work that follows a game's start and end.
"""

import argparse
import json
import re
import signal
import subprocess
import tempfile
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.measuring import table
from tests.client import path_of
from tests.released.code import FORMAT_2, check_out
from tests.servers import TAILCUT, Server
from tests.service.tables import seated

_TABLES = 16
_WARM_UP_MOVES = 3
_MOVES = 31
"""The moves at each table: about one round of Snoozer, with its deal and its score."""


class _Table:
    """A game whose four seats each have a stream, and make their first legal move."""

    def __init__(self, server: Server, number: int, stack: ExitStack) -> None:
        game, self._players = seated(server, seed=str(number), turn_seconds=3_600)
        self._path = path_of(game, "actions")
        self._connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.port)))
        self._streams = [stack.enter_context(it.stream(game, only="game")) for it in self._players]
        self._hear()

    def send_move(self, headers: dict[str, str]) -> None:
        (seat,) = self._seen[0]["turn"]
        action = json.dumps(self._seen[seat]["legal_actions"][0]).encode()
        signed = headers | {"Authorization": f"Bearer {self._players[seat].token}"}
        self._connection.request("POST", self._path, action, signed)

    def finish_move(self) -> None:
        reply = self._connection.getresponse()
        if (body := reply.read()) and reply.status != 200:
            raise SystemExit(f"A move was refused: {body.decode()}")
        self._hear()

    def _hear(self) -> None:
        self._seen = [next(data for kind, _, data in it if kind) for it in self._streams]


def count(tailcut: list[str], headers: dict[str, str]) -> float:
    """Return the instructions a move of the server that the command starts, on SQLite."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        valgrind = ["valgrind", "--tool=callgrind", "--instr-atstart=no", "--fair-sched=yes"]
        *environment, python, _, module = tailcut
        program = [*environment, *valgrind, f"--callgrind-out-file={folder}/out", python]
        slowed = [f"LD_PRELOAD={_faketime()}", "FAKETIME=+0 x0.02", "PYTHONHASHSEED=0"]
        command = ["env", *slowed, *program, "-m", module, "serve"]
        server = stack.enter_context(Server(folder / "tailcut.db", program=command))
        tables = [_Table(server, number, stack) for number in range(_TABLES)]
        for path in ("games", "log/checkpoint"):  # Or the tables' starts might be followed later.
            server.spectator.get(f"/v1/{path}").raise_for_status()

        def play(moves: int) -> None:
            for _ in range(moves):
                server.process.send_signal(signal.SIGSTOP)  # Each round is then one batch.
                for it in tables:
                    it.send_move(headers)
                server.process.send_signal(signal.SIGCONT)
                for it in tables:
                    it.finish_move()

        def control(order: str) -> None:
            command = ["callgrind_control", order, str(server.process.pid)]
            subprocess.run(command, check=True, capture_output=True)

        control("--instr=on")
        play(_WARM_UP_MOVES)
        control("--zero")
        play(_MOVES)
        control("--dump")
        (total,) = re.findall(r"^summary: (\d+)", (folder / "out.1").read_text(), re.MULTILINE)
        return int(total) / (_TABLES * _MOVES)


def _faketime() -> Path:
    for library in Path("/usr/lib").glob("*/faketime/libfaketime.so.1"):
        return library
    raise SystemExit("libfaketime is not installed (on Debian: apt-get install faketime).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commits", nargs="*", default=[FORMAT_2], metavar="COMMIT")
    parser.add_argument("--minimal", action="store_true", help="send Prefer: return=minimal")
    given = parser.parse_args()
    headers = {"Prefer": "return=minimal"} if given.minimal else {}
    counts = {"The working tree": count(TAILCUT, headers)}
    for commit in given.commits:
        with tempfile.TemporaryDirectory() as folder:
            counts[commit] = count(check_out(commit, Path(folder)), headers)
    ours = counts["The working tree"]
    table(
        ["Code", "Instructions a move", "The working tree against it"],
        ([name, f"{its:,.0f}", f"{ours / its:.3f}"] for name, its in counts.items()),
    )


if __name__ == "__main__":
    main()
