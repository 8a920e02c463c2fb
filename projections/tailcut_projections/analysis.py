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
"""Times the search bot's work on one decision."""
_NOISE = 2
"""In standard errors of the best action and of the one played, added up."""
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
    table: Table
    seat: int
    played: Action | None
    events: list[Event]
    """The ruleset's own, up to here. The list grows as the walk goes on."""

    @property
    def has_choice(self) -> bool:
        return len(self.table.ruleset.legal(self.table.state, self.seat)) > 1


def decisions(first: Table, records: Sequence[Record]) -> Iterator[Decision]:
    """One for each record after which a seat was awaited. Of several, the one that moved first."""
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
    """The moves for which there was another: each once, at the record just before it."""
    for decision in decisions(first, records):
        following = records[decision.table.version].event
        is_next = isinstance(following, Move) and following.seat == decision.seat
        if is_next and seat in (None, decision.seat) and decision.has_choice:
            yield decision


def judge(decision: Decision) -> Analysis:
    """The same decision always gets the same figures. Its ruleset must have `trials`."""
    table, seat, played, events = decision
    ruleset = table.ruleset
    assert ruleset.trials
    seen = ruleset.situation(table.options, table.state, seat, events)
    # Several discards at once, a cheat in another order and a surrender are in no list.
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
