"""Trying out a move to the end of the game."""

from bisect import insort
from collections.abc import Hashable, Sequence
from itertools import count

from tailcut_domain.chance import Dice
from tailcut_domain.dragons_tail.actions import Cut, Give, Grow, Reshuffle, Surrender
from tailcut_domain.dragons_tail.bot import Seen
from tailcut_domain.dragons_tail.journeys import STOCK, journeys
from tailcut_domain.dragons_tail.rollout import RANK, Position, dragons_win, ranks, rules
from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Trials
from tailcut_domain.search import BATCH

_TURNS_TRIED = 12_000
"""The approximate number of turns that a bot plays out for one decision."""


def trials(seen: Seen, dice: Dice) -> Trials:
    """Set up a seat's decision so that each legal action can be played to the game's end."""
    view, me, seats = seen.view, seen.seat, len(seen.view.hands)
    courses: dict[Hashable, Action] = {}
    for action in (_by_rule_of_thumb(seen), *seen.legal_actions):
        courses.setdefault(_without_suits(action), action)
    keys, actions, tries = list(courses), list(courses.values()), count()
    piles, tail = list(map(ranks, view.piles)), ranks(view.tail)
    order = [
        it % seats for it in range(me + 1, me + 1 + seats) if it % seats not in view.surrendered
    ]
    values, turns = rules(seen.options.ace_high), seen.options.max_turns - view.turns - 1
    hands: list[list[int]] = []
    stock: list[int] = []
    samples = journeys(seen.options, seen.events, dice)

    def dragons_win_after(action: Action, position: Position) -> bool:
        if isinstance(action, Cut) and not tail:
            return False
        playing = order[:-1] if isinstance(action, Surrender) else order
        _make(action, me, position)
        unopposed = len(playing) == len(view.dragons)
        return unopposed or dragons_win(position, values, playing, view.dragons, turns)

    def run(wanted: Sequence[int]) -> list[float]:
        # A sample costs as much as several games, and most of the luck is in the stock's order.
        if not next(tries) % BATCH:
            lying = [(it.lies_with, RANK[it.supplied.card]) for it in next(samples)]
            stock[:], *hands[:] = (
                sorted([card for where, card in lying if where == place])
                for place in (STOCK, *range(seats))
            )
        shuffled, luck = list(dice.shuffle(stock)), 1 + dice.below(2**31 - 2)
        ends = [
            dragons_win_after(actions[it], Position(hands, piles, tail, shuffled, luck))
            for it in wanted
        ]
        return [float(end == (me in view.dragons)) for end in ends]

    numbers = [keys.index(_without_suits(action)) for action in seen.legal_actions]
    return Trials(numbers, run, _TURNS_TRIED // (view.stock_size + 20), doubt=2)


def _by_rule_of_thumb(seen: Seen) -> Action:
    """Return the action that a rollout would take in this situation."""
    view, me = seen.view, seen.seat
    hands = [sorted(ranks(hand)) if seat == me else [] for seat, hand in enumerate(view.hands)]
    start = hands, list(map(ranks, view.piles)), ranks(view.tail), [0] * view.stock_size, 1
    wanted, order = Position(*start), [me] * (len(hands) - len(view.surrendered))
    wanted.stock.append(wanted.hands[me].pop())
    dragons_win(wanted, rules(seen.options.ace_high), order, view.dragons, turns=1)

    def comes_to_the_same(action: Action) -> bool:
        if isinstance(action, Cut) and not view.tail:
            return True
        _make(action, me, position := Position(*start))
        return (position.hands, position.piles, position.tail) == (
            wanted.hands,
            wanted.piles,
            wanted.tail,
        )

    slaying_first = sorted(seen.legal_actions, key=lambda action: not isinstance(action, Cut))
    return next(filter(comes_to_the_same, slaying_first), seen.legal_actions[0])


def _without_suits(action: Action) -> Hashable:
    match action:
        case Grow(cards):
            return Grow, *ranks(cards)
        case Cut(card):
            return Cut, RANK[card]
        case Give(card, to):
            return Give, RANK[card], to
    return action


def _make(action: Action, seat: int, position: Position) -> None:
    hand = position.hands[seat]
    match action:
        case Grow(cards):
            for card in cards:
                hand.remove(RANK[card])
            position.tail += ranks(cards)
        case Cut(card):
            hand.remove(RANK[card])
            position.piles[seat] += position.tail.pop(), RANK[card]
        case Give(card, to):
            hand.remove(RANK[card])
            insort(position.hands[to], RANK[card])
        case Reshuffle(pile):
            position.reshuffle(seat, pile)
