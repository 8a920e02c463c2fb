"""The heuristic bot: a Dragon lays what is hardest to cut, and a Peasant cuts cheaply."""

from tailcut_domain.cards import JOKER, Card
from tailcut_domain.chance import Dice
from tailcut_domain.dragons_tail.actions import Cut, Give, Grow, Reshuffle
from tailcut_domain.dragons_tail.options import DragonsTailOptions
from tailcut_domain.dragons_tail.values import SLAYERS, value
from tailcut_domain.dragons_tail.view import DragonsTailView
from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Situation

Seen = Situation[DragonsTailOptions, DragonsTailView]

_LOW_STOCK = 12


def heuristic(seen: Seen, dice: Dice) -> Action:
    rate = _for_a_dragon if seen.seat in seen.view.dragons else _for_a_peasant
    return max(seen.legal_actions, key=lambda action: rate(seen, action))


def _for_a_dragon(seen: Seen, action: Action) -> float:
    if isinstance(action, Grow):
        return value(action.cards[-1], seen.options) + 3 * (len(action.cards) - 1)
    return 0


def _for_a_peasant(seen: Seen, action: Action) -> float:
    match action:
        case Cut(card):
            return 100 - _use(seen, card) if seen.view.tail else 1000
        case Reshuffle(pile):
            # Time is worth a turn only when it is running out, or when nothing can be cut.
            regained = len(seen.view.piles[pile])
            return 200 + regained if seen.view.stock_size <= _LOW_STOCK else regained - 6
        case Give(card):
            return -_use(seen, card)
    return 0


def _use(seen: Seen, card: Card) -> int:
    """Rate how much a Peasant wants to keep the card, on the scale of card values."""
    if card == JOKER:
        return 16
    return 14 if card in SLAYERS else value(card, seen.options)
