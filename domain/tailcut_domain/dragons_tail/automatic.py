"""The steps that need no player: drawing for roles, dealing, and each turn's draw."""

from itertools import count

from tailcut_domain.cards import Cards, without
from tailcut_domain.chance import Chance
from tailcut_domain.dragons_tail.events import CardDrawn, RolesDrawn
from tailcut_domain.dragons_tail.state import State
from tailcut_domain.dragons_tail.values import HAND_SIZE, VALUES, pack
from tailcut_domain.messages import Dealt, Event


def advance(state: State, chance: Chance) -> tuple[Event, ...]:
    match state.phase:
        case "draw":
            return (CardDrawn(state.active, state.stock[0]),)
        case "roles":
            return (_draw_roles(state, chance),)
        case "deal":
            return (_deal(state, chance),)
    return ()


def _draw_roles(state: State, chance: Chance) -> RolesDrawn:
    seats, worth = range(state.seats), VALUES[state.options.ace_high]
    draws: list[Cards] = [()] * state.seats
    values = [0] * state.seats
    tied, deck = list(seats), pack(state.options)
    for attempt in count(1):
        drawn = chance.dice(f"roles/{attempt}").draw(deck, len(tied))
        for seat, card in zip(tied, drawn, strict=True):
            draws[seat] += (card,)
            values[seat] = worth[card]
        if len(set(values)) == state.seats:
            break
        tied = [seat for seat in seats if values.count(values[seat]) > 1]
        deck = without(pack(state.options), [draws[seat][-1] for seat in seats if seat not in tied])
    ranked = sorted(seats, key=values.__getitem__, reverse=True)
    *tail, head = [draws[seat][-1] for seat in ranked]
    return RolesDrawn(tuple(draws), tuple(ranked[: state.options.dragons]), head, tuple(tail))


def _deal(state: State, chance: Chance) -> Dealt:
    remaining = without(pack(state.options), (state.head, *state.tail))
    stock = chance.dice("deal").shuffle(remaining)
    hands = []
    for seat in range(state.seats):
        size = HAND_SIZE if seat in state.dragons else 1
        hands.append(stock[:size])
        stock = stock[size:]
    return Dealt(tuple(hands), stock)
