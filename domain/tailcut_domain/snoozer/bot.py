"""The heuristic bot: bid on high trumps, keep the point cards safe, and catch the others'."""

from tailcut_domain.cards import JOKER, SUITS, Card, Cards, Suit
from tailcut_domain.chance import Dice
from tailcut_domain.messages import Action, Pass
from tailcut_domain.ruleset import Situation
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.tricks import PACK, POINTS, strength, suit_of, trumps_in, winning_place
from tailcut_domain.snoozer.view import SnoozerView

Seen = Situation[SnoozerOptions, SnoozerView]

_HONOURS = {"A": 4.0, "K": 2.5, "Q": 1.5}


def heuristic(seen: Seen, dice: Dice) -> Action:
    hand, legal, trump = seen.view.hands[seen.seat], seen.legal_actions, seen.view.trump
    if seen.view.phase == "bid":
        return _bid(seen, hand)
    if trump is None:
        calls = [action for action in legal if isinstance(action, CallTrump)]
        return max(calls, key=lambda call: expected_points(hand, call.suit))
    if seen.view.phase == "discard":
        discards = [action for action in legal if isinstance(action, Discard)]
        return min(discards, key=lambda discard: _worth(discard.cards[0], trump))
    cards = [action.card for action in legal if isinstance(action, Play)]
    return Play(_follow(seen, cards, trump) if seen.view.trick else _lead(seen, cards, trump))


def expected_points(hand: Cards, trump: Suit) -> float:
    """Estimate a hand's points: long trumps keep their point cards; high ones catch others'."""
    trumps = trumps_in(hand, trump)
    held = sum(POINTS[trump].get(card, 0) for card in trumps)
    honours = sum(_HONOURS.get(card[0], 0) for card in trumps if card != JOKER)
    return held * min(0.8, 0.18 * len(trumps)) + honours + 0.5 * len(trumps) - 1


def caution(options: SnoozerOptions) -> float:
    """Return the share of its expected points that a hand can safely bid."""
    # With a full deal and no partner, every trump that is not in a hand is in an opponent's.
    return 0.7 if options.full_deal and not options.teams else 1


def _bid(seen: Seen, hand: Cards) -> Action:
    limit = max(expected_points(hand, suit) for suit in SUITS) * caution(seen.options)
    bids = [action for action in seen.legal_actions if isinstance(action, PlaceBid)]
    sound = [bid for bid in bids if bid.points <= limit]
    if not sound:
        return Pass() if Pass() in seen.legal_actions else bids[0]
    # Nobody speaks after the dealer, who therefore bids no more than it takes.
    return sound[0] if seen.seat == seen.view.dealer else sound[-1]


def _worth(card: Card, trump: Suit) -> tuple[int, int]:
    """Rank a card by the cost of losing it: first its points, then its strength."""
    return POINTS[trump].get(card, 0), strength(card, suit_of(card, trump), trump)


def _is_master(seen: Seen, card: Card, trump: Suit) -> bool:
    """Tell whether the card is a trump that no unseen card beats."""
    view = seen.view
    known = {
        *view.hands[seen.seat],
        *(played.card for played in view.trick),
        *(gone for trick in view.tricks for gone in trick.cards),
    }
    height = strength(card, trump, trump)
    return all(other in known for other in PACK if strength(other, trump, trump) > height)


def _lead(seen: Seen, cards: list[Card], trump: Suit) -> Card:
    masters = [card for card in cards if _is_master(seen, card, trump)]
    return min(masters or cards, key=lambda card: _worth(card, trump))


def _follow(seen: Seen, cards: list[Card], trump: Suit) -> Card:
    view = seen.view
    trick = tuple(played.card for played in view.trick)
    best = view.trick[winning_place(trick, trump)]
    last = len(trick) == len(view.hands) - 1

    def worth(card: Card) -> tuple[int, int]:
        return _worth(card, trump)

    def holds(card: Card) -> bool:
        return last or _is_master(seen, card, trump)

    winning = [card for card in cards if winning_place((*trick, card), trump) == len(trick)]
    partner_has_it = view.side_of[best.seat] == view.side_of[seen.seat] and holds(best.card)
    safe = cards if partner_has_it else [card for card in winning if holds(card)]
    if banked := [card for card in safe if card in POINTS[trump]]:
        return max(banked, key=worth)
    if winning and not partner_has_it and any(card in POINTS[trump] for card in trick):
        return min(safe, key=worth) if safe else max(winning, key=lambda card: worth(card)[1])
    return min(cards, key=worth)
