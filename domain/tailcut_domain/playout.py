"""A game with no table around it: no players, no clocks and no hash chain."""

from collections.abc import Mapping, Sequence
from typing import Any

from tailcut_domain.chance import Chance
from tailcut_domain.messages import Action, Event, Outcome
from tailcut_domain.registry import RULESETS
from tailcut_domain.ruleset import SEARCH, AnyRuleset, Sample


class Playout:
    """A ruleset's state and the events that led to it, for offline play.

    `Match` and simulations drive a playout through `act`. Automatic events are applied at once, so
    a playout is always waiting for a seat or over.
    """

    __slots__ = ("chance", "events", "options", "ruleset", "seats", "state", "turn")

    def __init__(
        self,
        ruleset: AnyRuleset,
        seats: int,
        options: Mapping[str, object],
        chance: Chance,
        past: Sample | None = None,
    ) -> None:
        self.ruleset = ruleset
        self.seats = seats
        self.options = ruleset.settle_options(options, seats)
        self.chance = chance
        self.events, self.state = past or Sample([], ruleset.initial(self.options, seats))
        self.turn: tuple[int, ...] = ()
        self._apply(ruleset.advance(self.state, chance))

    @property
    def outcome(self) -> Outcome | None:
        return self.ruleset.outcome(self.state)

    def act(self, seat: int, action: Action) -> None:
        self._apply(self.ruleset.decide(self.state, seat, action, self.chance))

    def ask(self, bot: str, seat: int) -> Action:
        """Return the action that a built-in bot would take in a seat that is in turn."""
        events = self.events if bot == SEARCH else ()
        situation = self.ruleset.situation(self.options, self.state, seat, events)
        return self.ruleset.bots[bot](situation, self.chance.dice(f"bot/{len(self.events)}"))

    def __copy__(self) -> "Playout":
        twin = Playout.__new__(Playout)
        twin.ruleset, twin.seats, twin.options = self.ruleset, self.seats, self.options
        twin.chance, twin.state, twin.turn = self.chance, self.state, self.turn
        twin.events = self.events.copy()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the ruleset as its name and version, since a ruleset is made of functions."""
        values = {name: getattr(self, name) for name in self.__slots__}
        return values | {"ruleset": (self.ruleset.name, self.ruleset.rules_version)}

    def __setstate__(self, values: dict[str, Any]) -> None:
        for name, value in (values | {"ruleset": RULESETS.find(*values["ruleset"])}).items():
            setattr(self, name, value)

    def _apply(self, events: Sequence[Event]) -> None:
        """Fold the events, and then every automatic one that follows."""
        ruleset, state = self.ruleset, self.state
        while events:
            for event in events:
                state = ruleset.evolve(state, event)
            self.events += events
            events = ruleset.advance(state, self.chance)
        self.state, self.turn = state, ruleset.turn(state)
