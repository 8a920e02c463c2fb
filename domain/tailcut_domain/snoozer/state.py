"""The state of a game, and the reducer that folds events into it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tailcut_domain.cards import Cards
from tailcut_domain.messages import Dealt, Event, Outcome, Passed, Side
from tailcut_domain.seats import Hands, add, put, take
from tailcut_domain.snoozer.events import (
    Bid,
    CardPlayed,
    Discarded,
    RoundScored,
    RoundStarted,
    TrickWon,
    TrumpCalled,
)
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.scoring import PerSide, count_out, side_of
from tailcut_domain.snoozer.tricks import HAND_SIZE, Trick

Phase = Literal["new_round", "deal", "bid", "trump", "discard", "play", "collect", "score", "over"]


class State(Struct, frozen=True, gc=False):
    """A game of Snoozer with nothing hidden. The state never leaves the domain."""

    options: SnoozerOptions
    seats: int
    totals: PerSide
    won: PerSide
    hands: Hands
    discards: Hands
    phase: Phase = "new_round"
    round: int = 0
    dealer: int = 0
    stock: Cards = ()
    bids: tuple[int | None, ...] = ()
    """This round's bids in speaking order, with None for a pass."""
    bidder: int = 0
    bid: int = 0
    """The highest bid so far in points, or 0 until somebody bids."""
    trump: str = ""
    leader: int = 0
    trick: Cards = ()
    tricks: tuple[Trick, ...] = ()
    outcome: Outcome | None = None


def initial(options: SnoozerOptions, seats: int) -> State:
    nothing = (0,) * (2 if options.teams else seats)
    no_cards = ((),) * seats
    return State(options, seats, totals=nothing, won=nothing, hands=no_cards, discards=no_cards)


def evolve(state: State, event: Event) -> State:
    # The commonest events come first, and `type(...) is` costs a fraction of a `match`.
    if type(event) is CardPlayed:
        trick = (*state.trick, event.card)
        return replace(
            state,
            hands=take(state.hands, event.seat, event.card),
            trick=trick,
            phase="collect" if len(trick) == state.seats else "play",
        )
    if type(event) is TrickWon:
        return _collect(state, event)
    if type(event) is Bid:
        return _speak(replace(state, bidder=event.seat, bid=event.points), event.points)
    if type(event) is Passed:
        return _speak(state, None)
    if type(event) is Discarded:
        hands = take(state.hands, event.seat, *event.cards)
        discards = add(state.discards, event.seat, *event.cards)
        return replace(state, hands=hands, discards=discards, phase=_discard_or_play(hands))
    if type(event) is TrumpCalled:
        phase = _discard_or_play(state.hands)
        return replace(state, trump=event.suit, leader=event.seat, phase=phase)
    if type(event) is RoundStarted:
        fresh = initial(state.options, state.seats)
        return replace(
            fresh, totals=state.totals, round=event.round, dealer=event.dealer, phase="deal"
        )
    if type(event) is Dealt:
        return replace(state, hands=event.hands, stock=event.stock, phase="bid")
    if type(event) is RoundScored:
        result = _result(state, event)
        phase = "over" if result else "new_round"
        return replace(state, totals=event.totals, outcome=result, phase=phase)
    raise TypeError(f"{type(event).__name__} is not an event of Snoozer")


def turn(state: State) -> tuple[int, ...]:
    match state.phase:
        case "play":
            return ((state.leader + len(state.trick)) % state.seats,)
        case "bid":
            return (speaker(state, len(state.bids)),)
        case "trump":
            return (state.bidder,)
        case "discard":
            return tuple(seat for seat, hand in enumerate(state.hands) if len(hand) > HAND_SIZE)
    return ()


def speaker(state: State, place: int) -> int:
    """Return the seat that speaks at a place in the bidding, which starts left of the dealer."""
    return (state.dealer + 1 + place) % state.seats


def same_wait(before: State, after: State) -> bool:
    """Tell whether the turn's clock runs on, as it does while everybody discards."""
    return before.phase == after.phase == "discard"


def outcome(state: State) -> Outcome | None:
    return state.outcome


def sides(state: State) -> list[Side]:
    return [Side(_seats_of(state, [side]), points=it) for side, it in enumerate(state.totals)]


def _seats_of(state: State, chosen: list[int]) -> tuple[int, ...]:
    return tuple(seat for seat in range(state.seats) if side_of(seat, state.options) in chosen)


def _speak(state: State, points: int | None) -> State:
    bids = (*state.bids, points)
    return replace(state, bids=bids, phase="trump" if len(bids) == state.seats else "bid")


def _discard_or_play(hands: Hands) -> Phase:
    return "discard" if max(map(len, hands)) > HAND_SIZE else "play"


def _collect(state: State, event: TrickWon) -> State:
    side = side_of(event.seat, state.options)
    tricks = (*state.tricks, Trick(state.leader, state.trick, event.seat, event.points))
    return replace(
        state,
        tricks=tricks,
        trick=(),
        leader=event.seat,
        won=put(state.won, side, state.won[side] + event.points),
        phase="score" if len(tricks) == HAND_SIZE else "play",
    )


def _result(state: State, score: RoundScored) -> Outcome | None:
    options = state.options
    home = [side for side, total in enumerate(score.totals) if total >= options.target]
    if len(home) == 1:
        return Outcome(_seats_of(state, home), "target")
    if home:
        failed_side = None if score.made else side_of(score.bidder, options)
        taker = {card: side_of(it.winner, options) for it in state.tricks for card in it.cards}
        first = count_out(state.totals, taker, state.trump, failed_side, options.target)
        return Outcome(_seats_of(state, [first]), "count_out")
    if score.round >= options.max_rounds:
        leaders = [side for side, total in enumerate(score.totals) if total == max(score.totals)]
        return Outcome(_seats_of(state, leaders), "round_limit")
    return None
