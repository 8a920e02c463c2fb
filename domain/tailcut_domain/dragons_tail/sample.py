"""A whole history that looks like a viewer's."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from tailcut_domain.cards import HIDDEN, Cards
from tailcut_domain.chance import Dice
from tailcut_domain.dragons_tail.events import CardDrawn, CardGiven, PileReshuffled, Surrendered
from tailcut_domain.dragons_tail.journeys import journeys
from tailcut_domain.dragons_tail.options import DragonsTailOptions
from tailcut_domain.dragons_tail.state import evolve, initial
from tailcut_domain.messages import Dealt, Event
from tailcut_domain.ruleset import Sample
from tailcut_domain.seats import put


def sample(options: DragonsTailOptions, seats: int, events: Sequence[Event], dice: Dice) -> Sample:
    filled = list(events)
    if any(type(event) is Dealt and HIDDEN in event.stock for event in events):
        found = next(journeys(options, events, dice))
        cards = {it.drawn.at: it.supplied.card for it in found}
        cards |= {it.given.at: it.supplied.card for it in found if it.given}

        def stock_after(at: int, size: int) -> Cards:
            lying = [it.supplied.card for it in found if it.supplied.at <= at < it.drawn.at]
            return tuple(lying[:size])

        for at, event in enumerate(events):
            if type(event) is CardDrawn or type(event) is CardGiven:
                filled[at] = replace(event, card=cards[at])
            elif type(event) is PileReshuffled:
                filled[at] = replace(event, stock=stock_after(at, len(event.stock)))
            elif type(event) is Dealt:
                dealt = [it for it in found if it.drawn.at == at]
                hands = [
                    [it.supplied.card for it in dealt if it.drawn.seat == s] for s in range(seats)
                ]
                filled[at] = Dealt(tuple(map(tuple, hands)), stock_after(at, len(event.stock)))
    state = reduce(evolve, filled, initial(options, seats))
    for event in events:
        if type(event) is Surrendered:  # A surrender showed the order of the hand too.
            state = replace(state, hands=put(state.hands, event.seat, event.cards))
    return Sample(filled, state)
