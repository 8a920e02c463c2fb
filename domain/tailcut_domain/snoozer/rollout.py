"""Playing a round out fast, by rules of thumb that look at no other seat's cards.

A set of cards is an int. Each suit has 14 bits: one for the joker, and then from the 2 up to the
Ace. `with_trumps` rotates a set so that the trump suit, with the joker, has the lowest bits.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from tailcut_domain.cards import DECK, JOKER, RANKS, SUITS, Card
from tailcut_domain.snoozer.bot import expected_points
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.tricks import HAND_SIZE, POINTS

_SPAN = 14
TRUMPS = (1 << _SPAN) - 1
_JOKER_ALONE = 4 * _SPAN
_SUITED = (1 << _JOKER_ALONE) - 1
_EACH_SIDE_SUIT = 1 << _SPAN | 1 << 2 * _SPAN | 1 << 3 * _SPAN

BIT = {
    card: 1 << SUITS.index(card[1]) * _SPAN + len(RANKS) - RANKS.index(card[0]) for card in DECK
} | {JOKER: 1 << _JOKER_ALONE}
_SPADES = {1: JOKER} | {BIT[card]: card for card in DECK if card[1] == SUITS[0]}
_POINTS = {bit: POINTS[SUITS[0]].get(card, 0) for bit, card in _SPADES.items()}
SCORING = sum(bit for bit, points in _POINTS.items() if points)
_SUIT_OF = {1 << place: TRUMPS << place // _SPAN * _SPAN for place in range(_JOKER_ALONE)}


def bits(cards: Iterable[Card]) -> int:
    return sum([BIT[card] for card in cards])


def with_trumps(cards: int, suit: int) -> int:
    shift, suited = suit * _SPAN, cards & _SUITED
    return (suited >> shift | suited << _JOKER_ALONE - shift) & _SUITED | cards >> _JOKER_ALONE


@cache
def _promise(trumps: int) -> float:
    return expected_points(tuple(card for bit, card in _SPADES.items() if bit & trumps), SUITS[0])


def promises(hand: int) -> tuple[float, float, float, float]:
    """Return the points that the hand may expect with each suit as trumps."""
    joker = hand >> _JOKER_ALONE
    return (
        _promise(hand & TRUMPS | joker),
        _promise(hand >> _SPAN & TRUMPS | joker),
        _promise(hand >> 2 * _SPAN & TRUMPS | joker),
        _promise(hand >> 3 * _SPAN & TRUMPS | joker),
    )


@cache
def by_worth(trumps: int) -> list[int]:
    """Split a set of trumps into single cards, the cheapest to lose first."""
    return sorted((bit for bit in _SPADES if bit & trumps), key=lambda bit: (_POINTS[bit], bit))


@cache
def points_of(trumps: int) -> int:
    return sum(points for bit, points in _POINTS.items() if bit & trumps)


def cheapest(cards: int) -> int:
    if cards <= TRUMPS:
        return by_worth(cards)[0]
    ranks = (cards >> _SPAN | cards >> 2 * _SPAN | cards >> 3 * _SPAN) & TRUMPS
    lowest = cards & (ranks & -ranks) * _EACH_SIDE_SUIT
    return lowest & -lowest


def best_six(hand: int) -> int:
    for _ in range(hand.bit_count() - HAND_SIZE):
        hand ^= cheapest(hand)
    return hand


def play_out(
    options: SnoozerOptions,
    hands: list[int],
    taken: list[int],
    leader: int,
    forced: Sequence[int],
    unplayed: int,
    opening: bool,
) -> list[int]:
    """Play the round out, using up `hands`, and return `taken` with sides' point cards added.

    The trick begins with the `forced` cards, which are in no hand. `unplayed` has the trumps that
    were not played to an earlier trick, and `opening` says whether this trick is the first.
    """
    seats, sides, must_trump = len(hands), len(taken), options.void_must_trump
    last, given, to_come = seats - 1, len(forced), (sum(hands) | sum(forced)) & SCORING
    while to_come:
        seat = winner = leader
        best = led = at_stake = 0
        for place in range(seats):
            if place < given:
                card = forced[place]
            else:
                hand = hands[seat]
                trumps = hand & TRUMPS
                outranking = (unplayed & ~trumps).bit_length()
                masters = trumps >> outranking << outranking
                if not place:
                    card = cheapest(masters or (trumps if opening else hand))
                elif not (legal := hand & led) and not (trumps and (must_trump or led == TRUMPS)):
                    legal = hand
                else:
                    legal |= trumps
                if place and not legal & legal - 1:
                    card = legal
                elif place:
                    is_trumped, higher = best <= TRUMPS, -best << 1
                    winning = trumps & higher if is_trumped else trumps | hand & led & higher
                    ours = winner % sides == seat % sides and (
                        place == last or (is_trumped and best >> outranking)
                    )
                    safe = legal if ours else winning if place == last else winning & masters
                    if safe & SCORING:
                        card = by_worth(safe & SCORING)[-1]
                    elif winning and at_stake and not ours:
                        card = (
                            cheapest(safe)
                            if safe
                            else 1 << (winning & TRUMPS or winning).bit_length() - 1
                        )
                    else:
                        card = cheapest(legal)
                hands[seat] = hand ^ card
            if not place:
                best, led = card, _SUIT_OF[card]
            if card <= TRUMPS:
                at_stake |= card & SCORING
                unplayed &= ~card
                if card > best or best > TRUMPS:
                    best, winner = card, seat
            elif card & led and card > best > TRUMPS:
                best, winner = card, seat
            seat = seat + 1 if seat < last else 0
        taken[winner % sides] |= at_stake
        leader, given, opening, to_come = winner, 0, False, to_come & unplayed
    return taken
