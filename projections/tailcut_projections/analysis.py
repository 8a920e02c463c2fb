"""What each of a game's decisions was worth, judged from what its seat could know."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.chance import SEED_BYTES, Chance
from tailcut_domain.messages import Action, Event, Move
from tailcut_domain.search import BATCH, estimates
from tailcut_domain.seats import Seat
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_domain.table.records import Record, ruleset_events
from tailcut_domain.table.state import Table, evolve

_FEWEST_BATCHES, _MOST_BATCHES = 10, 40
_EFFORT = 24
"""The work spent on judging a decision, as a multiple of the search bot's budget."""
_NOISE = 2
"""A loss is a mistake above this multiple of the best and played actions' summed errors."""
_PLACES = 4


class Valued(Struct, frozen=True, gc=False):
    """An action that the seat could take."""

    action: Action
    value: Annotated[float, Meta(description="The seat's estimated chance to win the game.")]
    error: Annotated[float, Meta(description="The standard error of `value`.")]


class Analysis(Struct, frozen=True, gc=False):
    """The values of the moves that a seat could make, judged only from what that seat could see."""

    version: Annotated[int, Meta(description="The record after which the decision was due.")]
    seat: Seat
    played: Annotated[Action | None, Meta(description="Null if the game ended first.")]
    actions: Annotated[list[Valued], Meta(description="Best first. `played` is among them.")]
    loss: Annotated[float, Meta(description="The best value, less that of `played`.")]
    mistake: Annotated[
        bool, Meta(description="Whether `loss` is more than twice the sum of those two errors.")
    ]


class Hint(Struct, frozen=True, gc=False):
    """The values of the moves that the seat in turn can make, judged only from what it can see."""

    version: Annotated[int, Meta(description="The game's version when the moves were valued.")]
    seat: Seat
    actions: Annotated[list[Valued], Meta(description="Every legal action, best first.")]


class Decision(NamedTuple):
    """A point at which a seat was awaited, and the action that the seat then took."""

    table: Table
    seat: int
    played: Action | None
    is_made_next: bool
    """Whether the very next record is that action's, and not a time-out or another seat's."""
    all_events: Sequence[Event]
    """The ruleset's events in the whole game, in a list that all its decisions share."""
    events_before: int

    @property
    def events(self) -> Sequence[Event]:
        return self.all_events[: self.events_before]

    def is_choice_of(self, seat: int | None) -> bool:
        """Return whether this seat, or with None any, moved next and had another move to make."""
        table, is_theirs = self.table, self.is_made_next and seat in (None, self.seat)
        return is_theirs and len(table.ruleset.legal(table.state, self.seat)) > 1


def decisions(first: Table, records: Sequence[Record]) -> Iterator[Decision]:
    """Yield a decision for each record that left a seat awaited: of several, the first mover."""
    events = ruleset_events(records)
    table, so_far = first, 0
    for record in records[1:]:
        table = evolve(table, record)
        so_far += type(record.event) not in TABLE_EVENTS
        if turn := table.turn:
            later = (records[place].event for place in range(record.version, len(records)))
            move = next((it for it in later if isinstance(it, Move) and it.seat in turn), None)
            played = table.ruleset.action_of(move) if move else None
            is_next = move is not None and move is records[record.version].event
            yield Decision(table, move.seat if move else turn[0], played, is_next, events, so_far)


def choices(first: Table, records: Sequence[Record], seat: int | None) -> Iterator[Decision]:
    """Yield once each move that had an alternative, at the record just before the move."""
    return (it for it in decisions(first, records) if it.is_choice_of(seat))


def hint(table: Table, seat: int, events: Sequence[Event], has_time: Callable[[], bool]) -> Hint:
    """Value a seat's legal actions as an analysis will once the game has ended."""
    due = Decision(table, seat, None, False, events, len(events))
    return Hint(table.version, seat, judge(due, has_time).actions)


def judge(decision: Decision, has_time: Callable[[], bool] = lambda: True) -> Analysis:
    """Value every action of a decision. The ruleset needs `trials`.

    The values are the same every time, unless `has_time` cuts the work short and so widens them.
    """
    table, seat, played, events = decision.table, decision.seat, decision.played, decision.events
    ruleset = table.ruleset
    assert ruleset.trials
    seen = ruleset.situation(table.options, table.state, seat, events)
    # No legal list has several discards at once, a reordered cheat or a surrender.
    actions = list(dict.fromkeys([*seen.legal_actions, *filter(None, [played])]))
    dice = Chance(bytes(SEED_BYTES)).dice(f"analysis/{len(events)}")
    trials = ruleset.trials(replace(seen, legal_actions=actions), dice)
    affordable = _EFFORT * trials.budget // (BATCH * len(set(trials.courses)))
    found = estimates(trials, max(_FEWEST_BATCHES, min(affordable, _MOST_BATCHES)), has_time)
    valued = [
        Valued(action, round(value, _PLACES), round(error, _PLACES))
        for action, (value, error) in zip(actions, found, strict=True)
    ]
    valued.sort(key=lambda it: (-it.value, it.action != played))
    best = valued[0]
    chosen = next((it for it in valued if it.action == played), best)
    loss = round(best.value - chosen.value, _PLACES)
    return Analysis(
        table.version, seat, played, valued, loss, loss > _NOISE * (best.error + chosen.error)
    )
