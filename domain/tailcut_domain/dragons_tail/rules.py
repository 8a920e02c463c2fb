"""What a seat may do. `decide` and `legal` ask the same questions."""

from collections.abc import Sequence
from functools import lru_cache

from tailcut_domain.cards import DECK, JOKER, Card
from tailcut_domain.chance import Chance
from tailcut_domain.dragons_tail.actions import Cut, Give, Grow, Reshuffle, Surrender
from tailcut_domain.dragons_tail.cheats import cheat_of, cheats_in
from tailcut_domain.dragons_tail.events import (
    CardGiven,
    HeadSlain,
    PileReshuffled,
    Surrendered,
    TailCut,
    TailGrown,
)
from tailcut_domain.dragons_tail.state import State, turn
from tailcut_domain.dragons_tail.values import CUTTERS, HAND_SIZE, SLAYERS, value
from tailcut_domain.messages import Action, Event, Pass, Passed
from tailcut_domain.refusal import Refusal, illegal, require_turn
from tailcut_domain.seats import require_held

# Actions are immutable, so every list of legal ones shares these.
_PASS = Pass()
_CUTS = {card: Cut(card) for card in (*DECK, JOKER)}
_LAY_ONE = {card: Grow((card,)) for card in (*DECK, JOKER)}
_lay = lru_cache(maxsize=1024)(Grow)


@lru_cache(maxsize=1024)
def _gifts(card: Card, dragons: tuple[int, ...]) -> tuple[Give, ...]:
    return tuple(Give(card, dragon) for dragon in dragons)


def decide(state: State, seat: int, action: Action, chance: Chance) -> tuple[Event, ...]:
    if type(action) is Surrender:
        if refusal := _surrender_refusal(state, seat):
            raise refusal
        return (Surrendered(seat, state.hands[seat]),)
    require_turn(seat, turn(state))
    if seat in state.dragons:
        return (_dragon_move(state, seat, action),)
    return (_peasant_move(state, seat, action, chance),)


def legal(state: State, seat: int) -> Sequence[Action]:
    if state.phase != "act" or seat != state.active:
        return ()
    hand = state.hands[seat]
    # With a fifth card a Dragon may play, and a Peasant must part with one.
    spare = len(hand) > HAND_SIZE
    if seat in state.dragons:
        if not spare:
            return (_PASS,)
        singles = map(_LAY_ONE.__getitem__, dict.fromkeys(hand))
        return [_PASS, *singles, *map(_lay, cheats_in(hand, state.tail, state.options))]
    sharp = _cutting_cards(state)
    actions: list[Action] = [] if spare else [_PASS]
    for card in dict.fromkeys(hand):
        if card in sharp:
            actions.append(_CUTS[card])
        if card == JOKER:
            actions += map(Reshuffle, state.peasants)
        if spare:
            actions += _gifts(card, state.dragons)
    return actions


def anytime(state: State, seat: int) -> Sequence[Action]:
    return () if _surrender_refusal(state, seat) else (Surrender(),)


def _cutting_cards(state: State) -> frozenset[Card]:
    return CUTTERS[state.options.ace_high][state.tail[-1]] if state.tail else SLAYERS


def _surrender_refusal(state: State, seat: int) -> Refusal | None:
    if state.phase != "act":
        return Refusal("not_your_turn", "Surrender while somebody's turn is in play.")
    if seat in state.dragons:
        return illegal("peasants_only", "Dragons do not surrender. Leave the game instead.")
    if seat in state.surrendered:
        return illegal("already_surrendered", "You have surrendered. Wait for the result.")
    return None


def _dragon_move(state: State, seat: int, action: Action) -> Event:
    hand = state.hands[seat]
    if type(action) is Pass:
        return Passed(seat)
    if type(action) is Grow:
        cards = action.cards
        if len(hand) <= HAND_SIZE:
            raise illegal("hand_too_small", "A Dragon needs five cards to lay one. Pass.")
        require_held(hand, *cards)
        cheat = cheat_of(cards, hand, state.tail, state.options)
        if len(cards) > 1 and cheat is None:
            raise illegal(
                "not_a_cheat",
                "Lay one card, four of a rank, jokers and then one card, "
                "or on an empty tail all your cards under 5.",
            )
        return TailGrown(seat, cards, cheat)
    raise illegal("peasants_only", "You are a Dragon: grow the tail or pass.")


def _peasant_move(state: State, seat: int, action: Action, chance: Chance) -> Event:
    hand = state.hands[seat]
    if type(action) is Cut:
        card = action.card
        require_held(hand, card)
        if card in _cutting_cards(state):
            return TailCut(seat, card, state.tail[-1]) if state.tail else HeadSlain(seat, card)
        if state.tail:
            raise illegal("card_too_low", _too_low(card, state))
        raise illegal("needs_king_or_ace", "Only a king or an ace slays the head.")
    if type(action) is Pass:
        if len(hand) > HAND_SIZE:
            raise illegal("must_give", "With five cards, cut, reshuffle or give one away.")
        return Passed(seat)
    if type(action) is Give:
        card, to = action.card, action.to
        if len(hand) <= HAND_SIZE:
            raise illegal("nothing_to_give", "Only a Peasant with five cards gives. Pass.")
        require_held(hand, card)
        if to not in state.dragons:
            raise illegal("not_a_dragon", f"Give to a Dragon: seat {_either(state.dragons)}.")
        return CardGiven(seat, to, card)
    if type(action) is Reshuffle:
        pile = action.pile
        if JOKER not in hand:
            raise illegal("needs_joker", "A reshuffle takes a joker. Cut, give or pass.")
        if pile not in state.peasants:
            raise illegal("not_a_peasant", f"Name a Peasant: seat {_either(state.peasants)}.")
        dice = chance.dice(f"reshuffle/{state.reshuffles + 1}")
        return PileReshuffled(seat, pile, dice.shuffle((*state.stock, *state.piles[pile], JOKER)))
    raise illegal("dragons_only", "You are a Peasant: cut, reshuffle, give or pass.")


def _too_low(card: Card, state: State) -> str:
    """Say why a card does not cut the tip of the tail, with what each of the two is worth."""
    tip = state.tail[-1]
    held, needed = value(card, state.options), value(tip, state.options)
    ace = ", or an ace" if tip[0] == "K" else ""
    return f"{card} is worth {held}. To cut {tip} you need a card worth {needed} or more{ace}."


def _either(seats: tuple[int, ...]) -> str:
    return " or ".join(map(str, sorted(seats)))
