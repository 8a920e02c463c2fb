"""A game of Dragon's Tail, told turn by turn, in rounds of the table."""

from collections.abc import Iterator, Sequence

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
from tailcut_domain.messages import Dealt, Passed
from tailcut_projections.moments import Moment
from tailcut_projections.story.words import counted, hands_held, listed, shown

ENDINGS = {
    "head_slain": "for the Peasants, as the head is slain",
    "stock_empty": "for the Dragons, as the stock runs out",
    "surrender": "for the Dragons, as every Peasant has surrendered",
    "turn_limit": "for the Dragons, at the turn limit",
}
_CHEATS = {"low_cards": "every low card", "four_of_a_kind": "four of a kind", "joker": "a joker"}


def tell(moment: Moment, seats: Sequence[str]) -> Iterator[str]:
    match event := moment.event:
        case RolesDrawn():
            yield from _roles(event, seats)
        case Dealt():
            yield from (f"  {line}" for line in hands_held(event.hands, seats))
        case CardDrawn():
            view = moment.view
            if event.seat == view.dragons[0]:
                tail = f"The tail is {shown(view.tail)}" if view.tail else "The head is bare"
                stock = counted(view.stock_size + 1, "card")
                yield ""
                yield f"Turn {view.turns + 1}. {tail}, and the stock holds {stock}."
            yield f"  {seats[event.seat]} draws {shown((event.card,))}."
        case TailGrown():
            cheat = f"cheats with {_CHEATS[event.cheat]} and " if event.cheat else ""
            yield f"    {seats[event.seat]} {cheat}adds {shown(event.cards)} to the tail."
        case TailCut():
            yield f"    {seats[event.seat]} cuts {event.cut} with {event.card}."
        case HeadSlain():
            yield f"    {seats[event.seat]} slays the head with {event.card}."
        case PileReshuffled():
            pile = f"a joker and {seats[event.pile]}'s pile"
            stock = f"the stock, which now holds {counted(len(event.stock), 'card')}"
            yield f"    {seats[event.seat]} shuffles {pile} into {stock}."
        case CardGiven():
            yield f"    {seats[event.seat]} gives {shown((event.card,))} to {seats[event.to]}."
        case Passed():
            yield f"    {seats[event.seat]} passes."
        case Surrendered():
            yield f"    {seats[event.seat]} surrenders, showing {shown(event.cards)}."


def _roles(roles: RolesDrawn, seats: Sequence[str]) -> Iterator[str]:
    yield ""
    yield "The draw for roles."
    for name, cards in zip(seats, roles.draws, strict=True):
        yield f"  {name} draws {', ties, and draws '.join(cards)}."
    verb = "is the Dragon" if len(roles.dragons) == 1 else "are the Dragons"
    yield f"  {listed(seats[seat] for seat in roles.dragons)} {verb}."
    yield f"  The head is {roles.head} and the tail is {shown(roles.tail)}."
