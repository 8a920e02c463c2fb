"""What a seat may do. `decide` and `legal` ask the same questions."""

from collections.abc import Sequence

from tailcut_domain.cards import JOKER, SUIT_NAMES, SUITS, Card, Cards, Suit, without
from tailcut_domain.chance import Chance
from tailcut_domain.messages import Action, Event, Pass, Passed
from tailcut_domain.refusal import Refusal, illegal, require_turn
from tailcut_domain.seats import require_held
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.events import Bid, CardPlayed, Discarded, TrumpCalled
from tailcut_domain.snoozer.state import State, turn
from tailcut_domain.snoozer.tricks import (
    ALL_POINTS,
    HAND_SIZE,
    PACK,
    POINTS,
    SUIT,
    TRUMPS,
    suit_of,
    trumps_in,
)

# Actions are immutable, so every list of legal ones shares these.
_BIDS = [PlaceBid(points) for points in range(1, ALL_POINTS + 1)]
_PLAYS = {card: Play(card) for card in PACK}

_EXPECTED = {"bid": "bid or pass", "trump": "call trumps", "discard": "discard", "play": "play"}


def decide(state: State, seat: int, action: Action, chance: Chance) -> tuple[Event, ...]:
    require_turn(seat, turn(state))
    hand = state.hands[seat]
    if type(action) is Play and state.phase == "play":
        require_held(hand, action.card)
        playable, rule = _playable(state, hand)
        if action.card not in playable:
            raise illegal(rule, f"{_duty(state, rule)} Play {_either(playable)}.")
        return (CardPlayed(seat, action.card),)
    if type(action) is PlaceBid and state.phase == "bid":
        if action.points < (lowest := _lowest_bid(state, seat)):
            advice = f"Bid at least {lowest}, or pass." if lowest <= ALL_POINTS else "Pass."
            raise illegal("bid_too_low", f"The highest bid is {state.bid}. {advice}")
        return (Bid(seat, action.points),)
    if type(action) is Pass and state.phase == "bid":
        if not _may_pass(state, seat):
            raise illegal("dealer_must_bid", "Everyone else has passed, so you must bid.")
        return (Passed(seat),)
    if type(action) is CallTrump and state.phase == "trump":
        if action.suit not in (suits := _callable(hand)):
            raise illegal("trump_not_held", f"Call a suit that you hold: {' '.join(suits)}.")
        return (TrumpCalled(seat, action.suit),)
    if type(action) is Discard and state.phase == "discard":
        for card in action.cards:
            require_held(hand, card)
            if refusal := _discard_refusal(state, seat, hand, card):
                raise refusal
            hand = without(hand, [card])
        return (Discarded(seat, action.cards),)
    raise illegal("wrong_phase", f"It is your turn to {_EXPECTED[state.phase]}.")


def legal(state: State, seat: int) -> Sequence[Action]:
    if seat not in turn(state):
        return ()
    hand = state.hands[seat]
    match state.phase:
        case "play":
            return [_PLAYS[card] for card in _playable(state, hand)[0]]
        case "bid":
            bids = _BIDS[_lowest_bid(state, seat) - 1 :]
            return [Pass(), *bids] if _may_pass(state, seat) else bids
        case "trump":
            return [CallTrump(suit) for suit in _callable(hand)]
    return [Discard((card,)) for card in hand if not _discard_refusal(state, seat, hand, card)]


def _lowest_bid(state: State, seat: int) -> int:
    """Return the seat's lowest legal bid. The dealer need only equal the highest so far."""
    return max(state.bid, 1) if seat == state.dealer else state.bid + 1


def _may_pass(state: State, seat: int) -> bool:
    return seat != state.dealer or state.bid > 0


def _callable(hand: Cards) -> list[Suit]:
    return [suit for suit in SUITS if JOKER in hand or any(card[1] == suit for card in hand)]


def _discard_refusal(state: State, seat: int, hand: Cards, card: Card) -> Refusal | None:
    if len(hand) <= HAND_SIZE:
        return illegal("must_keep_six", "You must keep six cards, so you can discard no more.")
    if seat == state.bidder and trumps_in(hand, state.trump) == [card]:
        return illegal("must_keep_trump", f"You must open with a trump, so keep {card}.")
    points = POINTS[state.trump]
    if state.options.keep_point_cards and card in points and not points.keys() >= set(hand):
        advice = f"{card} scores points, so it may go only when no other card can."
        return illegal("must_keep_point_cards", advice)
    return None


def _duty(state: State, rule: str) -> str:
    """Say in a newcomer's words what a rule of play asks of the seat in turn."""
    trumps = SUIT_NAMES[state.trump]
    if not state.trick:
        return f"The first card of a round must be a trump, and {trumps} are trumps."
    led = SUIT_NAMES[suit_of(state.trick[0], state.trump)]
    if led == trumps:
        return "A trump was led and you hold one, so you must play a trump."
    if rule == "must_trump":
        return f"{led.capitalize()} were led and you have none, so you must play a trump."
    return f"{led.capitalize()} were led and you hold one, so you must play {led} or a trump."


def _either(cards: Sequence[Card]) -> str:
    *others, last = cards
    return f"{', '.join(others)} or {last}" if others else last


def _playable(state: State, hand: Cards) -> tuple[Sequence[Card], str]:
    """Return the cards that may be played, and the name of the rule that bars the others."""
    trump = state.trump
    if not state.trick:
        return hand if state.tricks else trumps_in(hand, trump), "must_lead_trump"
    trumps, led = TRUMPS[trump], suit_of(state.trick[0], trump)
    following = trumps if led == trump else SUIT[led]
    allowed = [card for card in hand if card in following or card in trumps]
    if not following.isdisjoint(hand):
        return allowed, "must_follow_suit"
    return allowed if allowed and state.options.void_must_trump else hand, "must_trump"
