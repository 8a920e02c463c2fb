"""The state of a game, and the reducer that folds events into it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tailcut_domain.cards import JOKER, Cards
from tailcut_domain.dragons_tail.events import (
    CardDrawn,
    CardGiven,
    HeadSlain,
    PileReshuffled,
    RolesDrawn,
    Surrendered,
    TailCut,
    TailGrown,
)
from tailcut_domain.dragons_tail.options import DragonsTailOptions
from tailcut_domain.messages import Dealt, Event, Outcome, Passed, Side
from tailcut_domain.seats import Hands, add, put, take

Phase = Literal["roles", "deal", "draw", "act", "over"]


class State(Struct, frozen=True, gc=False):
    """A game of Dragon's Tail with nothing hidden. The state never leaves the domain."""

    options: DragonsTailOptions
    seats: int
    hands: Hands
    piles: Hands
    phase: Phase = "roles"
    dragons: tuple[int, ...] = ()
    peasants: tuple[int, ...] = ()
    head: str = ""
    tail: Cards = ()
    stock: Cards = ()
    surrendered: tuple[int, ...] = ()
    active: int = 0
    turns: int = 0
    """The number of turns that have ended."""
    reshuffles: int = 0
    outcome: Outcome | None = None


def initial(options: DragonsTailOptions, seats: int) -> State:
    return State(options, seats, hands=((),) * seats, piles=((),) * seats)


def evolve(state: State, event: Event) -> State:
    # The commonest events come first, and `type(...) is` costs a fraction of a `match`.
    if type(event) is CardDrawn:
        hands = add(state.hands, event.seat, event.card)
        state = replace(state, hands=hands, stock=state.stock[1:], phase="act")
        return state if state.stock else _won(state, state.dragons, "stock_empty")
    if type(event) is TailGrown:
        hands = take(state.hands, event.seat, *event.cards)
        return _end_turn(replace(state, tail=state.tail + event.cards), hands)
    if type(event) is TailCut:
        hands = take(state.hands, event.seat, event.card)
        piles = add(state.piles, event.seat, event.cut, event.card)
        return _end_turn(replace(state, piles=piles, tail=state.tail[:-1]), hands)
    if type(event) is Passed:
        return _end_turn(state, state.hands)
    if type(event) is CardGiven:
        hands = add(take(state.hands, event.seat, event.card), event.to, event.card)
        return _end_turn(state, hands)
    if type(event) is PileReshuffled:
        piles = put(state.piles, event.pile, ())
        state = replace(state, piles=piles, stock=event.stock, reshuffles=state.reshuffles + 1)
        return _end_turn(state, take(state.hands, event.seat, JOKER))
    if type(event) is HeadSlain:
        hands = take(state.hands, event.seat, event.card)
        piles = add(state.piles, event.seat, event.card)
        state = replace(state, hands=hands, piles=piles, turns=state.turns + 1)
        return _won(state, state.peasants, "head_slain")
    if type(event) is Surrendered:
        state = replace(state, surrendered=(*state.surrendered, event.seat))
        if len(state.surrendered) == len(state.peasants):
            return _won(state, state.dragons, "surrender")
        return _end_turn(state, state.hands) if event.seat == state.active else state
    if type(event) is RolesDrawn:
        return replace(
            state,
            dragons=event.dragons,
            peasants=tuple(seat for seat in range(state.seats) if seat not in event.dragons),
            head=event.head,
            tail=event.tail,
            active=event.dragons[0],
            phase="deal",
        )
    if type(event) is Dealt:
        return replace(state, hands=event.hands, stock=event.stock, phase="draw")
    raise TypeError(f"{type(event).__name__} is not an event of Dragon's Tail")


def turn(state: State) -> tuple[int, ...]:
    return (state.active,) if state.phase == "act" else ()


def same_wait(before: State, after: State) -> bool:
    """Tell whether the turn's clock runs on, as it does after a surrender out of turn."""
    return before.phase == after.phase == "act"


def outcome(state: State) -> Outcome | None:
    return state.outcome


def sides(state: State) -> list[Side]:
    return [Side(tuple(sorted(state.dragons)), "dragon"), Side(state.peasants, "peasant")]


def _won(state: State, winners: tuple[int, ...], reason: str) -> State:
    return replace(state, phase="over", outcome=Outcome(tuple(sorted(winners)), reason))


def _end_turn(state: State, hands: Hands) -> State:
    following = (state.active + 1) % state.seats
    while following in state.surrendered:
        following = (following + 1) % state.seats
    state = replace(state, hands=hands, active=following, turns=state.turns + 1, phase="draw")
    if state.turns >= state.options.max_turns:
        return _won(state, state.dragons, "turn_limit")
    return state
