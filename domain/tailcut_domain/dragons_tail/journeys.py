"""Where each card has been, as far as a viewer's events allow.

A card comes into the stock, is drawn, may be given to a Dragon, and ends up shown or still hidden.
Each such stop is known, but not which stops belong to one card. A `Journey` joins four of them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from tailcut_domain.cards import HIDDEN, JOKER, Card, without
from tailcut_domain.chance import Dice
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
from tailcut_domain.dragons_tail.values import pack
from tailcut_domain.messages import Dealt, Event

STOCK = -1
_NEVER = 2**31
_TWO_FACES = 9
_MOST_REPAIRS = 8_000
_MIXING = 4
_AT = attrgetter("at")


class Stop(NamedTuple):
    """A moment at which a card of Dragon's Tail changes place, and where the card then is.

    A card is put into the stock, is drawn, may be given to a Dragon, and at last is shown or lies
    hidden. Each of those is a stop on the card's `Journey`.
    """

    at: int
    """The index in the history of the event that caused this stop."""
    card: Card = HIDDEN
    seat: int = STOCK
    to: int = STOCK
    """For a gift, the Dragon who gets the card. For a dealt card, its index in the hand."""


class Journey(NamedTuple):
    """The path of a card in Dragon's Tail, from the stock to where it was shown or now lies."""

    supplied: Stop
    drawn: Stop
    """The card's draw. For a card that is still in the stock, `at` is `_NEVER` or later."""
    given: Stop | None
    ended: Stop

    @property
    def is_joined(self) -> bool:
        """Whether each stop leads to the next in seat and time, ignoring the cards' faces."""
        _, drawn, given, ended = self
        if given is None:
            return drawn.seat == ended.seat and drawn.at <= ended.at
        return (drawn.seat, given.to) == (given.seat, ended.seat) and drawn.at < given.at < ended.at

    @property
    def lies_with(self) -> int | None:
        """The seat that holds the card now, or STOCK, or None once the card has been shown."""
        return self.ended.seat if self.ended.at >= _NEVER else None

    @property
    def faults(self) -> int:
        """A penalty for how badly the stops contradict each other, or 0 if they agree."""
        supplied, drawn, given, ended = self
        seen = {supplied.card, HIDDEN, drawn.card, ended.card, given.card if given else HIDDEN}
        if len(seen) > 2:
            return _TWO_FACES
        # A draw before the card was in the stock matters more if the card is still to be played.
        return 0 if supplied.at <= drawn.at else 1 if ended.at < _NEVER else 2


def journeys(
    options: DragonsTailOptions, events: Sequence[Event], dice: Dice
) -> Iterator[list[Journey]]:
    """Yield random sets of journeys that fit the events, without end, each in draw order."""
    supplies, routes = _Reading(options, events, dice).finish()
    found = _supplied(supplies, routes, dice)
    # Until a pile goes back into the stock, any card may be anywhere, and each try is right.
    while not any(stop.at for stop in supplies):
        yield found
        found = _supplied(*_Reading(options, events, dice).finish(), dice)
    _repair(found, dice)
    while True:
        for place in [at for at, it in enumerate(found) if it.ended.at >= _NEVER] * _MIXING:
            _exchange(found, place, dice)
        yield found


_Route = tuple[Stop, Stop | None, Stop]
_Held = tuple[Stop, Stop | None]


class _Reading:
    """A pass over the events that guesses which card of a hidden hand each event means."""

    def __init__(self, options: DragonsTailOptions, events: Sequence[Event], dice: Dice) -> None:
        self._dice = dice
        self._routes: list[_Route] = []
        self._supplies: list[Stop] = []
        self._hands: list[list[_Held]] = []
        self._piles: list[list[Card]] = []
        self._stock: Sequence[Card] = ()
        self._unclaimed: defaultdict[Card, list[int]] = defaultdict(list)
        """Per card, the event index at which each copy not seen since entered the stock."""
        self._is_reshuffled = any(type(event) is PileReshuffled for event in events)
        for at, event in enumerate(events):
            self._read(options, at, event)

    def finish(self) -> tuple[list[Stop], list[_Route]]:
        for seat, hand in enumerate(self._hands):
            self._routes += [(*held, Stop(_NEVER, HIDDEN, seat)) for held in hand]
        waiting = [Stop(_NEVER + place, card) for place, card in enumerate(self._stock)]
        return self._supplies, self._routes + [(stop, None, stop) for stop in waiting]

    def _read(self, options: DragonsTailOptions, at: int, event: Event) -> None:
        if type(event) is CardDrawn:
            self._hands[event.seat].append((Stop(at, event.card, event.seat), None))
            self._claim(event.card, at)
            self._stock = self._stock[1:]
        elif type(event) is TailGrown:
            self._show(at, event.seat, event.cards)
        elif type(event) is TailCut:
            self._show(at, event.seat, [event.card])
            self._piles[event.seat] += event.cut, event.card
        elif type(event) is CardGiven:
            drawn, _ = self._take(event.seat, event.card)
            self._hands[event.to].append((drawn, Stop(at, event.card, event.seat, event.to)))
        elif type(event) is PileReshuffled:
            self._show(at, event.seat, [JOKER])
            self._supply(at, (*self._piles[event.pile], JOKER))
            self._piles[event.pile], self._stock = [], event.stock
        elif type(event) is HeadSlain:
            self._show(at, event.seat, [event.card])
        elif type(event) is Surrendered:
            self._show(at, event.seat, event.cards)
        elif type(event) is RolesDrawn:
            self._supply(0, without(pack(options), (event.head, *event.tail)))
        elif type(event) is Dealt:
            self._stock, self._piles = event.stock, [[] for _ in event.hands]
            self._hands = [
                [(Stop(at, card, seat, place), None) for place, card in enumerate(hand)]
                for seat, hand in enumerate(event.hands)
            ]
            for card in chain(*event.hands):
                self._claim(card, at)

    def _supply(self, at: int, cards: Iterable[Card]) -> None:
        for card in cards:
            self._supplies.append(Stop(at, card))
            self._unclaimed[card].append(at)

    def _claim(self, card: Card, drawn_at: int) -> None:
        """Use up the latest copy supplied before the draw: earlier copies fit more draws."""
        if copies := self._unclaimed[card]:
            del copies[max(bisect_right(copies, drawn_at) - 1, 0)]

    def _show(self, at: int, seat: int, cards: Iterable[Card]) -> None:
        self._routes += [(*self._take(seat, card), Stop(at, card, seat)) for card in cards]

    def _take(self, seat: int, card: Card) -> _Held:
        hand = self._hands[seat]
        faces = [(given or drawn).card for drawn, given in hand]
        if card != HIDDEN and card in faces:
            return hand.pop(faces.index(card))
        if not (hidden := [place for place, face in enumerate(faces) if face == HIDDEN]):
            raise ValueError(f"seat {seat} cannot have held {card}")
        if not self._is_reshuffled:
            return hand.pop(self._dice.pick(hidden))
        # Take the earliest draw that the card can have been, since a later one fits more cards.
        since = min(self._unclaimed[card], default=0)
        held = hand.pop(min(hidden, key=lambda it: (hand[it][0].at < since, hand[it][0].at)))
        self._claim(card, held[0].at)
        return held


def _supplied(supplies: list[Stop], routes: list[_Route], dice: Dice) -> list[Journey]:
    """Match each route to a supplied card, starting with the routes whose card is known.

    A route that finds no card supplied before its draw becomes a journey with a fault.
    """
    if len(supplies) != len(routes):
        raise ValueError("the cards do not add up")
    copies: defaultdict[Card, list[Stop]] = defaultdict(list)
    for stop in supplies:
        copies[stop.card].append(stop)
    found, unknown = [], []
    for route in sorted(routes, key=lambda route: route[0].at):
        if seen := [stop.card for stop in route if stop and stop.card != HIDDEN]:
            in_time = bisect_right(copies[seen[0]], route[0].at, key=_AT)
            found.append(Journey(copies[seen[0]].pop(max(in_time - 1, 0)), *route))
        else:
            unknown.append(route)
    free = sorted(chain(*copies.values()))
    for route in unknown:
        in_time = bisect_right(free, route[0].at, key=_AT)
        found.append(Journey(free.pop(dice.below(in_time or 1)), *route))
    return sorted(found, key=lambda it: (it.drawn.at, it.drawn.to))


def _repair(found: list[Journey], dice: Dice) -> None:
    """Reduce faults with bounded effort: after many reshuffles, a perfect history is hard."""
    faulty = [at for at, it in enumerate(found) if it.faults]
    for attempt in range(_MOST_REPAIRS):
        if not faulty:
            return
        # Stirring a faulty journey's neighbours too opens ways that no single exchange would.
        one = dice.pick(faulty)
        if touched := _exchange(found, one if attempt % 3 else _near(found, one, dice), dice):
            faulty = [at for at in dict.fromkeys((*faulty, *touched)) if found[at].faults]


def _near(found: list[Journey], one: int, dice: Dice) -> int:
    reach = dice.pick((8, 32, 128))
    return (one + dice.below(2 * reach + 1) - reach) % len(found)


def _exchange(found: list[Journey], one: int, dice: Dice) -> tuple[int, ...]:
    """Swap stops between two journeys unless that adds faults. Return the changed indexes."""
    other, kind = _near(found, one, dice), 1 + dice.below(7)
    a, b = found[one], found[other]
    supplied, given, ended = (((a, b), (b, a))[kind >> stop & 1] for stop in range(3))
    new_a = Journey(supplied[0].supplied, a.drawn, given[0].given, ended[0].ended)
    new_b = Journey(supplied[1].supplied, b.drawn, given[1].given, ended[1].ended)
    if new_a.is_joined and new_b.is_joined and new_a.faults + new_b.faults <= a.faults + b.faults:
        found[one], found[other] = new_a, new_b
        return one, other
    return ()
