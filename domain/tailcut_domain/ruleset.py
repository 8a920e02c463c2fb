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
    """Everything that a bot is told, which is what a client in the bot's seat would get."""

    seat: int
    options: O
    view: V
    legal_actions: Sequence[Action]
    events: Sequence[Event] = ()
    """The redacted events of the current deal. Only a bot that searches is given any."""


Bot = Callable[[Situation[O, V], Dice], Action]


class Trials(NamedTuple):
    """A decision, set up to be tried out in games that agree with what its seat knows."""

    courses: Sequence[int]
    """Per legal action, the number of its course. Equivalent actions share one; 0 is usual."""
    run: Callable[[Sequence[int]], Sequence[float]]
    """Draw the unseen cards once, and return the seat's chance to win by each given course."""
    budget: int
    """The number of results that a bot may ask of `run` for this decision."""
    doubt: float
    """The number of standard errors by which a course must beat the usual one to be chosen."""


class Sample(NamedTuple):
    """A history with no card hidden, and the state that it leads to."""

    events: list[Event]
    state: Any


SEARCH = "search"
"""The name of the search bot, which needs the events and is too slow to be run in passing."""


def this_deal(events: Sequence[Event]) -> Sequence[Event]:
    """Return the events from the one that announces the latest deal, or none if it is absent.

    No earlier event bears on where the cards lie now.
    """
    for place in range(len(events) - 1, 0, -1):
        if type(events[place]) is Dealt:
            return events[place - 1 :]
    return ()


def random_bot(situation: Situation[Any, Any], dice: Dice) -> Action:
    """Pick any legal action, each with equal probability."""
    return dice.pick(situation.legal_actions)


@dataclass(frozen=True, kw_only=True, slots=True)
class Ruleset(Generic[O, S, V]):
    """A game, as pure functions over its options `O`, its state `S` and its view `V`."""

    name: str
    title: str
    summary: str
    seats: range
    roles: tuple[str, ...] = ()
    """The names of the game's roles, if its sides have names."""
    rules_version: int = 1
    """The rules' number. A change to what is legal gets a new one; old rules stay listed."""

    options_type: type[O]
    view_type: type[V]
    actions: tuple[type[Action], ...]
    events: tuple[type[Event], ...]

    default_options: Callable[[int], O]
    check_options: Callable[[O, int], None] = lambda options, seats: None
    """Raise a Refusal if the options contradict each other or the number of seats."""
    rulebook: Callable[[O, int], str]
    """Return the rules in Markdown, written for these options and this number of seats.

    The browser draws paragraphs, `##` headings, lists with one line an item, tables and bold.
    """

    initial: Callable[[O, int], S]
    decide: Callable[[S, int, Action, Chance], Sequence[Event]]
    """Return the events of a seat's action, a Move first, or raise a Refusal.

    Chance may fill in an event, as the new stock of a reshuffle, but never decides a refusal.
    """
    advance: Callable[[S, Chance], Sequence[Event]]
    """Return the next automatic events: none while the game waits for a seat or is over."""
    evolve: Callable[[S, Event], S]
    """Return the state after an event. This reducer trusts its input."""
    action_of: Callable[[Move], Action]
    """Return the action that produced a move, for the audit to decide again."""

    legal: Callable[[S, int], Sequence[Action]]
    anytime: Callable[[S, int], Sequence[Action]] = lambda state, seat: ()
    """Return the actions that a seat may take in or out of turn. No built-in bot takes them."""
    turn: Callable[[S], tuple[int, ...]]
    same_wait: Callable[[S, S], bool] = lambda before, after: False
    """Tell whether the step between two states leaves the turn's clock running."""
    outcome: Callable[[S], Outcome | None]
    sides: Callable[[S], Sequence[Side]]

    view: Callable[[S, Viewer], V]
    redact: Callable[[Event, Viewer], Event]

    sample: Callable[[O, int, Sequence[Event], Dice], Sample]
    """From options, seat count and a viewer's events, draw a full game that looks the same."""

    trials: Callable[[Situation[O, V], Dice], Trials] | None = None
    """Set up a decision for analysis and the search bot. None if the game offers neither."""
    bots: Mapping[str, Bot[O, V]] = field(default_factory=lambda: {"random": random_bot})
    """The built-in bots by name. The first is the default, and stands in for absent people."""

    @property
    def default_bot(self) -> str:
        return next(iter(self.bots))

    @property
    def usual_seats(self) -> int:
        """The number of seats that is nearest to four."""
        return max(self.seats[0], min(self.seats[-1], 4))

    def settle_options(self, given: Mapping[str, object], seats: int) -> O:
        """Return the given options with the defaults filled in, or raise a Refusal."""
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
        """Convert plain JSON values to one of this game's actions, or raise a Refusal."""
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
