"""Random playouts in decisions a second, beside RLCard's bridge and OpenSpiel's hearts.

The peers are no dependency of Tailcut, so run this in an environment of its own:

    python -m venv /tmp/peers
    /tmp/peers/bin/pip install . rlcard==1.2.0 open_spiel==2.0.2
    /tmp/peers/bin/python benchmarks/playouts.py

A decision is one seat listing its legal actions and making one of them. Shuffling, dealing and
scoring are timed too, but not counted. The exit status is 1 if a game of ours is behind RLCard.
"""

import random
import statistics
import sys
from collections.abc import Callable
from functools import partial
from time import process_time

from tailcut_domain import Match
from tailcut_domain.chance import Chance
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import fold, initial

try:
    import pyspiel
    from rlcard.games.bridge.game import BridgeGame
except ImportError:
    sys.exit(__doc__)

LAPS = 7
LAP_SECONDS = 0.5
BASELINE = "RLCard bridge"

rng = random.Random(1)


def play_ours(ruleset: AnyRuleset) -> int:
    playout = Playout(ruleset, 4, {}, Chance(rng.randbytes(32)))
    decisions = 0
    while turn := playout.turn:
        playout.act(turn[0], rng.choice(ruleset.legal(playout.state, turn[0])))
        decisions += 1
    return decisions


def play_bridge(game: BridgeGame) -> int:
    game.init_game()
    decisions = 0
    while not game.is_over():
        game.step(rng.choice(game.judger.get_legal_actions()))
        decisions += 1
    return decisions


def play_hearts(game: pyspiel.Game) -> int:
    state = game.new_initial_state()
    decisions = 0
    while not state.is_terminal():
        # Every chance node of hearts is uniform, so it can be sampled like a move.
        decisions += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return decisions


def rate(work: Callable[[], int]) -> float:
    """Units of work per second of CPU time, over one lap."""
    began, done = process_time(), 0
    while (spent := process_time() - began) < LAP_SECONDS:
        done += work()
    return done / spent


def sampling(ruleset: AnyRuleset) -> float:
    """Calls of `Match.sample` a second, 20 moves into a game."""
    match = Match(ruleset.name, 4, seed="0")
    for _ in range(20):
        match.act(seat := match.turn[0], match.bot_action(seat))
    game, events = match.game(0), match.events(0)

    def sample() -> int:
        return bool(Match.sample(game, events, seed=str(rng.random())))

    return statistics.median(rate(sample) for _ in range(LAPS))


def folding() -> tuple[int, float]:
    """The records of a 100-round game of Snoozer, and the milliseconds that folding them takes."""
    snoozer, now = RULESETS.find("snoozer"), "2026-01-01T00:00:00.000Z"
    draft = Draft.new_game("g", snoozer, ["bot:random"] * 4, creator="p", seed=bytes(32), now=now)
    draft.move_bots()
    first, *rest = draft.records
    records_a_second = statistics.median(
        rate(lambda: fold(initial("g", snoozer, first), rest).version) for _ in range(LAPS)
    )
    return len(draft.records), 1000 * len(draft.records) / records_a_second


def main() -> int:
    ours = {f"Tailcut {ruleset.title}": partial(play_ours, ruleset) for ruleset in RULESETS}
    engines = {
        **ours,
        BASELINE: partial(play_bridge, BridgeGame()),
        "OpenSpiel hearts": partial(play_hearts, pyspiel.load_game("hearts")),
    }
    # The laps are interleaved, so that a busy spell slows every engine alike.
    laps = [{name: rate(play) for name, play in engines.items()} for _ in range(LAPS)]
    medians = {name: statistics.median(lap[name] for lap in laps) for name in engines}
    print(f"{'Engine':24}{'Decisions/s':>12}{'x RLCard':>10}")
    for name, median in medians.items():
        print(f"{name:24}{median:12,.0f}{median / medians[BASELINE]:10.2f}")
    print()
    for ruleset in RULESETS:
        print(f"{ruleset.title}: {sampling(ruleset):,.0f} samples a second.")
    records, milliseconds = folding()
    print(f"\nFolding a Snoozer game of {records:,} records takes {milliseconds:.1f} ms.")
    return any(medians[name] < medians[BASELINE] for name in ours)


if __name__ == "__main__":
    sys.exit(main())
