"""Bots that users write: a function in a file or a module."""

import signal
import time
from collections.abc import Callable, Sequence
from os.path import expanduser
from pathlib import Path
from typing import Any

import msgspec

from tailcut_domain.refusal import invalid
from tailcut_domain.table.state import is_bot
from tailcut_service.simulation.bot_process import BotProcess

Json = dict[str, Any]
IsOverdue = Callable[[float], bool]
"""Says whether to give up on a call that has taken so many seconds."""

_SLOW_SECONDS = 10.0
_POLL_SECONDS = 0.05


class BotError(Exception):
    """A bot has raised an exception, made an illegal move, or not answered in time."""

    def __init__(self, what: str, trace: str = "") -> None:
        super().__init__(what, trace)
        self.what = what
        self.trace = trace


Report = Callable[[BotError], None]


def is_own(name: str) -> bool:
    return _is_file(name) or (":" in name and not is_bot(name))


def _is_file(place: str) -> bool:
    return place.lower().endswith(".py")


def _place_and_function(name: str) -> tuple[str, str]:
    place, function = (name, "choose") if _is_file(name) else name.rsplit(":", 1)
    return expanduser(place), function  # noqa: PTH111  Path's raises for an unknown user.


def identity(name: str) -> str:
    """Return a text that is the same for one bot, however its name and path were typed."""
    place, function = _place_and_function(name)
    return f"{Path(place).resolve() if _is_file(place) else place}:{function}"


class OwnBot:
    """A user's function, which runs in a process of its own and gets one call at a time.

    The name is `FILE.py:FUNCTION` or `MODULE:FUNCTION`, and a file alone stands for its `choose`.
    A bot that cannot be loaded raises a Refusal. `on_slow` hears of a call that is taking long,
    and is still awaited. After a call that was cut off, the next call loads the bot again.
    """

    def __init__(self, name: str, on_slow: Report) -> None:
        self._name = name
        self._on_slow = on_slow
        self._slow_seconds = _SLOW_SECONDS
        self._is_interrupted = False
        self._process: BotProcess | None = None
        place, _ = _place_and_function(name)
        if _is_file(place) and not Path(place).is_file():
            raise invalid(f"There is no file {place}.")
        try:
            self.wants_events: bool = self._load()["wants_events"]
        except BotError as error:
            raise invalid(error.what) from None

    def choose(
        self, game: object, events: Sequence[Json], is_overdue: IsOverdue, seed: str | None = None
    ) -> object:
        """Return the function's action. A `seed` is first given to the bot's `random` module."""
        if self._is_interrupted:
            raise KeyboardInterrupt
        if self._process is None:
            self._load()
        reply = self._exchange([seed, game, *[events] * self.wants_events], is_overdue)
        return msgspec.json.decode(reply["action"])

    def close(self) -> int | None:
        """End the bot's process, if it has one, and return the exit code."""
        process, self._process = self._process, None
        return process.close() if process else None

    def _load(self) -> Json:
        self._process = BotProcess(*_place_and_function(self._name))
        try:
            return self._exchange(None, lambda seconds: False)
        except BaseException:
            self.close()
            raise

    def _exchange(self, request: object, is_overdue: IsOverdue) -> Json:
        """Send the request and wait for its reply. With no request, wait for the bot to load."""
        process = self._process
        assert process
        began, doing = time.monotonic(), "choosing a move" if request else "loading"
        try:
            if request:
                process.send(request)
            while (reply := process.reply(_POLL_SECONDS)) is None:
                if is_overdue(seconds := time.monotonic() - began):
                    stuck = _stuck(process, f"was stopped after {seconds:.1f} s without a move")
                    self.close()
                    raise stuck
                if seconds > self._slow_seconds:
                    self._slow_seconds = 2 * seconds  # A slow bot is not reported at every move.
                    what = f"{self._name} is still {doing} after {seconds:.0f} s"
                    self._on_slow(_stuck(process, what))
        except (EOFError, ConnectionError):
            if (code := self.close()) in (None, -signal.SIGINT):  # The command is stopping.
                self._is_interrupted = True
                raise KeyboardInterrupt from None
            what = "made no move" if request else f"Cannot load {self._name}"
            raise BotError(f"{what}: the process ended with exit code {code}.") from None
        if "failure" in reply:
            raise BotError(reply["failure"], reply.get("trace", ""))
        return reply


def _stuck(process: BotProcess, what: str) -> BotError:
    """Return an error that adds the place where the bot is, with the calls that led there."""
    if not (stack := process.stack()):
        return BotError(f"{what}.")
    calls = [f'  File "{file}", line {line}, in {function}' for file, line, function in stack]
    trace = "\n".join(["The bot's stack (most recent call last):", *reversed(calls)])
    return BotError("{}, at {}, line {}, in {}.".format(what, *stack[0]), trace)
