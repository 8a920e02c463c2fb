"""Dealing the cards that a viewer has not seen, in a way that the play so far allows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce

from tailcut_domain.cards import HIDDEN, Card, Cards
from tailcut_domain.chance import SEED_BYTES, Chance, Dice
from tailcut_domain.messages import Dealt, Event
from tailcut_domain.ruleset import Sample
from tailcut_domain.snoozer.events import (
    CardPlayed,
    Discarded,
    RoundScored,
    RoundStarted,
    TrumpCalled,
)
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.state import evolve, initial
from tailcut_domain.snoozer.tricks import PACK, POINTS, SUIT, TRUMPS, suit_of

Allowed = frozenset[Card]
ANY = frozenset(PACK)


class Knowledge:
    """What a viewer's events reveal about the hidden cards of one round."""

    def __init__(self, options: SnoozerOptions, events: Sequence[Event]) -> None:
        self._options = options
        self.deal = deal = next(event for event in events if type(event) is Dealt)
        self.trump = ""
        self.played: list[list[Card]] = [[] for _ in deal.hands]
        self.discarded = [0] * len(deal.hands)
        self.may_hold = [ANY] * len(deal.hands)
        self.must_hold_trump: int | None = None
        """The bidder's seat from the call until the opening lead, and otherwise None."""
        trick: list[Card] = []
        for event in events:
            if type(event) is TrumpCalled:
                self.trump, self.must_hold_trump = event.suit, event.seat
            elif type(event) is Discarded:
                self.discarded[event.seat] += len(event.cards)
            elif type(event) is CardPlayed:
                trick = [*trick, event.card] if len(trick) < len(deal.hands) else [event.card]
                self._note_play(event.seat, event.card, suit_of(trick[0], self.trump))
        seen = {card for cards in (*deal.hands, *self.played, deal.stock) for card in cards}
        self.unseen = [card for card in PACK if card not in seen]
        self.hidden_seats = [seat for seat, hand in enumerate(deal.hands) if HIDDEN in hand]

    def _note_play(self, seat: int, card: Card, led: str) -> None:
        self.played[seat].append(card)
        self.must_hold_trump = None
        if suit_of(card, self.trump) not in (led, self.trump):
            self.may_hold[seat] -= SUIT[led]
            if led == self.trump or self._options.void_must_trump:
                self.may_hold[seat] -= TRUMPS[self.trump]

    def dealt(self, dice: Dice) -> tuple[list[Allowed], list[Card]]:
        """Deal the unseen cards. Return what each of `places` may hold, and the card it got."""
        for hoarder in (None, *self.hidden_seats):
            allowed = [it for seat in self.hidden_seats for it in self._allowed(seat, hoarder)]
            allowed += [ANY] * self.deal.stock.count(HIDDEN)
            if (cards := _fitting(self.unseen, allowed, dice)) is not None:
                return allowed, cards
        raise ValueError("no deal agrees with these events")

    def places(self) -> Iterator[tuple[int, bool]]:
        """Yield each unseen card's seat and whether the seat still holds it, less the stock."""
        for seat in self.hidden_seats:
            yield from [(seat, True)] * self._held(seat) + [(seat, False)] * self.discarded[seat]

    def _held(self, seat: int) -> int:
        return len(self.deal.hands[seat]) - len(self.played[seat]) - self.discarded[seat]

    def _allowed(self, seat: int, hoarder: int | None) -> list[Allowed]:
        """Return what each of a seat's unseen cards may be. `hoarder` discarded point cards."""
        held, discarded = [self.may_hold[seat]] * self._held(seat), ANY
        if self._options.keep_point_cards and self.trump:
            points = POINTS[self.trump].keys()
            if seat == hoarder and points >= set(self.played[seat]):
                held = [allowed.intersection(points) for allowed in held]
            else:
                discarded = ANY.difference(points)
        if seat == self.must_hold_trump:
            held[0] &= TRUMPS[self.trump]
        return held + [discarded] * self.discarded[seat]


def _fitting(cards: Sequence[Card], allowed: Sequence[Allowed], dice: Dice) -> list[Card] | None:
    """Give each place a random allowed card, the most constrained first, or return None."""
    if len(cards) != len(allowed):
        return None
    free, holders = list(cards), dict[Card, int]()

    def serve(place: int, tried: set[Card]) -> bool:
        if choices := [card for card in free if card in allowed[place]]:
            free.remove(card := dice.pick(choices))
            holders[card] = place
            return True
        for card in dice.shuffle([card for card in holders if card in allowed[place]]):
            if card not in tried:
                tried.add(card)
                if serve(holders[card], tried):
                    holders[card] = place
                    return True
        return False

    fussy = [place for place, its in enumerate(allowed) if its is not ANY]
    if not all(serve(place, set()) for place in sorted(fussy, key=lambda it: len(allowed[it]))):
        return None
    taken, rest = {place: card for card, place in holders.items()}, iter(dice.shuffle(free))
    return [taken.get(place) or next(rest) for place in range(len(allowed))]


def sample(options: SnoozerOptions, seats: int, events: Sequence[Event], dice: Dice) -> Sample:
    *starts, last = [at for at, event in enumerate(events) if type(event) is RoundStarted]
    ends = [*starts[1:], last][: len(starts)]
    past = [it for a, b in zip(starts, ends, strict=True) for it in _past(options, *events[a:b])]
    state = initial(options, seats)
    if past and type(score := past[-1]) is RoundScored:
        state = evolve(state, score)
    this_round = _filled(options, events[last:], dice)
    return Sample(past + this_round, reduce(evolve, this_round, state))


@lru_cache(maxsize=512)
def _past(options: SnoozerOptions, *events: Event) -> list[Event]:
    """Fill in a past round. Its cards no longer matter, so every sample shares one filling."""
    return _filled(options, events, Chance(bytes(SEED_BYTES)).dice("past"))


def _filled(options: SnoozerOptions, events: Sequence[Event], dice: Dice) -> list[Event]:
    if len(events) == 1:  # The round has yet to be dealt.
        return list(events)
    known = Knowledge(options, events)
    cards = iter(known.dealt(dice)[1])
    hands: list[Cards] = list(known.deal.hands)
    discards: dict[int, list[Card]] = {seat: [] for seat in known.hidden_seats}
    for seat in known.hidden_seats:
        hands[seat] = tuple(known.played[seat])
    for (seat, is_held), card in zip(known.places(), cards, strict=False):
        hands[seat] += (card,)
        discards[seat] += [] if is_held else [card]
    for pile in discards.values():  # Discards are popped, and point cards must go last.
        pile.sort(key=lambda card: card not in POINTS.get(known.trump, ()))

    def shown(event: Event) -> Event:
        if type(event) is Dealt:
            return Dealt(tuple(hands), tuple(cards) or event.stock)
        if type(event) is Discarded and event.seat in discards:
            return Discarded(event.seat, tuple(discards[event.seat].pop() for _ in event.cards))
        return event

    return list(map(shown, events))
