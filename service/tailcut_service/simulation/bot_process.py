"""The process in which a user's bot runs, as the command that started it sees it."""

import marshal
import os
import re
import signal
import subprocess
import sys
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

import msgspec

_HOST = Path(__file__).with_name("bot_host.py")
_STACK_SECONDS = 2
_frames = re.compile(r'^  File "(.*)", line (\d+) in (.*)\n', re.MULTILINE).findall


class BotProcess:
    """A running `bot_host.py`, whose first reply says whether the bot has loaded.

    The process shares the command's terminal and environment, and never outlives the command.
    """

    def __init__(self, place: str, function: str) -> None:
        with Listener(backlog=2) as listener:
            # -P keeps the host's own folder off the bot's import path.
            command = [sys.executable, "-P", "-u", str(_HOST), str(listener.address)]
            self._process = subprocess.Popen([*command, place, function])
            self._requests, self._lifeline = listener.accept(), listener.accept()
        self._is_busy = True

    def send(self, request: object) -> None:
        self._is_busy = True
        self._requests.send_bytes(msgspec.json.encode(request))

    def reply(self, timeout_seconds: float) -> dict[str, Any] | None:
        """Return the next reply, or None if it has not come yet. Raise EOFError if none can."""
        if not self._requests.poll(timeout_seconds):
            return None
        reply: dict[str, Any] = marshal.loads(self._requests.recv_bytes())
        self._is_busy = False
        return reply

    def stack(self) -> list[tuple[str, str, str]]:
        """Return the file, line and function of each call that the bot is in, innermost first.

        The list is empty on Windows, which has no signal with which to ask.
        """
        if sys.platform == "win32":
            return []
        self._process.send_signal(signal.SIGUSR1)
        dump = b""
        # The main thread comes last, and its outermost frame ends the dump.
        while not re.search(rb'bot_host\.py", line \d+ in <module>\n|  \.\.\.\n$', dump):
            is_ready = self._lifeline.poll(_STACK_SECONDS)
            if not (more := is_ready and os.read(self._lifeline.fileno(), 1 << 16)):
                break
            dump += more
        frames = _frames(dump.decode().rpartition("\n\n")[2])
        return [it for it in frames if not it[0].endswith((_HOST.name, ">"))]

    def close(self) -> int:
        """End the process and return its exit code. An idle bot first runs its exit handlers."""
        if self._is_busy:
            self._process.kill()
        self._requests.close()
        with self._lifeline:
            return self._process.wait()
