"""The program that runs one user's bot: python bot_host.py ADDRESS PLACE FUNCTION

`BotProcess` starts this file and sends it requests. The file imports nothing of Tailcut, and no
other bot ever runs here, so the bot's imports and state are its own.
"""

import faulthandler
import inspect
import marshal
import os
import random
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

import msgspec

_MODULE = "own_bot"
"""The bot's `__name__`. Code under `if __name__ == "__main__"` must not run."""


class _Unfit(Exception):
    """The bot cannot be called, for the reason given."""


def main(address: str, place: str, name: str) -> None:
    requests, lifeline = Client(address), Client(address)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, lifeline.fileno())

    def end_with_the_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    def reply(**fields: object) -> None:
        requests.send_bytes(marshal.dumps(fields))

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    try:
        function = _function(place, name)
        reply(wants_events=_wants_events(function, f"{place}:{name}"))
    except _Unfit as unfit:
        reply(failure=str(unfit))
        return
    with suppress(EOFError, ConnectionError):
        while True:
            seed, *arguments = msgspec.json.decode(requests.recv_bytes())
            if seed is not None:
                random.seed(seed)
            reply(**_call(function, arguments))


def _call(function: Callable[..., object], arguments: list[object]) -> dict[str, object]:
    try:
        chosen = function(*arguments)
    except (Exception, SystemExit) as error:
        theirs = error.__traceback__ and error.__traceback__.tb_next
        trace = "".join(traceback.format_exception(type(error), error, theirs))
        return {"failure": f"raised {type(error).__name__}", "trace": trace}
    try:
        return {"action": msgspec.json.encode(chosen)}
    except (TypeError, UnicodeError, RecursionError) as error:
        return {"failure": f"chose {chosen!r:.200}. Bad action: {error}."}


def _function(place: str, name: str) -> Callable[..., object]:
    file = Path(place).resolve() if place.lower().endswith(".py") else None
    _import_first_from(str(file.parent if file else Path.cwd()))
    sys.argv[:] = [place]
    try:
        if file:
            spec = spec_from_loader(_MODULE, loader := SourceFileLoader(_MODULE, str(file)))
            assert spec
            module = sys.modules[_MODULE] = module_from_spec(spec)
            # As for a script, no cached bytecode can stand in for a file that has been edited.
            exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
        else:
            module = import_module(place)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [it.lineno for it in frames if it.filename == str(file)]
        where = f", line {lines[-1]}" if lines else ""
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError | ValueError) and "null bytes" in cause:
            cause += ". Python cannot read UTF-16, so save the bot's files as UTF-8."
        raise _Unfit(f"Cannot load {place}{where}: {cause}") from None
    function: Callable[..., Any] | None = vars(module).get(name)
    if not callable(function):
        raise _Unfit(f"{place} has no function {name!r}.")
    return function


def _import_first_from(folder: str) -> None:
    """Put the folder first on the path, and forget the loaded modules whose names it has too."""
    sys.path.insert(0, folder)
    for name in sys.modules.keys() - {"__main__", *sys.builtin_module_names}:
        spec = PathFinder.find_spec(name.partition(".")[0], [folder])
        if spec and spec.has_location:
            del sys.modules[name]


def _wants_events(function: Callable[..., object], name: str) -> bool:
    """Return whether to pass the events.

    A second parameter that has a default is the function's own, unless it is called `events`.
    """
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function)
        with suppress(TypeError):
            _, *more = signature.bind("game", "events").arguments
            empty = inspect.Parameter.empty
            if all(it == "events" or signature.parameters[it].default is empty for it in more):
                return True
        signature.bind("game")
        return False
    raise _Unfit(f"{name} must take (game) or (game, events).")


if __name__ == "__main__":
    main(*sys.argv[1:])
