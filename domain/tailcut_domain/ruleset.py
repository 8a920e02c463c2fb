"""The interface between one card game and everything else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from operator import or_
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from tailcut_domain.chance import Chance, Dice
from tailcut_domain.messages import Action, Dealt, Event, Move, Options, Outcome, Side, View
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
    events: Sequence[Event] = ()
    """Those of `this_deal`, redacted. Only a bot that searches is given them."""


Bot = Callable[[Situation[O, V], Dice], Action]


class Trials(NamedTuple):
    """A decision, set up to be tried out in games that agree with what its seat knows."""

    courses: Sequence[int]
    """Per legal action, its course. Actions that come to the same share one, and 0 is the usual."""
    run: Callable[[Sequence[int]], Sequence[float]]
    """Draws the unseen cards once, and gives the seat's chance to win by each of these courses."""
    budget: int
    """How many results a bot may ask for."""
    doubt: float
    """By how many standard errors a course must beat the usual one to be chosen."""


class Sample(NamedTuple):
    """A history with no card hidden, and the state that it leads to."""

    events: list[Event]
    state: Any


SEARCH = "search"
"""The name of the bot that needs the events, and too much time to be run in passing."""


def this_deal(events: Sequence[Event]) -> Sequence[Event]:
    """From the event that announces the latest deal, or nothing if they do not reach back so far.

    No earlier event bears on where the cards lie now.
    """
    for place in range(len(events) - 1, 0, -1):
        if type(events[place]) is Dealt:
            return events[place - 1 :]
    return ()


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

    sample: Callable[[O, int, Sequence[Event], Dice], Sample]
    """From the options, the number of seats and a viewer's events, a game that looks the same."""

    trials: Callable[[Situation[O, V], Dice], Trials] | None = None
    """What analysis needs, and a bot that searches."""
    bots: Mapping[str, Bot[O, V]] = field(default_factory=lambda: {"random": random_bot})
    """By name. The first is the default, and moves for a person who does not."""

    @property
    def default_bot(self) -> str:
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

    def read_action(self, given: object) -> Action:
        """From plain JSON values, or else a Refusal."""
        try:
            return _action_decoder(self.actions).decode(msgspec.json.encode(given))
        except (msgspec.ValidationError, TypeError, UnicodeError) as error:
            raise invalid(f"Bad action: {error}.") from None

    def situation(
        self, options: O, state: S, seat: int, events: Sequence[Event] = ()
    ) -> Situation[O, V]:
        seen = [self.redact(event, seat) for event in this_deal(events)] if events else ()
        return Situation(seat, options, self.view(state, seat), self.legal(state, seat), seen)


AnyRuleset = Ruleset[Any, Any, Any]


@cache
def _action_decoder(actions: tuple[type[Action], ...]) -> msgspec.json.Decoder[Action]:
    return msgspec.json.Decoder(reduce(or_, actions))
