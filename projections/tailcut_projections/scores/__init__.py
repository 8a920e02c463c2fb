"""Score history, worked out from what a spectator sees and so safe to show during play."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.messages import Outcome
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.records import Record, Version
from tailcut_projections.moments import Moment, moments
from tailcut_projections.scores import dragons_tail, snoozer

AnyScore = snoozer.RoundScore | dragons_tail.TurnScore
_HISTORIES: dict[str, Callable[[Iterable[Moment]], Iterable[AnyScore]]] = {
    "snoozer": snoozer.history,
    "dragons_tail": dragons_tail.history,
}


class Scores(Struct, frozen=True, gc=False):
    """A game's score history so far."""

    ruleset: str
    version: Version
    history: Annotated[
        list[AnyScore],
        Meta(description="Oldest first. Empty for a ruleset whose only score is its outcome."),
    ]
    outcome: Annotated[Outcome | None, Meta(description="Null until the game ends.")]


def scores(game_id: str, ruleset: AnyRuleset, records: Sequence[Record]) -> Scores:
    history, last = _HISTORIES.get(ruleset.name), records[-1].event
    return Scores(
        ruleset=ruleset.name,
        version=records[-1].version,
        history=list(history(moments(game_id, ruleset, records, "spectator"))) if history else [],
        outcome=Outcome(last.winners, last.reason) if isinstance(last, GameEnded) else None,
    )
