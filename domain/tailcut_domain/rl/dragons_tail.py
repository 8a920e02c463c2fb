"""Dragon's Tail in numbers. Suits play no part in it, so a card is only its rank."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import product

from tailcut_domain.cards import JOKER, RANKS, Card, rank_of
from tailcut_domain.dragons_tail.actions import Cut, Give, Grow, Reshuffle
from tailcut_domain.dragons_tail.bot import Seen
from tailcut_domain.dragons_tail.options import MOST_SEATS
from tailcut_domain.dragons_tail.values import pack
from tailcut_domain.messages import Action
from tailcut_domain.rl.encoding import Encoding, clockwise, flags

_RANKS = (*RANKS, JOKER)
_MOST_JOKERS = 8
_TAIL_SHOWN = 8
_ACTIONS: list[Hashable] = [
    "pass",
    *product(["cut"], _RANKS),
    *product(["give"], range(1, MOST_SEATS), _RANKS),
    *product(["reshuffle"], range(MOST_SEATS)),
    *product(["grow"], range(_MOST_JOKERS + 1), _RANKS),
    *product(["four_of_a_kind"], RANKS),
    "low_cards",
]


def _key_of(action: Action, seen: Seen) -> Hashable:
    match action:
        case Cut(card):
            return "cut", rank_of(card)
        case Give(card, to):
            return "give", clockwise(seen).index(to), rank_of(card)
        case Reshuffle(pile):
            return "reshuffle", clockwise(seen).index(pile)
        case Grow((*jokers, card)) if set(jokers) <= {JOKER}:
            return "grow", len(jokers), rank_of(card)
        case Grow(cards) if len(cards) == 4 and len(set(map(rank_of, cards))) == 1:
            return "four_of_a_kind", rank_of(cards[0])
        case Grow():
            return "low_cards"
    return "pass"


def _observe(seen: Seen) -> dict[str, list[float]]:
    view, order, options = seen.view, clockwise(seen), seen.options
    size = len(pack(options))

    def counts(cards: Iterable[Card]) -> list[float]:
        found = Counter(map(rank_of, cards))
        return [found[rank] / (4 * options.decks) for rank in _RANKS]

    ends = [_RANKS.index(rank_of(card)) for card in view.tail[::-1][:_TAIL_SHOWN]]
    return {
        "hand": counts(view.hands[seen.seat]),
        "end": flags(
            _TAIL_SHOWN * len(_RANKS), [at * len(_RANKS) + it for at, it in enumerate(ends)]
        ),
        "tail": counts(view.tail),
        "head": counts(filter(None, [view.head])),
        "sizes": [len(view.tail) / size, view.stock_size / size, view.turns / options.max_turns],
        "dragons": [float(seat in view.dragons) for seat in order],
        "hands": [len(view.hands[seat]) / size for seat in order],
        "piles": [it for seat in order for it in counts(view.piles[seat])],
    }


ENCODING = Encoding(_ACTIONS, _key_of, _observe)
