"""Random games of every ruleset, and ways to look into them that know no rules."""

import re
from collections import Counter
from functools import cache, reduce
from itertools import product
from random import Random

import msgspec

from tailcut_domain import Refusal
from tailcut_domain.chance import Chance
from tailcut_domain.messages import Dealt
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import any_event
from tests.toy import TOY

CARD = re.compile(r'"([AKQJT2-9][SHDC]|JK)"')

# A ruleset that is not named here is played with its defaults.
VARIATIONS = {
    "snoozer": lambda seats: [
        {"max_rounds": 2},
        {"max_rounds": 2, "full_deal": True, "teams": False, "failed_bid": "lose_bid"},
        {"max_rounds": 2, "full_deal": True, "keep_point_cards": True, "void_must_trump": False},
        {"target": 5, "failed_bid": "score_nothing"},
    ],
    "dragons_tail": lambda seats: [
        {},
        {"dragons": seats - 1, "decks": 1, "jokers": False, "ace_high": True},
        {"dragons": 1, "decks": 4, "max_turns": 70},
    ],
    "toy": lambda seats: [{"rounds": 1}, {"rounds": 3}],
}
SETUPS = [
    (ruleset, seats, options)
    for ruleset in (*RULESETS, TOY)
    for seats in ruleset.seats
    for options in VARIATIONS.get(ruleset.name, lambda seats: [{}])(seats)
]


def moments(ruleset, seats, options):
    """One seeded game at each of its rests, the end included."""
    rng = Random(f"{ruleset.name} {seats} {options}")
    game = Playout(ruleset, seats, options, Chance(rng.randbytes(32)))
    for _ in range(5000):
        yield game
        if game.outcome:
            return
        seat = rng.randrange(seats)
        if rng.random() > 0.03 or not (actions := ruleset.anytime(game.state, seat)):
            seat = rng.choice(game.turn)
            actions = ruleset.legal(game.state, seat)
        game.act(seat, rng.choice(actions))
    raise AssertionError("the game did not end")


def text(value):
    return msgspec.json.encode(value).decode()


def census(value):
    return Counter(CARD.findall(text(value)))


def decode_events(ruleset, json):
    return msgspec.json.decode(json, type=list[any_event(ruleset.events)])


def attempts(ruleset, hand, rng):
    """Well-formed actions of every kind, most of them illegal."""
    cards = sorted({*hand, "AS", "2H", "JK"})
    by_rank = sorted(hand)
    runs = [by_rank[start : start + size] for start in range(len(hand)) for size in (2, 3, 4)]
    runs += [rng.sample(cards, size) for size in (2, 2, 3)] + [["JK", card] for card in cards]
    choices = {
        "card": cards,
        "suit": "SHDC",
        "cards": [*((card,) for card in cards), *map(tuple, runs)],
    }
    for kind in ruleset.actions:
        values = [choices.get(name) or numbers(kind, name) for name in kind.__struct_fields__]
        yield from (kind(*each) for each in product(*values))


@cache
def numbers(kind, field):
    bounds = msgspec.json.schema(kind)["$defs"][kind.__name__]["properties"][field]
    return range(bounds["minimum"], bounds["maximum"] + 1)


def answer(game, state, seat, action):
    """The action's events, or its refusal."""
    try:
        return game.ruleset.decide(state, seat, action, game.chance)
    except Refusal as refusal:
        return refusal


def since_the_deal(game):
    """The state before the latest deal, and the events from it on."""
    start = max(place for place, event in enumerate(game.events) if type(event) is Dealt)
    fresh = game.ruleset.initial(game.options, len(game.state.hands))
    return reduce(game.ruleset.evolve, game.events[:start], fresh), game.events[start:]


def never_seen(ruleset, state, events, viewer):
    """The cards of which every copy has lain in the stock or with another seat since the deal."""
    seen = set()
    for event in events:
        state = ruleset.evolve(state, event)
        face_up = {viewer, *getattr(state, "surrendered", ())}
        private = [state.hands, getattr(state, "discards", ())]
        hidden = [pile for piles in private for s, pile in enumerate(piles) if s not in face_up]
        seen |= set(census(state) - census([state.stock, hidden]))
        if type(event).__name__ == "PileReshuffled":
            seen.add("JK")  # It is shown on its way from a hand to the stock.
    return sorted(set(census(state)) - seen)


def exchanged(ruleset, events, cards):
    """The same history, with each of these cards in the place of the next."""
    other = dict(zip(cards, cards[1:] + cards[:1], strict=True))
    return decode_events(ruleset, CARD.sub(lambda m: f'"{other.get(m[1], m[1])}"', text(events)))
