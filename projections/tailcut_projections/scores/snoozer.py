"""Snoozer's score sheet."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta

from tailcut_domain.cards import Cards, Suit
from tailcut_domain.seats import Seat
from tailcut_domain.snoozer.events import RoundScored
from tailcut_domain.snoozer.tricks import POINTS
from tailcut_domain.snoozer.view import SnoozerView
from tailcut_projections.moments import Moment
from tailcut_projections.scores.entry import Score


class RoundScore(Score, frozen=True, tag="round"):
    """A round of Snoozer. The view's `side_of` says which seats make up each side."""

    round: int
    dealer: Seat
    bidder: Seat
    bid: int
    trump: Suit
    made: bool
    point_cards: Annotated[
        tuple[Cards, ...], Meta(description="Per side, the point cards won, in counting order.")
    ]
    won: Annotated[tuple[int, ...], Meta(description="Per side, what those cards are worth.")]
    change: Annotated[tuple[int, ...], Meta(description="Per side, what the total moved by.")]
    totals: Annotated[tuple[int, ...], Meta(description="Per side, the total after the round.")]


def history(moments: Iterable[Moment]) -> Iterator[RoundScore]:
    for moment in moments:
        if isinstance(scored := moment.event, RoundScored):
            view = moment.view
            yield RoundScore(
                version=moment.version,
                round=scored.round,
                dealer=view.dealer,
                bidder=scored.bidder,
                bid=scored.bid,
                trump=view.trump,
                made=scored.made,
                point_cards=point_cards(view),
                won=scored.won,
                change=scored.change,
                totals=scored.totals,
            )


def point_cards(view: SnoozerView) -> tuple[Cards, ...]:
    """Return, per side, the point cards that the side has taken in this round's tricks."""
    taker = {card: view.side_of[trick.winner] for trick in view.tricks for card in trick.cards}
    counted = POINTS[view.trump] if view.trump else {}
    return tuple(
        tuple(card for card in counted if taker.get(card) == side)
        for side in range(len(view.totals))
    )
