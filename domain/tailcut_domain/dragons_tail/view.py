"""What each viewer may see."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from tailcut_domain.cards import HIDDEN, Card, face_down
from tailcut_domain.dragons_tail.events import CardDrawn, CardGiven, Dragons, PileReshuffled, Tail
from tailcut_domain.dragons_tail.state import Phase, State
from tailcut_domain.messages import Dealt, Event, View, redact_deal
from tailcut_domain.seats import Hands, Seat, Viewer, sees


class DragonsTailView(View, frozen=True, tag="dragons_tail"):
    """A game of Dragon's Tail as one viewer sees it."""

    phase: Annotated[Phase, Meta(description="A seat acts in `act`; the rest is automatic.")]
    dragons: Dragons
    head: Annotated[Card | None, Meta(description="Null until the roles are drawn.")]
    tail: Tail
    hands: Annotated[Hands, Meta(description="Per seat. A surrendered hand lies face up.")]
    piles: Annotated[Hands, Meta(description="Per seat, the face-up cards of its cuts.")]
    stock_size: int
    surrendered: tuple[Seat, ...]
    turns: Annotated[int, Meta(description="How many turns have ended.")]


def view(state: State, viewer: Viewer) -> DragonsTailView:
    hands = [
        hand if sees(viewer, seat) or seat in state.surrendered else face_down(hand)
        for seat, hand in enumerate(state.hands)
    ]
    return DragonsTailView(
        phase=state.phase,
        dragons=state.dragons,
        head=state.head or None,
        tail=state.tail,
        hands=tuple(hands),
        piles=state.piles,
        stock_size=len(state.stock),
        surrendered=state.surrendered,
        turns=state.turns,
    )


def redact(event: Event, viewer: Viewer) -> Event:
    match event:
        case CardDrawn() if not sees(viewer, event.seat):
            return replace(event, card=HIDDEN)
        case CardGiven() if not (sees(viewer, event.seat) or sees(viewer, event.to)):
            return replace(event, card=HIDDEN)
        case PileReshuffled() if viewer != "all":
            return replace(event, stock=face_down(event.stock))
        case Dealt():
            return redact_deal(event, viewer)
    return event
