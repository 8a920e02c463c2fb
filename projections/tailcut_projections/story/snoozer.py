"""A game of Snoozer, told round by round."""

from collections.abc import Iterator

from tailcut_domain.cards import SUIT_NAMES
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
from tailcut_projections.story.lines import Sentence
from tailcut_projections.story.words import counted, listed, mover, seat_alone, shown, the_deal, who

ENDINGS = {
    "target": "by reaching the target",
    "count_out": "by touching the target first as the point cards are counted out",
    "round_limit": "with the highest total at the round limit",
}


def tell(moment: Moment) -> Iterator[Sentence]:
    match event := moment.event:
        case RoundStarted():
            yield Sentence(f"Round {event.round}. {who(event.dealer)} deals.", 0)
        case Dealt():
            yield from the_deal(event)
        case Bid():
            yield Sentence(f"{mover(moment)} bids {event.points}.")
        case Passed():
            yield Sentence(f"{mover(moment)} passes.")
        case TrumpCalled():
            contract = f"has the contract at {moment.view.contract.bid}"
            yield Sentence(f"{mover(moment)} {contract} and calls {SUIT_NAMES[event.suit]}.")
        case Discarded(seat):
            yield Sentence(f"{mover(moment)} discards {shown(*event.cards)}.", detail="step")
            if len((view := moment.view).hands[seat]) == HAND_SIZE:
                in_all = shown(*view.discards[seat])
                yield Sentence(f"{mover(moment)} discards {in_all}.", detail="recap")
        case CardPlayed():
            yield Sentence(f"{mover(moment)} plays {shown(event.card)}.", detail="step")
            if len((view := moment.view).trick) == len(view.hands):
                yield Sentence(f"Trick {len(view.tricks) + 1}: {_trick(moment)}.", detail="recap")
        case TrickWon():
            points = f", with {counted(event.points, 'point')}" if event.points else ""
            yield Sentence(f"{who(event.seat)} takes the trick{points}.", 2)
        case RoundScored():
            yield from _score(event, moment)


def unfinished(moment: Moment) -> Iterator[Sentence]:
    """Tell the cards of the trick that is still on the table when a game is aborted."""
    if moment.view.trick:
        yield Sentence(f"Unfinished trick: {_trick(moment)}.", detail="recap")


def _inherited(moment: Moment) -> SnoozerView | None:
    """Return as much of the present round as a fork has inherited, if any."""
    start: SnoozerView | None = moment.inherited_view
    return start if start and start.round == moment.view.round else None


def _trick(moment: Moment) -> str:
    inherited = start.trick if (start := _inherited(moment)) else []
    return ", ".join(
        f"{(seat_alone if played in inherited else who)(played.seat)} {shown(played.card)}"
        for played in moment.view.trick
    )


def _score(scored: RoundScored, moment: Moment) -> Iterator[Sentence]:
    view, start = moment.view, _inherited(moment)
    had_bid = start and any(spoken.seat == scored.bidder for spoken in start.bids)
    bid = "inherited bid" if had_bid and moment.players[scored.bidder] else "bid"
    result = "makes" if scored.made else "fails"
    won = counted(scored.won[view.side_of[scored.bidder]], "point")
    yield Sentence(f"{who(scored.bidder)} {result} the {bid} of {scored.bid}, with {won}.")
    for side, cards in enumerate(point_cards(view)):
        names = listed(who(seat) for seat, its in enumerate(view.side_of) if its == side)
        taken = shown(*cards) if cards else "no point cards"
        score = f"{scored.change[side]:+}, total {scored.totals[side]}"
        yield Sentence(f"{names}: {taken}; {score}.", 2)
