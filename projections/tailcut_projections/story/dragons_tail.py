"""A game of Dragon's Tail, told turn by turn, in rounds of the table."""

from collections.abc import Iterator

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
from tailcut_domain.messages import Dealt, Move
from tailcut_projections.moments import Moment
from tailcut_projections.story.lines import Sentence
from tailcut_projections.story.words import counted, listed, mover, shown, the_deal, who

ENDINGS = {
    "head_slain": "for the Peasants, as the head is slain",
    "stock_empty": "for the Dragons, as the stock runs out",
    "surrender": "for the Dragons, as every Peasant has surrendered",
    "turn_limit": "for the Dragons, at the turn limit",
}
_CHEATS = {"low_cards": "every low card", "four_of_a_kind": "four of a kind", "joker": "a joker"}


def tell(moment: Moment) -> Iterator[Sentence]:
    match event := moment.event:
        case RolesDrawn():
            yield from _roles(event)
        case Dealt():
            yield from the_deal(event)
        case CardDrawn():
            view = moment.view
            if event.seat == view.dragons[0]:
                tail = f"The tail is {shown(*view.tail)}" if view.tail else "The head is bare"
                stock = counted(view.stock_size + 1, "card")
                yield Sentence(f"Turn {view.turns + 1}. {tail}, and the stock holds {stock}.", 0)
            yield Sentence(f"{who(event.seat)} draws {shown(event.card)}.")
        case Move():
            yield Sentence(f"{mover(moment)} {_deed(event)}.", 2)


def _deed(move: Move) -> str:
    match move:
        case TailGrown():
            cheat = f"cheats with {_CHEATS[move.cheat]} and " if move.cheat else ""
            return f"{cheat}adds {shown(*move.cards)} to the tail"
        case TailCut():
            return f"cuts {shown(move.cut)} with {shown(move.card)}"
        case HeadSlain():
            return f"slays the head with {shown(move.card)}"
        case PileReshuffled():
            stock = f"the stock, which now holds {counted(len(move.stock), 'card')}"
            return f"shuffles a joker and {who(move.pile)}'s pile into {stock}"
        case CardGiven():
            return f"gives {shown(move.card)} to {who(move.to)}"
        case Surrendered():
            return f"surrenders, showing {shown(*move.cards)}"
    return "passes"


def _roles(roles: RolesDrawn) -> Iterator[Sentence]:
    yield Sentence("The draw for roles.", 0)
    for seat, cards in enumerate(roles.draws):
        yield Sentence(f"{who(seat)} draws {', ties, and draws '.join(map(shown, cards))}.")
    verb = "is the Dragon" if len(roles.dragons) == 1 else "are the Dragons"
    yield Sentence(f"{listed(map(who, roles.dragons))} {verb}.")
    yield Sentence(f"The head is {shown(roles.head)} and the tail is {shown(*roles.tail)}.")
