"""How often `bot:search` beats other players on paired deals, and what a decision costs it.

python -m benchmarks.strength [GAMES] [yardstick|teams|five|dragons_tail]...
"""

import math
import sys
import time
from functools import partial

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_service.runtime.parallel import cores
from tailcut_service.simulation.plan import Plan
from tailcut_service.simulation.runner import Arena, simulate
from tailcut_service.simulation.win_rates import WinRates

plan = partial(Plan.settle, options={}, seed="strength", duplicate=True)
TABLES = {
    "yardstick": [plan("snoozer", 4, bots=["search", "benchmarks.yardstick:choose"])],
    "teams": [plan("snoozer", 4, bots=["search", "heuristic"])],
    "five": [plan("snoozer", 5, bots=["search", *["heuristic"] * 4])],
    "dragons_tail": [
        plan("dragons_tail", 3, bots=["dragon=search"]),
        plan("dragons_tail", 3, bots=["heuristic"]),
    ],
}


def milliseconds_a_decision(table: Plan) -> float:
    """Return the mean CPU time of the decisions that offer a choice."""
    spent, decisions = 0.0, 0
    for number in range(5):
        chance = Chance(practice_seed(str(number)))
        game = Playout(RULESETS.find(table.ruleset), len(table.by_seat), {}, chance)
        while game.turn:
            seat, began = game.turn[0], time.process_time()
            action = game.ask("search", seat)
            spent += time.process_time() - began
            decisions += len(game.ruleset.legal(game.state, seat)) > 1
            game.act(seat, action)
    return 1000 * spent / decisions


def main(games: str = "1000", *names: str) -> None:
    for name in names or TABLES:
        print(f"{name}: {milliseconds_a_decision(TABLES[name][0]):.1f} ms a decision")
        for table in TABLES[name]:
            standings = WinRates(table.turns)
            # Each role is to have that many games.
            wanted = int(games) * (table.turns if table.by_role else 1)
            for game in simulate(Arena(table, math.inf, print), wanted, cores(), None):
                standings.add(game)
            for bot, (played, rate, low, high) in standings.by_bot().items():
                print(
                    f"  {bot:28}{played:7,} games {rate:7.1%}  {low:.1%} to {high:.1%}", flush=True
                )
            print()


if __name__ == "__main__":
    main(*sys.argv[1:])
