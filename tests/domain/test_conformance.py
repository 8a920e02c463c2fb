"""What holds for every ruleset, at every number of seats."""

from functools import reduce
from itertools import islice
from random import Random

import pytest

from tailcut_domain import Refusal
from tailcut_domain.chance import Chance
from tailcut_domain.messages import Move
from tailcut_domain.playout import Playout
from tailcut_domain.ruleset import SEARCH
from tailcut_domain.search import searching
from tests.domain.conformance import (
    SETUPS,
    answer,
    attempts,
    census,
    decode_events,
    exchanged,
    moments,
    never_seen,
    since_the_deal,
    text,
)

pytestmark = pytest.mark.parametrize(
    ("ruleset", "seats", "options"),
    SETUPS,
    ids=[f"{ruleset.name}-{seats}-{'-'.join(options)}" for ruleset, seats, options in SETUPS],
)


@pytest.fixture
def hurried_search(ruleset, monkeypatch):
    """The search bot makes the fewest tries that it can, since its strength is not in question."""
    if SEARCH in ruleset.bots:
        bot = searching(lambda seen, dice: ruleset.trials(seen, dice)._replace(budget=0))
        monkeypatch.setitem(ruleset.bots, SEARCH, bot)


def test_cards_are_conserved(ruleset, seats, options):
    first, *rest = (census(game.state) for game in moments(ruleset, seats, options))
    assert first and all(cards == first for cards in rest)


def test_a_live_game_has_a_move_and_every_game_ends(ruleset, seats, options):
    for game in moments(ruleset, seats, options):
        assert bool(game.turn) != bool(game.outcome)
        assert game.turn == tuple(seat for seat in range(seats) if ruleset.legal(game.state, seat))
    assert not any(ruleset.anytime(game.state, seat) for seat in range(seats))
    sides = [side.seats for side in ruleset.sides(game.state)]
    assert sorted(sum(sides, ())) == list(range(seats))
    winners = [seat for side in sides if side[0] in game.outcome.winners for seat in side]
    assert winners and tuple(sorted(winners)) == game.outcome.winners


def is_listed(game, seat, action):
    """Several cards may be listed in another order or other suits, or one at a time."""
    ruleset, state = game.ruleset, game.state
    listed = [*ruleset.legal(state, seat), *ruleset.anytime(state, seat)]
    if len(getattr(action, "cards", ())) < 2:
        return action in listed
    ranks = [sorted(card[0] for card in each.cards) for each in listed if hasattr(each, "cards")]
    if sorted(card[0] for card in action.cards) in ranks:
        return True
    for single in (type(action)((card,)) for card in action.cards):
        if single not in ruleset.legal(state, seat):
            return False
        state = reduce(ruleset.evolve, ruleset.decide(state, seat, single, game.chance), state)
    return True


def test_legal_and_decide_agree(ruleset, seats, options):
    rng = Random(0)
    for game in moments(ruleset, seats, options):
        state = game.state
        for seat in {*game.turn[:1], rng.randrange(seats)}:
            listed = [*ruleset.legal(state, seat), *ruleset.anytime(state, seat)]
            assert len(set(listed)) == len(listed)
            for action in listed:
                move = ruleset.decide(state, seat, action, game.chance)[0]
                assert isinstance(move, Move) and move.seat == seat
                assert ruleset.action_of(move) == action
            if seat in game.turn or rng.random() < 0.2:
                for action in attempts(ruleset, state.hands[seat], rng):
                    accepted = not isinstance(answer(game, state, seat, action), Refusal)
                    assert not accepted or is_listed(game, seat, action), action


@pytest.mark.usefixtures("hurried_search")
def test_bots_choose_legal_actions(ruleset, seats, options):
    for number, game in enumerate(moments(ruleset, seats, options)):
        bots = [bot for bot in ruleset.bots if bot != SEARCH or number % 29 == seats]
        for seat in game.turn[:1]:
            assert all(game.ask(bot, seat) in ruleset.legal(game.state, seat) for bot in bots)


def test_events_survive_the_codec_and_fold_to_the_same_state(ruleset, seats, options):
    *_, game = moments(ruleset, seats, options)
    stored = text(game.events)
    events = decode_events(ruleset, stored)
    assert events == game.events and stored.isascii() and "." not in stored
    assert reduce(ruleset.evolve, events, ruleset.initial(game.options, seats)) == game.state


def test_redaction_only_turns_cards_over(ruleset, seats, options):
    *_, game = moments(ruleset, seats, options)
    whole = text(game.events)
    assert [ruleset.redact(event, "all") for event in game.events] == game.events
    for viewer in (0, seats - 1, "spectator"):
        shown = text([ruleset.redact(event, viewer) for event in game.events])
        assert all(mine in (real, "?") for mine, real in zip(shown, whole, strict=True))


def received(game, before, events, viewer):
    """Everything that a viewer can get out of the game."""
    ruleset = game.ruleset
    state = reduce(ruleset.evolve, events, before)
    got = [ruleset.view(state, viewer), [ruleset.redact(event, viewer) for event in events]]
    if viewer != "spectator":
        got += [ruleset.legal(state, viewer), ruleset.anytime(state, viewer)]
        for action in attempts(ruleset, state.hands[viewer], Random(0)):
            reply = answer(game, state, viewer, action)
            refused = isinstance(reply, Refusal)
            got.append(reply.args if refused else [ruleset.redact(e, viewer) for e in reply])
    return got


def test_exchanging_unseen_cards_changes_nothing_that_a_viewer_receives(ruleset, seats, options):
    rng, exchanges = Random(0), 0
    for game in islice(moments(ruleset, seats, options), 0, None, 11):
        before, events = since_the_deal(game)
        for viewer in {*game.turn[:1], rng.choice([*range(seats), "spectator"])}:
            twin = exchanged(ruleset, events, never_seen(ruleset, before, events, viewer))
            exchanges += twin != events
            assert received(game, before, twin, viewer) == received(game, before, events, viewer)
    assert exchanges


def sample_of(game, viewer, rng):
    ruleset, dice = game.ruleset, Chance(rng.randbytes(32)).dice("sample")
    seen = [ruleset.redact(event, viewer) for event in game.events]
    return seen, ruleset.sample(game.options, game.seats, seen, dice)


def test_a_sample_looks_the_same_and_has_a_history_that_the_rules_allow(ruleset, seats, options):
    rng, fresh = Random(0), 0
    for game in islice(moments(ruleset, seats, options), 0, None, 7):
        viewer = rng.choice([*range(seats), *game.turn, "spectator"])
        seen, sample = sample_of(game, viewer, rng)
        assert [ruleset.redact(event, viewer) for event in sample.events] == seen
        assert ruleset.view(sample.state, viewer) == ruleset.view(game.state, viewer)
        assert census(sample.state) == census(game.state) and "??" not in text(sample)
        state = ruleset.initial(game.options, seats)
        for event in sample.events:
            if isinstance(event, Move):  # An illegal one raises a Refusal.
                ruleset.decide(state, event.seat, ruleset.action_of(event), game.chance)
            state = ruleset.evolve(state, event)
        assert list(map(sorted, state.hands)) == list(map(sorted, sample.state.hands))
        fresh += sample.state != game.state
    assert fresh


def test_a_sample_for_one_who_sees_all_is_the_game_itself(ruleset, seats, options):
    for game in islice(moments(ruleset, seats, options), 0, None, 23):
        assert sample_of(game, "all", Random(0))[1] == (game.events, game.state)


@pytest.mark.usefixtures("hurried_search")
def test_other_hidden_cards_change_no_bots_move(ruleset, seats, options):
    rng = Random(0)
    for game in islice(moments(ruleset, seats, options), 1, 130, 43):
        for seat in game.turn[:1]:
            twin = Playout(ruleset, seats, options, game.chance, sample_of(game, seat, rng)[1])
            assert all(twin.ask(bot, seat) == game.ask(bot, seat) for bot in ruleset.bots)
