"""The interface between one card game and everything else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from tailcut_domain.chance import Chance, Dice
from tailcut_domain.messages import Action, Event, Move, Options, Outcome, Side, View
from tailcut_domain.refusal import invalid, mismatch
from tailcut_domain.seats import Viewer

O = TypeVar("O", bound=Options)  # noqa: E741
S = TypeVar("S")
V = TypeVar("V", bound=View)


class Situation(Struct, Generic[O, V], frozen=True, gc=False):
    """All that a bot is told: what a client in its seat would get."""

    seat: int
    options: O
    view: V
    legal_actions: Sequence[Action]


Bot = Callable[[Situation[O, V], Dice], Action]


def random_bot(situation: Situation[Any, Any], dice: Dice) -> Action:
    """Any legal action, each as likely as the next."""
    return dice.pick(situation.legal_actions)


@dataclass(frozen=True, kw_only=True, slots=True)
class Ruleset(Generic[O, S, V]):
    """A game, as pure functions over its options `O`, its state `S` and its view `V`."""

    name: str
    title: str
    summary: str
    seats: range
    roles: tuple[str, ...] = ()
    """What its sides are called, if they are called anything."""
    rules_version: int = 1
    """A correction that changes what is legal gets a new number, and the old one stays listed."""

    options_type: type[O]
    view_type: type[V]
    actions: tuple[type[Action], ...]
    events: tuple[type[Event], ...]

    default_options: Callable[[int], O]
    check_options: Callable[[O, int], None] = lambda options, seats: None
    """Raises a Refusal if the options contradict each other or the number of seats."""

    initial: Callable[[O, int], S]
    decide: Callable[[S, int, Action, Chance], Sequence[Event]]
    """The events of a seat's action, a Move first, or else a Refusal.

    Chance may fill in an event, as the new stock of a reshuffle, but never decides a refusal.
    """
    advance: Callable[[S, Chance], Sequence[Event]]
    """The next automatic step, or nothing while the game waits for a seat or is over."""
    evolve: Callable[[S, Event], S]
    """The reducer. It trusts its input."""
    action_of: Callable[[Move], Action]
    """The action that left this event, for the audit to decide again."""

    legal: Callable[[S, int], Sequence[Action]]
    anytime: Callable[[S, int], Sequence[Action]] = lambda state, seat: ()
    """What a seat may do in or out of turn. No built-in bot does it."""
    turn: Callable[[S], tuple[int, ...]]
    same_wait: Callable[[S, S], bool] = lambda before, after: False
    """Whether the step between two states leaves the turn's clock running."""
    outcome: Callable[[S], Outcome | None]
    sides: Callable[[S], Sequence[Side]]

    view: Callable[[S, Viewer], V]
    redact: Callable[[Event, Viewer], Event]

    bots: Mapping[str, Bot[O, V]] = field(default_factory=lambda: {"random": random_bot})
    """By name, the best first."""

    @property
    def best_bot(self) -> str:
        return next(iter(self.bots))

    def settle_options(self, given: Mapping[str, object], seats: int) -> O:
        """The given options with the defaults filled in, or else a Refusal."""
        if seats not in self.seats:
            raise invalid(
                f"{self.title} takes {self.seats[0]} to {self.seats[-1]} seats, not {seats}."
            )
        defaults = msgspec.structs.asdict(self.default_options(seats))
        for name in given.keys() - defaults.keys():
            raise invalid(
                f"{self.title} has no option {name[:40]!r}. Its options: {', '.join(defaults)}."
            )
        try:
            options = msgspec.convert(defaults | dict(given), self.options_type)
        except msgspec.ValidationError as error:
            raise mismatch(error, self.options_type) from None
        self.check_options(options, seats)
        return options

    def situation(self, options: O, state: S, seat: int) -> Situation[O, V]:
        return Situation(seat, options, self.view(state, seat), self.legal(state, seat))


AnyRuleset = Ruleset[Any, Any, Any]
