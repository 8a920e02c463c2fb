"""Bots that users write: a function in a file or a module."""

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from tailcut_domain.messages import as_json
from tailcut_domain.refusal import invalid
from tailcut_domain.table.state import is_bot

Json = dict[str, Any]


class BotError(Exception):
    """A user's bot has raised an exception, or made an illegal move."""

    def __init__(self, what: str, trace: str = "") -> None:
        super().__init__(what, trace)
        self.what = what
        self.trace = trace


class OwnBot:
    def __init__(self, function: Callable[..., object], wants_events: bool) -> None:
        self._function = function
        self.wants_events = wants_events

    def choose(self, game: Json, events: Sequence[Json]) -> object:
        """The function gets copies, which it may change."""
        arguments = as_json([game, events] if self.wants_events else [game])
        try:
            return self._function(*arguments)
        except (Exception, SystemExit) as error:
            theirs = error.__traceback__ and error.__traceback__.tb_next
            trace = "".join(traceback.format_exception(type(error), error, theirs))
            raise BotError(f"raised {type(error).__name__}", trace) from None


def is_own(name: str) -> bool:
    return name.endswith(".py") or (":" in name and not is_bot(name))


@cache
def load(name: str) -> OwnBot:
    """From `FILE.py:FUNCTION` or `MODULE:FUNCTION`. A file alone stands for its `choose`."""
    place, function = (name, "choose") if name.endswith(".py") else name.rsplit(":", 1)
    if not callable(found := _names_in(place).get(function)):
        raise invalid(f"{place} has no function {function!r}.")
    for arguments in (("game", "events"), ("game",)):
        if _takes(found, arguments):
            return OwnBot(found, wants_events=len(arguments) == 2)
    raise invalid(f"{name} must take (game) or (game, events).")


def _names_in(place: str) -> dict[str, Any]:
    file = Path(place).expanduser() if place.endswith(".py") else None
    if file and not file.is_file():
        raise invalid(f"There is no file {place}.")
    # As when Python runs it, so that it finds the modules beside it.
    sys.path.append(str(file.resolve().parent if file else Path.cwd()))
    try:
        if file is None:
            return vars(import_module(place))
        spec = spec_from_file_location(f"own_bot_{len(sys.modules)}", file.resolve())
        assert spec and spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return vars(module)
    except (Exception, SystemExit) as error:
        lines = [
            it.lineno
            for it in traceback.extract_tb(error.__traceback__)
            if file and it.filename == str(file.resolve())
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise invalid(f"Cannot load {place}{where}: {type(error).__name__}: {error}") from None


def _takes(function: Callable[..., object], arguments: Sequence[str]) -> bool:
    """A second parameter that has a default is the function's own, unless it is `events`."""
    try:
        signature = inspect.signature(function)
        _, *more = signature.bind(*arguments).arguments
    except (TypeError, ValueError):
        return False
    return all(
        it == "events" or signature.parameters[it].default is inspect.Parameter.empty for it in more
    )
