"""The search bot's quick copy of the rules, with every move of it put to `decide`."""

from functools import reduce
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

from tailcut_domain.chance import Chance
from tailcut_domain.dragons_tail import RULESET, trials
from tailcut_domain.dragons_tail.actions import Cut, Reshuffle
from tailcut_domain.dragons_tail.rollout import RANK, Position, dragons_win, ranks, rules
from tailcut_domain.playout import Playout

CHANCE = Chance(bytes(32))


def after(state, action):
    return reduce(RULESET.evolve, RULESET.decide(state, state.active, action, CHANCE), state)


def as_numbers(state):
    hands = [sorted(ranks(hand)) for hand in state.hands]
    return hands, list(map(ranks, state.piles)), ranks(state.tail)


def cards_in(position):
    return position.hands, position.piles, position.tail


def restocked(state, position):
    """The state with its stock in the position's order, since the two shuffle differently."""
    assert sorted(ranks(state.stock)) == sorted(position.stock)
    place = {rank: [] for rank in position.stock}
    for card in state.stock:
        place[RANK[card]].append(card)
    return replace(state, stock=tuple(place[rank].pop() for rank in reversed(position.stock)))


def try_out(game, action, rng):
    """A trial's position at its start and its end, and its result, with no card hidden from it."""
    made = []

    def watch(*cards):
        made.append((Position(*cards), Position(*cards)))
        return made[-1][1]

    seen = RULESET.situation(game.options, game.state, game.state.active)
    seen = replace(seen, events=game.events, legal_actions=[*seen.legal_actions, action])
    set_up = trials.trials(seen, Chance(rng.randbytes(32)).dice("trial"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "Position", watch)
        (result,) = set_up.run([set_up.courses[-1]])
    return *made[0], result


def follow_one_turn(state, position):
    """Advance the position by a rollout's turn, and the state by the legal move that matches."""
    seats = [(state.active + step) % state.seats for step in range(state.seats)]
    order = [seat for seat in seats if seat not in state.surrendered]
    slain = not dragons_win(position, rules(state.options.ace_high), order, state.dragons, 1)
    state = reduce(RULESET.evolve, RULESET.advance(state, CHANCE), state)
    if state.outcome:
        return state
    hand = position.hands[state.active]
    for action in RULESET.legal(state, state.active):
        moved = after(state, action)
        if slain and moved.outcome and moved.outcome.reason == "head_slain":
            return moved
        is_same_hand = sorted(ranks(moved.hands[state.active])) == hand
        if not slain and is_same_hand and as_numbers(moved) == cards_in(position):
            return restocked(moved, position) if type(action) is Reshuffle else moved
    raise AssertionError(f"no legal move leads from {state} to {cards_in(position)}")


def check_trial(game, action, rng):
    start, end, result = try_out(game, action, rng)
    state, seat = game.state, game.state.active
    in_play = [() if it in state.surrendered else hand for it, hand in enumerate(state.hands)]
    state = replace(state, hands=tuple(in_play))
    assert cards_in(start) == as_numbers(state)
    state = after(restocked(state, start), action)
    if type(action) is Reshuffle:
        start.reshuffle(seat, action.pile)
    position = Position(*as_numbers(state), start.stock, start.dice)
    state = restocked(state, position)
    is_slain_at_once = state.outcome and state.outcome.reason == "head_slain"
    while not state.outcome:
        state = follow_one_turn(state, position)
    assert result == (seat in state.outcome.winners)
    assert is_slain_at_once or (cards_in(end), end.stock) == (cards_in(position), position.stock)
    return state.outcome.reason


@pytest.mark.parametrize("ace_high", [False, True])
@pytest.mark.parametrize("jokers", [False, True])
def test_a_trial_makes_legal_moves_and_ends_as_the_rules_do(jokers, ace_high):
    variant = 2 * jokers + ace_high
    rng, endings = Random(variant), set()
    for seats, decks in product(RULESET.seats, range(1, 5)):
        options = {"decks": decks, "jokers": jokers, "ace_high": ace_high}
        options["dragons"] = 1 + (4 * variant + decks) % (seats - 1)  # In all, every number.
        options["max_turns"] = rng.choice([9, 40, 2000])
        game, tried = Playout(RULESET, seats, options, Chance(rng.randbytes(32))), set()
        while game.turn:
            (seat,) = game.turn
            legal, anytime = RULESET.legal(game.state, seat), RULESET.anytime(game.state, seat)
            action = rng.choice([*legal, *anytime])
            slays = type(action) is Cut and not game.state.tail
            if (kind := (type(action), len(getattr(action, "cards", ())) > 1, slays)) not in tried:
                tried.add(kind)
                endings.add(check_trial(game, action, rng))
            game.act(seat, rng.choice(anytime if anytime and rng.random() < 0.02 else legal))
    assert endings == {"head_slain", "stock_empty", "surrender", "turn_limit"}
