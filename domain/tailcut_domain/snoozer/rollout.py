"""Playing a round out fast, with each seat choosing its cards by `tactics`."""

from collections.abc import Sequence

from tailcut_domain.snoozer.cardbits import SCORING, SUIT_OF, TRUMPS, cheapest
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.tactics import choose, companies


def play_out(
    options: SnoozerOptions,
    hands: list[int],
    taken: list[int],
    leader: int,
    forced: Sequence[int] = (),
    unplayed: int = TRUMPS,
    lacking: int = 0,
) -> tuple[int, ...]:
    """Play the round out, using up `hands` and `taken`, and return each side's point cards.

    The trick begins with the `forced` cards, which are in no hand. With none, it is the round's
    first. `unplayed` has the trumps that were not played to an earlier trick, and `lacking` has a
    bit for each seat that is known to hold no trump.
    """
    seats, sides, must_trump = len(hands), len(taken), options.void_must_trump
    table = companies(seats, sides, options.full_deal)
    last, given, leadable = seats - 1, len(forced), TRUMPS
    while True:
        seat = winner = leader
        best = led = stake = 0
        for place in range(seats):
            if place < given:
                card = forced[place]
            else:
                hand = hands[seat]
                if not place:
                    card = hand & leadable
                elif must_trump or hand & led:
                    card = hand & (led | TRUMPS) or hand
                else:
                    card = hand
                if card & card - 1:
                    if place and not card & TRUMPS:
                        card = cheapest(card)
                    else:
                        ours = place > 0 and not (winner - seat) % sides
                        company = table[lacking][seat][place]
                        card = choose(card, unplayed, best, stake, ours, company)
                hands[seat] = hand ^ card
            if not place:
                best, led = card, SUIT_OF[card]
            if card <= TRUMPS:
                stake |= card & SCORING
                unplayed &= ~card
                if card > best or best > TRUMPS:
                    best, winner = card, seat
            elif card & led:
                if card > best > TRUMPS:
                    best, winner = card, seat
            elif must_trump or led == TRUMPS:
                lacking |= 1 << seat
            seat = seat + 1 if seat < last else 0
        taken[winner % sides] |= stake
        if not (to_come := sum(hands) & SCORING):
            return tuple(taken)
        # Only a trump beats a trump, so a side that holds all of them takes every point left.
        armed = {seat % sides for seat, hand in enumerate(hands) if hand & TRUMPS}
        if len(armed) == 1:
            taken[armed.pop()] |= to_come
            return tuple(taken)
        leader, given, leadable = winner, 0, -1
