"""Learns Dragon's Tail from nothing, on a CPU: python examples/learn.py [GAMES] [TEST_GAMES]

The policy is linear, and is trained by REINFORCE in seat 0 against random play.
"""

import sys

import numpy as np

from tailcut_domain.rl import env

GAMES = int(sys.argv[1]) if sys.argv[1:] else 20_000
TEST_GAMES = int(sys.argv[2]) if sys.argv[2:] else 1_000
LEARNING_RATE = 0.02

table = env("dragons_tail", seats=3)
rng = np.random.default_rng(0)
inputs = table.observation_space("seat_0")["observation"].shape[0]
weights = np.zeros((table.action_space("seat_0").n, inputs + 1))


def play(seed):
    """Return seat 0's reward, and how to change the weights to make its moves likelier."""
    gradient = np.zeros_like(weights)
    table.reset(seed=seed)
    while not table.terminations["seat_0"]:
        if table.agent_selection != "seat_0":
            table.step(table.bot_action("random"))
            continue
        seen = table.observe("seat_0")
        legal, features = np.flatnonzero(seen["action_mask"]), np.append(seen["observation"], 1)
        odds = np.exp(weights[legal] @ features)
        chances = odds / odds.sum()
        action = rng.choice(legal, p=chances)
        gradient[legal] += np.outer((legal == action) - chances, features)
        table.step(action)
    return table.rewards["seat_0"], gradient


def win_rate():
    return np.mean([play(seed)[0] > 0 for seed in range(TEST_GAMES)])


if __name__ == "__main__":
    print(f"Playing at random, it wins {win_rate():.0%} of {TEST_GAMES} games.")
    usual = 0.0
    for number in range(GAMES):
        reward, gradient = play(TEST_GAMES + number)
        weights += LEARNING_RATE * (reward - usual) * gradient
        usual += (reward - usual) / 200
    print(f"After training, it wins {win_rate():.0%} of the same deals.")
