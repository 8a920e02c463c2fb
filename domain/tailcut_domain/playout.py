"""A game with no table around it: no players, no clocks and no hash chain."""

from collections.abc import Mapping, Sequence
from typing import Any

from tailcut_domain.chance import Chance
from tailcut_domain.messages import Action, Event, Outcome
from tailcut_domain.ruleset import AnyRuleset, Bot


class Playout:
    """A ruleset's state and the events that led to it. It rests only at a turn or at the end."""

    __slots__ = ("chance", "events", "options", "ruleset", "state", "turn")

    def __init__(
        self, ruleset: AnyRuleset, seats: int, options: Mapping[str, object], chance: Chance
    ) -> None:
        self.ruleset = ruleset
        self.options = ruleset.settle_options(options, seats)
        self.chance = chance
        self.state = ruleset.initial(self.options, seats)
        self.turn: tuple[int, ...] = ()
        self.events: list[Event] = []
        self._apply(ruleset.advance(self.state, chance))

    @property
    def outcome(self) -> Outcome | None:
        return self.ruleset.outcome(self.state)

    def act(self, seat: int, action: Action) -> None:
        self._apply(self.ruleset.decide(self.state, seat, action, self.chance))

    def ask(self, bot: Bot[Any, Any], seat: int) -> Action:
        """What a bot would do in a seat that is in turn."""
        situation = self.ruleset.situation(self.options, self.state, seat)
        return bot(situation, self.chance.dice(f"bot/{len(self.events)}"))

    def _apply(self, events: Sequence[Event]) -> None:
        """Fold the events, and then every automatic one that follows."""
        ruleset, state = self.ruleset, self.state
        while events:
            for event in events:
                state = ruleset.evolve(state, event)
            self.events += events
            events = ruleset.advance(state, self.chance)
        self.state, self.turn = state, ruleset.turn(state)
