"""What each of a game's decisions was worth, judged from what its seat could know."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.chance import SEED_BYTES, Chance
from tailcut_domain.messages import Action, Event, Move
from tailcut_domain.search import BATCH, estimates
from tailcut_domain.seats import Seat
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_domain.table.records import Record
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
    """One decision, judged without the cards that its seat could not see."""

    version: Annotated[int, Meta(description="The record after which the decision was due.")]
    seat: Seat
    played: Annotated[Action | None, Meta(description="Null if the game ended first.")]
    actions: Annotated[list[Valued], Meta(description="Best first. `played` is among them.")]
    loss: Annotated[float, Meta(description="The best value, less that of `played`.")]
    mistake: Annotated[
        bool, Meta(description="Whether `loss` is more than twice the sum of those two errors.")
    ]


class Decision(NamedTuple):
    """A point at which a seat was awaited, and the action that the seat then took."""

    table: Table
    seat: int
    played: Action | None
    events: list[Event]
    """The ruleset's events so far. `decisions` goes on appending to this same list."""

    @property
    def has_choice(self) -> bool:
        return len(self.table.ruleset.legal(self.table.state, self.seat)) > 1


def decisions(first: Table, records: Sequence[Record]) -> Iterator[Decision]:
    """Yield a decision for each record that left a seat awaited: of several, the first mover."""
    table, events = first, []
    for record in records[1:]:
        table = evolve(table, record)
        if type(record.event) not in TABLE_EVENTS:
            events.append(record.event)
        if turn := table.turn:
            later = (records[place].event for place in range(record.version, len(records)))
            move = next((it for it in later if isinstance(it, Move) and it.seat in turn), None)
            played = table.ruleset.action_of(move) if move else None
            yield Decision(table, move.seat if move else turn[0], played, events)


def choices(first: Table, records: Sequence[Record], seat: int | None) -> Iterator[Decision]:
    """Yield once each move that had an alternative, at the record just before the move."""
    for decision in decisions(first, records):
        following = records[decision.table.version].event
        is_next = isinstance(following, Move) and following.seat == decision.seat
        if is_next and seat in (None, decision.seat) and decision.has_choice:
            yield decision


def judge(decision: Decision) -> Analysis:
    """Value every action of a decision, the same way every time. The ruleset needs `trials`."""
    table, seat, played, events = decision
    ruleset = table.ruleset
    assert ruleset.trials
    seen = ruleset.situation(table.options, table.state, seat, events)
    # No legal list has several discards at once, a reordered cheat or a surrender.
    actions = list(dict.fromkeys([*seen.legal_actions, *filter(None, [played])]))
    dice = Chance(bytes(SEED_BYTES)).dice(f"analysis/{len(events)}")
    trials = ruleset.trials(replace(seen, legal_actions=actions), dice)
    affordable = _EFFORT * trials.budget // (BATCH * len(set(trials.courses)))
    found = estimates(trials, max(_FEWEST_BATCHES, min(affordable, _MOST_BATCHES)))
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
