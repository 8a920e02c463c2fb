"""A game of Snoozer, told round by round."""

from collections.abc import Iterator, Sequence

from tailcut_domain.messages import Dealt, Passed
from tailcut_domain.snoozer.events import (
    Bid,
    CardPlayed,
    Discarded,
    RoundScored,
    RoundStarted,
    TrickWon,
    TrumpCalled,
)
from tailcut_domain.snoozer.tricks import HAND_SIZE
from tailcut_domain.snoozer.view import SnoozerView
from tailcut_projections.moments import Moment
from tailcut_projections.scores.snoozer import point_cards
from tailcut_projections.story.words import counted, hands_held, listed, shown

ENDINGS = {
    "target": "by reaching the target",
    "count_out": "by touching the target first as the point cards are counted out",
    "round_limit": "with the highest total at the round limit",
}
_SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}


def tell(moment: Moment, seats: Sequence[str]) -> Iterator[str]:
    match event := moment.event:
        case RoundStarted():
            yield ""
            yield f"Round {event.round}. {seats[event.dealer]} deals."
        case Dealt():
            yield from (f"  {line}" for line in hands_held(event.hands, seats))
        case Bid():
            yield f"  {seats[event.seat]} bids {event.points}."
        case Passed():
            yield f"  {seats[event.seat]} passes."
        case TrumpCalled():
            contract = f"has the contract at {moment.view.contract.bid}"
            yield f"  {seats[event.seat]} {contract} and calls {_SUIT_NAMES[event.suit]}."
        case Discarded(seat) if len((view := moment.view).hands[seat]) == HAND_SIZE:
            yield f"  {seats[seat]} discards {shown(view.discards[seat])}."
        case CardPlayed() if len((view := moment.view).trick) == len(seats):
            yield f"  Trick {len(view.tricks) + 1}: {_trick(view, seats)}."
        case TrickWon():
            points = f", with {counted(event.points, 'point')}" if event.points else ""
            yield f"    {seats[event.seat]} takes it{points}."
        case RoundScored():
            yield from _score(event, moment.view, seats)


def unfinished(moment: Moment, seats: Sequence[str]) -> Iterator[str]:
    """What is still on the table when a game is aborted."""
    if (view := moment.view).trick:
        yield f"  Unfinished trick: {_trick(view, seats)}."


def _trick(view: SnoozerView, seats: Sequence[str]) -> str:
    return ", ".join(f"{seats[played.seat]} {played.card}" for played in view.trick)


def _score(scored: RoundScored, view: SnoozerView, seats: Sequence[str]) -> Iterator[str]:
    result = "makes" if scored.made else "fails"
    won = counted(scored.won[view.side_of[scored.bidder]], "point")
    yield f"  {seats[scored.bidder]} {result} the bid of {scored.bid}, with {won}."
    for side, cards in enumerate(point_cards(view)):
        names = listed(name for seat, name in enumerate(seats) if view.side_of[seat] == side)
        taken = " ".join(cards) or "no point cards"
        yield f"    {names}: {taken}; {scored.change[side]:+}, total {scored.totals[side]}."
