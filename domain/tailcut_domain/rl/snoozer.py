"""Encodes Snoozer's views and actions as numbers, for reinforcement learning."""

from collections.abc import Hashable, Iterable

from tailcut_domain.cards import SUITS, Card
from tailcut_domain.messages import Action, Pass
from tailcut_domain.rl.encoding import Encoding, clockwise, flags
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.bot import Seen
from tailcut_domain.snoozer.tricks import ALL_POINTS, PACK

_PLACE = {card: place for place, card in enumerate(PACK)}
_PHASES = ("bid", "trump", "discard", "play")
_ACTIONS: list[Hashable] = [
    Pass(),
    *map(PlaceBid, range(1, ALL_POINTS + 1)),
    *map(CallTrump, SUITS),
    *(Discard((card,)) for card in PACK),
    *map(Play, PACK),
]


def _cards(cards: Iterable[Card]) -> list[float]:
    return flags(len(PACK), map(_PLACE.__getitem__, cards))


def _observe(seen: Seen) -> dict[str, list[float]]:
    view, order, options = seen.view, clockwise(seen), seen.options
    bids = {spoken.seat: spoken.points for spoken in view.bids}
    earlier = [
        ((trick.leader + place) % len(order), card)
        for trick in view.tricks
        for place, card in enumerate(trick.cards)
    ]

    def per_seat(played: list[tuple[int, Card]]) -> list[float]:
        return [it for seat in order for it in _cards(card for by, card in played if by == seat)]

    def marked(seat: int | None) -> list[float]:
        return [float(it == seat) for it in order]

    return {
        "hand": _cards(view.hands[seen.seat]),
        "discards": _cards(view.discards[seen.seat]),
        "phase": [float(view.phase == phase) for phase in _PHASES],
        "trump": [float(view.trump == suit) for suit in SUITS],
        "round": [view.round / options.max_rounds],
        "dealer": marked(view.dealer),
        "bidder": marked(view.contract.bidder if view.contract else None),
        "leader": marked(view.trick[0].seat if view.trick else None),
        "bids": [(bids[seat] or -ALL_POINTS) / ALL_POINTS if seat in bids else 0 for seat in order],
        "won": [view.won[view.side_of[seat]] / ALL_POINTS for seat in order],
        "totals": [max(-1, min(1, view.totals[view.side_of[it]] / options.target)) for it in order],
        "trick": per_seat([(played.seat, played.card) for played in view.trick]),
        "played": per_seat(earlier),
    }


def _key_of(action: Action, seen: Seen) -> Hashable:
    return action


ENCODING = Encoding(_ACTIONS, _key_of, _observe)
