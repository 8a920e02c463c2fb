"""Hints from play: the trumps with which a seat would probably have played differently."""

from tailcut_domain.cards import SUITS
from tailcut_domain.snoozer.cardbits import BIT, SCORING, TRUMPS, by_worth, with_trumps
from tailcut_domain.snoozer.tricks import POINTS, winning_place
from tailcut_domain.snoozer.view import SnoozerView

_CHEAPER = {bit: sum(by_worth(TRUMPS)[:place]) for place, bit in enumerate(by_worth(TRUMPS))}


def unlikely_trumps(view: SnoozerView) -> list[int]:
    """Return, per seat, the trumps that it is unlikely to hold, as `with_trumps` bits."""
    seats = len(view.hands)
    unlikely, unplayed = [0] * seats, TRUMPS
    if (trump := view.trump) is None:
        return unlikely
    tricks = [(trick.leader, trick.cards) for trick in view.tricks]
    tricks += [(view.trick[0].seat, tuple(it.card for it in view.trick))] if view.trick else []
    for leader, cards in tricks:
        played = [with_trumps(BIT[card], SUITS.index(trump)) for card in cards]
        for place, card in enumerate(played):
            seat, is_last = (leader + place) % seats, place == seats - 1
            top = 1 << unplayed.bit_length() >> 1
            cheaper = _CHEAPER.get(card, 0)
            dearer = SCORING & ~cheaper & ~card
            if not place:
                unlikely[seat] |= top * (card > TRUMPS or card < top >> 3)
            else:
                holder = winning_place(cards[:place], trump)
                best = played[holder] if played[holder] <= TRUMPS else 0
                winning = TRUMPS & -(best << 1) if best else TRUMPS
                is_ours = view.side_of[(leader + holder) % seats] == view.side_of[seat]
                if is_ours and (is_last or best > top):
                    unlikely[seat] |= dearer  # The seat would have banked these safely.
                elif winning_place(cards[: place + 1], trump) != place:
                    has_points = any(it in POINTS[trump] for it in cards[:place])
                    unlikely[seat] |= cheaper | winning * has_points | dearer & winning * is_last
                elif is_last:
                    unlikely[seat] |= dearer & winning
            unplayed &= ~card
    return unlikely
