"""The race in Dragon's Tail: the tail against the stock."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta

from tailcut_domain.dragons_tail.events import CardDrawn, TailCut
from tailcut_domain.messages import Dealt, Move
from tailcut_domain.seats import Seat
from tailcut_projections.moments import Moment
from tailcut_projections.scores.entry import Score


class TurnScore(Score, frozen=True, tag="turn"):
    """Dragon's Tail at the end of a turn, which the end of the game may have cut short."""

    turn: Annotated[int, Meta(description="From 1. Turn 0 is the deal.")]
    seat: Annotated[Seat | None, Meta(description="Whose turn it was. Null for the deal.")]
    tail_length: int
    stock_size: int
    cuts: Annotated[int, Meta(description="How many cards all Peasants have cut so far.")]


def history(moments: Iterable[Moment]) -> Iterator[TurnScore]:
    turn, cuts, seat = 0, 0, None
    for moment in moments:
        event = moment.event
        if isinstance(event, CardDrawn):
            turn, seat = turn + 1, event.seat
        cuts += isinstance(event, TailCut)
        # Neither a draw nor a surrender out of turn ends a turn, unless it ends the game.
        if isinstance(event, Dealt | CardDrawn | Move) and (view := moment.view).phase != "act":
            yield TurnScore(moment.version, turn, seat, len(view.tail), view.stock_size, cuts)
