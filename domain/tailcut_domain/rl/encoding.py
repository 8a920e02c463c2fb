"""How a game's actions and views become numbers."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Situation

Seen = Situation[Any, Any]


class Encoding(NamedTuple):
    """A game's layouts of actions and observations. Models depend on them, so they never change."""

    actions: Sequence[Hashable]
    """A key for each number in the action space."""
    key_of: Callable[[Action, Seen], Hashable]
    observe: Callable[[Seen], dict[str, list[float]]]
    """The function that gives an observation's named parts, in order, as values from -1 to 1."""


def flags(size: int, places: Iterable[int | None]) -> list[float]:
    values = [0.0] * size
    for place in places:
        if place is not None:
            values[place] = 1
    return values


def clockwise(seen: Seen) -> list[int]:
    """Return the seats in clockwise order, starting with the observer's."""
    seats = len(seen.view.hands)
    return [(seen.seat + step) % seats for step in range(seats)]
