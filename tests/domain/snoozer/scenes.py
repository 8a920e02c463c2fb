"""Moments in a game of Snoozer. Hearts are trumps, and the last seat deals."""

from tailcut_domain.snoozer import RULESET
from tailcut_domain.snoozer.tricks import Trick, points_in
from tests.domain.notation import Scene, cards, piles


def bidding(hands="AH / KH / QH / JH", **options):
    hands = piles(hands)
    seats = len(hands)
    return Scene(RULESET, seats, options, hands=hands, phase="bid", round=1, dealer=seats - 1)


def bid_won(hands, **options):
    """Seat 0 has the contract, and is to call trumps."""
    scene = bidding(hands, **options)
    return scene.when(",".join(["0 bid 5", *(f"{s} pass" for s in range(1, scene.state.seats))]))


def second_trick(hands, **options):
    """Seat 0 leads, and may lead anything."""
    hands, first = piles(hands), Trick(0, (), 0, 0)
    return Scene(
        RULESET, len(hands), options, hands=hands, phase="play", trump="H", tricks=(first,)
    )


def round_played(totals, bid, taken, seats=4, round=1, **options):
    """The end of a round that seat 0 bid for, in which each side took these cards."""
    taken = piles(taken)
    tricks = [Trick(0, won, side, points_in(won, "H")) for side, won in enumerate(taken)]
    last_trick = cards("2C 3C 4C 5C 6C 7C 8C")[:seats]
    return Scene(
        RULESET,
        seats,
        options,
        phase="play",
        round=round,
        dealer=seats - 1,
        totals=totals,
        bid=bid,
        trump="H",
        hands=tuple((card,) for card in last_trick),
        tricks=(*tricks, *[Trick(0, (), 0, 0)] * (5 - len(tricks))),
        won=tuple(trick.points for trick in tricks),
    ).when(",".join(f"{seat} play {card}" for seat, card in enumerate(last_trick)))
