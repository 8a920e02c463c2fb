"""Moments in a game of Dragon's Tail."""

from tailcut_domain.dragons_tail import RULESET
from tests.domain.notation import Scene, cards, piles

STOCK = "6S 7S 8S 9S TS 6D 7D 8D 9D TD"


def after_the_draw(seat, hands, tail="", stock=STOCK, won=None, dragons=(0,), **options):
    """A seat is to act. `won` is the Peasants' piles."""
    hands = piles(hands)
    return Scene(
        RULESET,
        len(hands),
        {"dragons": len(dragons), **options},
        phase="act",
        active=seat,
        dragons=dragons,
        peasants=tuple(other for other in range(len(hands)) if other not in dragons),
        head="2D",
        tail=cards(tail),
        hands=hands,
        piles=piles(won) if won else ((),) * len(hands),
        stock=cards(stock),
    )


def dragon(hand, tail="", **options):
    return after_the_draw(0, f"{hand} / -", tail, **options)


def peasant(hand, tail="", **options):
    """Seat 1 is to act, between the Dragon and another Peasant."""
    return after_the_draw(1, f"QS QH JD JC / {hand} / 3D", tail, **options)
