"""The search bot's quick copy of the rules, with every move of it put to `decide`."""

from copy import copy
from itertools import product
from random import Random
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from tailcut_domain.cards import DECK, JOKER, SUITS
from tailcut_domain.chance import Chance
from tailcut_domain.messages import Pass
from tailcut_domain.playout import Playout
from tailcut_domain.snoozer import RULESET, trials
from tailcut_domain.snoozer.actions import CallTrump, Discard, PlaceBid, Play
from tailcut_domain.snoozer.cardbits import BIT, bits, points_of, with_trumps
from tailcut_domain.snoozer.events import RoundScored
from tailcut_domain.snoozer.rollout import play_out
from tailcut_domain.snoozer.tricks import POINTS

TABLES = [(4, True), *((seats, False) for seats in RULESET.seats)]
DEALS = [{}, {"full_deal": True}, {"full_deal": True, "keep_point_cards": True}]
FAILED_BIDS = ["lose_won", "lose_bid", "score_nothing"]
chance_to_win = trials._chance_to_win


class WatchedHands(list):
    """Hands that note each card as a rollout takes it out."""

    def __init__(self, hands, played):
        super().__init__(hands)
        self.played = played

    def __setitem__(self, seat, hand):
        self.played.append((seat, self[seat] ^ hand))
        super().__setitem__(seat, hand)


def try_out(game, seat, action):
    """What a trial of the action plays and concludes, when it guesses every hand right."""
    trial = SimpleNamespace(played=[])
    hands = [turned(hand, game.state.trump or SUITS[0]) for hand in game.state.hands]
    beliefs = SimpleNamespace(hands=hands.copy)

    def watch_play(options, hands, *rest):
        trial.hands = hands[:]
        return play_out(options, WatchedHands(hands, trial.played), *rest)

    def watch_score(seen, *result):
        trial.bidder, trial.bid, trial.taken = result
        return chance_to_win(seen, *result)

    seen = RULESET.situation(game.options, game.state, seat, game.events)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trials, "Beliefs", lambda seen, dice: beliefs)
        patch.setattr(trials, "play_out", watch_play)
        patch.setattr(trials, "_chance_to_win", watch_score)
        set_up = trials.trials(seen, game.chance.dice("trial"))
        (trial.chance,) = set_up.run([set_up.courses[seen.legal_actions.index(action)]])
    return trial


def turned(cards, trump):
    return with_trumps(bits(cards), SUITS.index(trump))


def move_in(trial, state, seat):
    """The action that the trial took for a seat in turn."""
    hand = state.hands[seat]
    if state.phase == "bid":
        return PlaceBid(trial.bid) if seat == trial.bidder else Pass()
    if state.phase == "trump":
        (suit,) = (
            suit
            for suit in SUITS
            if not any(
                kept & ~turned(held, suit)
                for kept, held in zip(trial.hands, state.hands, strict=True)
            )
        )
        return CallTrump(suit)
    if state.phase == "discard":
        dropped = [card for card in hand if not turned([card], state.trump) & trial.hands[seat]]
        return Discard(tuple(sorted(dropped, key=POINTS[state.trump].__contains__)))
    if not trial.played:  # A rollout stops once any play would give the same points.
        return RULESET.legal(state, seat)[0]
    player, bit = trial.played.pop(0)
    assert player == seat
    return Play(next(card for card in BIT if turned([card], state.trump) == bit))


def check_trial(game, seat, action):
    """Play the trial's round by the real rules, which raise a Refusal at any illegal move."""
    trial, real = try_out(game, seat, action), copy(game)
    real.act(seat, action)
    while real.turn and real.state.round == game.state.round:
        real.act(real.turn[0], move_in(trial, real.state, real.turn[0]))
    score = next(it for it in real.events[len(game.events) :] if type(it) is RoundScored)
    assert not trial.played
    assert (trial.bidder, trial.bid) == (score.bidder, score.bid)
    assert tuple(map(points_of, trial.taken)) == score.won
    if real.outcome:
        assert trial.chance == (seat in real.outcome.winners)
    else:
        assert 0 < trial.chance < 1
    return real.outcome and real.outcome.reason


@pytest.mark.parametrize("deal", DEALS, ids=["six", "full", "keep_points"])
@pytest.mark.parametrize(("seats", "teams"), TABLES)
def test_a_trial_makes_legal_moves_and_scores_as_the_rules_do(seats, teams, deal):
    rng, endings, phases = Random(f"{seats} {teams} {deal}"), set(), set()
    limits = [{"target": 3}, {"max_rounds": 2}]
    for must_trump, failed_bid, limit in product([True, False], FAILED_BIDS, limits):
        options = {"teams": teams, "void_must_trump": must_trump, "failed_bid": failed_bid}
        game = Playout(RULESET, seats, options | deal | limit, Chance(rng.randbytes(32)))
        while game.turn:
            seat, phase = rng.choice(game.turn), game.state.phase
            legal = RULESET.legal(game.state, seat)
            if rng.random() < {"trump": 1, "bid": 0.4}.get(phase, 0.1):
                endings.add(check_trial(game, seat, rng.choice([legal[0], rng.choice(legal)])))
                phases.add(phase)
            game.act(seat, rng.choice(legal[:3] if phase == "bid" else legal))
    assert endings >= {None, "target", "count_out", "round_limit"}
    assert phases >= {"bid", "trump", "play", *["discard"] * bool(deal)}


def test_no_hand_is_taken_to_bid_more_than_there_is_to_win():
    game = Playout(RULESET, 4, {"full_deal": True}, Chance(bytes(32)))
    (seat,) = game.turn
    spades, others = (*DECK[:13], JOKER), [DECK[13 + start :: 3] for start in range(3)]
    others.insert((seat + 1) % 4, spades)
    game.state = replace(game.state, hands=tuple(others))
    check_trial(game, seat, Pass())
    assert try_out(game, seat, PlaceBid(36)).bid == 36
