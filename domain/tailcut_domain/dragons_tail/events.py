"""What happens in a game of Dragon's Tail."""

from typing import Annotated

from msgspec import Meta

from tailcut_domain.cards import Card, Cards
from tailcut_domain.dragons_tail.actions import Cut, Give, Grow, Reshuffle, Surrender
from tailcut_domain.dragons_tail.cheats import Cheat
from tailcut_domain.messages import Action, Dealt, Event, Move, Pass, Passed
from tailcut_domain.seats import Hands, Seat

Tail = Annotated[Cards, Meta(description="From the head outwards; the last card is exposed.")]
Dragons = Annotated[tuple[Seat, ...], Meta(description="The Dragons' seats, highest draw first.")]


class RolesDrawn(Event, frozen=True):
    """Every seat drew for its role, and the drawn cards became the beast."""

    draws: Annotated[Hands, Meta(description="Per seat, every card drawn. The last one counts.")]
    dragons: Dragons
    head: Card
    tail: Tail


class CardDrawn(Event, frozen=True):
    """A seat's turn began with a draw. The card is hidden from other seats."""

    seat: Seat
    card: Card


class TailGrown(Move, frozen=True):
    """A Dragon added to the tail."""

    cards: Cards
    cheat: Annotated[Cheat | None, Meta(description="Null for a single card.")]


class TailCut(Move, frozen=True):
    """A Peasant cut the exposed card. Both cards went on that Peasant's pile."""

    card: Card
    cut: Card


class HeadSlain(Move, frozen=True):
    """A Peasant slew the head."""

    card: Card


class PileReshuffled(Move, frozen=True):
    """A Peasant shuffled a joker and a pile into the stock, whose new order is hidden."""

    pile: Annotated[int, Meta(description="The pile's owner's seat.")]
    stock: Cards


class CardGiven(Move, frozen=True):
    """A Peasant gave a Dragon a card, which only those two see."""

    to: Seat
    card: Card


class Surrendered(Move, frozen=True):
    """A Peasant gave up and showed the hand."""

    cards: Cards


EVENTS = (
    RolesDrawn,
    Dealt,
    CardDrawn,
    TailGrown,
    TailCut,
    HeadSlain,
    PileReshuffled,
    CardGiven,
    Passed,
    Surrendered,
)


def action_of(move: Move) -> Action:
    match move:
        case TailGrown():
            return Grow(move.cards)
        case TailCut() | HeadSlain():
            return Cut(move.card)
        case PileReshuffled():
            return Reshuffle(move.pile)
        case CardGiven():
            return Give(move.card, move.to)
        case Surrendered():
            return Surrender()
    return Pass()
