"""What each viewer may see."""

from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.cards import Card, Cards, Suit, face_down
from tailcut_domain.messages import Dealt, Event, View, redact_deal
from tailcut_domain.seats import Hands, Seat, Viewer, as_seen_by, sees
from tailcut_domain.snoozer.events import Discarded
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.scoring import side_of
from tailcut_domain.snoozer.state import Phase, State, speaker
from tailcut_domain.snoozer.tricks import HAND_SIZE, Trick, trumps_in


class Spoken(Struct, frozen=True, gc=False):
    """A bid or a pass that a seat has made in this round's bidding."""

    seat: Seat
    points: Annotated[int | None, Meta(description="Null is a pass.")]


class Contract(Struct, frozen=True, gc=False):
    """The winning bid."""

    bidder: Seat
    bid: int


class Played(Struct, frozen=True, gc=False):
    """A card in the trick in play."""

    seat: Seat
    card: Card


class Discarding(Struct, frozen=True, gc=False):
    """What limits a choice of several cards from the legal discards."""

    most: int
    keep_one_of: Annotated[Cards, Meta(description="The bidder's trumps. Empty for others.")]


class SnoozerView(View, frozen=True, tag="snoozer"):
    """A game of Snoozer as one viewer sees it."""

    phase: Annotated[
        Phase,
        Meta(
            description="Seats act in `bid`, `trump`, `discard` and `play`; the rest is automatic."
        ),
    ]
    round: Annotated[int, Meta(description="From 1; 0 before the first.")]
    dealer: Seat | None
    side_of: Annotated[tuple[int, ...], Meta(description="Per seat, the side that it scores for.")]
    hands: Annotated[Hands, Meta(description="Per seat.")]
    discards: Annotated[Hands, Meta(description="Per seat, this round's discards.")]
    stock_size: int
    bids: Annotated[list[Spoken], Meta(description="This round's bidding so far, in order.")]
    contract: Annotated[Contract | None, Meta(description="Null until the bidding is over.")]
    trump: Suit | None
    trick: Annotated[list[Played], Meta(description="The trick in play, the lead first.")]
    tricks: Annotated[tuple[Trick, ...], Meta(description="This round's finished tricks.")]
    won: Annotated[tuple[int, ...], Meta(description="Per side, the points won this round.")]
    totals: Annotated[tuple[int, ...], Meta(description="Per side, the score.")]
    discarding: Annotated[
        Discarding | None, Meta(description="Null unless the viewer has cards to discard.")
    ] = None


def view(state: State, viewer: Viewer) -> SnoozerView:
    seats = state.seats
    return SnoozerView(
        phase=state.phase,
        round=state.round,
        dealer=state.dealer if state.round else None,
        side_of=_sides(seats, state.options),
        hands=as_seen_by(viewer, state.hands),
        discards=as_seen_by(viewer, state.discards),
        stock_size=len(state.stock),
        bids=[Spoken(seat % seats, bid) for seat, bid in enumerate(state.bids, speaker(state, 0))],
        contract=Contract(state.bidder, state.bid) if len(state.bids) == seats else None,
        trump=state.trump or None,
        trick=[Played(seat % seats, card) for seat, card in enumerate(state.trick, state.leader)],
        tricks=state.tricks,
        won=state.won,
        totals=state.totals,
        discarding=_discarding(state, viewer) if state.phase == "discard" else None,
    )


def _discarding(state: State, viewer: Viewer) -> Discarding | None:
    if not isinstance(viewer, int) or len(hand := state.hands[viewer]) == HAND_SIZE:
        return None
    trumps = trumps_in(hand, state.trump) if viewer == state.bidder else ()
    return Discarding(len(hand) - HAND_SIZE, tuple(trumps))


@lru_cache(maxsize=64)
def _sides(seats: int, options: SnoozerOptions) -> tuple[int, ...]:
    return tuple(side_of(seat, options) for seat in range(seats))


def redact(event: Event, viewer: Viewer) -> Event:
    match event:
        case Dealt():
            return redact_deal(event, viewer)
        case Discarded() if not sees(viewer, event.seat):
            return Discarded(event.seat, face_down(event.cards))
    return event
