"""What happens in a game of Snoozer."""

from typing import Annotated

from msgspec import Meta

from tailcut_domain.cards import Card, Cards, Suit
from tailcut_domain.messages import Action, Dealt, Event, Move, Pass, Passed
from tailcut_domain.seats import Seat
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play


class RoundStarted(Event, frozen=True):
    """A round began. The deal follows."""

    round: Annotated[int, Meta(description="Counted from 1.")]
    dealer: Seat


class Bid(Move, frozen=True):
    """A seat bid, and holds the contract unless a later seat takes it."""

    points: int


class TrumpCalled(Move, frozen=True):
    """The bidder named trumps."""

    suit: Suit


class Discarded(Move, frozen=True):
    """A seat discarded. The cards are hidden from other seats."""

    cards: Cards


class CardPlayed(Move, frozen=True):
    """A seat played to the trick."""

    card: Card


class TrickWon(Event, frozen=True):
    """A seat took the trick, and the points in it."""

    seat: Seat
    points: int


class RoundScored(Event, frozen=True):
    """The sixth trick was played and the round was scored."""

    round: int
    bidder: Seat
    bid: int
    made: Annotated[bool, Meta(description="Whether the bidder's side won at least the bid.")]
    won: Annotated[tuple[int, ...], Meta(description="Per side, the points won in tricks.")]
    change: Annotated[tuple[int, ...], Meta(description="Per side, what the total moved by.")]
    totals: Annotated[tuple[int, ...], Meta(description="Per side, the total after the round.")]


EVENTS = (
    RoundStarted,
    Dealt,
    Bid,
    Passed,
    TrumpCalled,
    Discarded,
    CardPlayed,
    TrickWon,
    RoundScored,
)


def action_of(move: Move) -> Action:
    match move:
        case CardPlayed():
            return Play(move.card)
        case Bid():
            return PlaceBid(move.points)
        case TrumpCalled():
            return CallTrump(move.suit)
        case Discarded():
            return Discard(move.cards)
    return Pass()
