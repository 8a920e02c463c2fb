"""The search's quick choice of a card, made from what the seat that plays it can see.

Each trump is worth the points that it is likely to win in this trick, less what it would be worth
in a later one. The constants were tuned by playing the rule against itself and the heuristic.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from tailcut_domain.snoozer.cardbits import TRUMPS, by_worth, cheapest, highest_plain, points_of

_HELD_BY_A_SEAT = 0.15
"""The chance that a seat holds a given unseen trump, when part of the pack is not dealt."""
_HELD_BY_THE_PARTNER = 0.18
"""The same chance for the seat's partner."""
_CAUGHT_BY_A_LEAD = 0.135
"""The share of the unseen points that each opponent is expected to add to a trump lead."""
_PLAIN_LEAD_COST, _PLAIN_LEAD_RISK = 1.8, 0.23
"""A plain lead costs these points, and this share of the unseen points."""
_TOP_TRUMP_WORTH = 3.4
"""The points that the top trump may be expected to catch in a later trick."""
_FADING = 0.8
"""The share of a trump's power that is left for each unseen trump above it."""
_KEPT_ALONE, _KEPT_PER_GUARD = 0.32, 0.14
"""The share of a weak trump's points that waiting saves: alone, and for each other trump held."""


class Company(NamedTuple):
    """The other seats that may still hold trumps, as seen from one place in a trick."""

    opponents_to_play: int
    has_opponents: bool
    """Whether any opponent may hold a trump, including those who have played to the trick."""
    unopposed: float
    """The chance that no opponent who has yet to play holds a given unseen trump."""
    unaided: float
    """The chance that no partner who has yet to play holds a given unseen trump."""


@cache
def companies(seats: int, sides: int, is_full_deal: bool) -> list[list[list[Company]]]:
    """Tabulate the company by the bits of the seats known to lack trumps, by seat and by place."""

    def company(lacking: int, seat: int, place: int) -> Company:
        steps = [step for step in range(1, seats) if not lacking >> (seat + step) % seats & 1]
        is_partner = [not step % sides for step in steps if place + step < seats]
        spread = 1 / max(len(steps), 2)
        held, aid = (spread, spread) if is_full_deal else (_HELD_BY_A_SEAT, _HELD_BY_THE_PARTNER)
        opponents = is_partner.count(False)
        return Company(
            opponents,
            any(step % sides for step in steps),
            (1 - held) ** opponents,
            (1 - aid) ** is_partner.count(True),
        )

    return [
        [[company(lacking, seat, place) for place in range(seats)] for seat in range(seats)]
        for lacking in range(1 << seats)
    ]


def choose(legal: int, unplayed: int, best: int, stake: int, ours: bool, company: Company) -> int:
    """Return one of the `legal` cards, which include all of the seat's trumps.

    `best` is the card that is winning the trick, or 0 for a lead, and `ours` says whether the
    seat's side played it. `stake` has the trick's point cards.
    """
    if trumps := legal & TRUMPS:
        top = best if best <= TRUMPS else -1
        if card := _trump(trumps, legal > TRUMPS, unplayed ^ trumps, top, stake, ours, company):
            return card
    return cheapest(legal) if best else highest_plain(legal)


@lru_cache(maxsize=1 << 14)
def _trump(
    trumps: int, has_plain: bool, unseen: int, best: int, stake: int, ours: bool, company: Company
) -> int:
    """Return the trump to play, or 0 for a plain card. `best` is -1 while a plain card wins."""
    opponents, has_opponents, unopposed, unaided = company
    above = (unseen & -best if best > 0 else unseen).bit_count()
    as_it_stands = unopposed**above if ours else 1 - unaided**above
    if best:
        at_stake: float = points_of(stake)
        most = at_stake * (2 * as_it_stands - 1)
    else:
        at_stake = _CAUGHT_BY_A_LEAD * opponents * points_of(unseen)
        most = -_PLAIN_LEAD_COST - _PLAIN_LEAD_RISK * points_of(unseen)
    kept = min(_KEPT_ALONE + _KEPT_PER_GUARD * (trumps.bit_count() - 1), 1) if has_opponents else 1
    chosen = 0
    for card in by_worth(trumps):
        above, points = (unseen & -card).bit_count(), points_of(card)
        chance, power = unopposed**above if card > best else as_it_stands, _FADING**above
        later = points * (kept + (1 - kept) * power) + _TOP_TRUMP_WORTH * power
        worth = (at_stake + points) * (2 * chance - 1) - later
        if worth > most or not (chosen or has_plain):
            most, chosen = worth, card
    return chosen
