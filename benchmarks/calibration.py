"""What the ratings assume, measured: each rated table's balance, and the random bot's skill.

python -m benchmarks.calibration [--games 1000]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.measuring import table
from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import Side
from tailcut_domain.playout import Playout
from tailcut_domain.registry import RULESETS
from tailcut_projections.rated import RATED_TABLES, RatedTable
from tailcut_projections.ratings import Skill, bot_skill, updated

Result = tuple[list[Side], tuple[int, ...]]


def _play(kind: RatedTable, first_bot: str, number: int) -> Result:
    """Play a game with `first_bot` in the first seat and the heuristic bot in the others."""
    ruleset = RULESETS.find(kind.ruleset)
    game = Playout(ruleset, kind.seats, kind.options, Chance(practice_seed(str(number))))
    while game.turn:
        seat = game.turn[0]
        game.act(seat, game.ask("heuristic" if seat else first_bot, seat))
    return ruleset.sides(game.state), game.outcome.winners


def _settles_at(kind: RatedTable, results: list[Result]) -> float:
    """The `mu` at which these results would move the first seat's neither up nor down."""
    low, high, others = -25.0, 50.0, [bot_skill(kind.ruleset, "bot:heuristic")] * (kind.seats - 1)
    while high - low > 0.05:
        own = Skill((low + high) / 2, 1)
        drift = sum(updated([own, *others], *it, kind.odds)[0].mu - own.mu for it in results)
        low, high = (own.mu, high) if drift > 0 else (low, own.mu)
    return low


def _row(games: int, kind: RatedTable) -> list[object]:
    equal, weak = ([_play(kind, it, n) for n in range(games)] for it in ("heuristic", "random"))
    row: list[object] = [
        kind.ruleset,
        kind.seats,
        ", ".join(f"{k}={v}" for k, v in kind.options.items()),
    ]
    won = [
        side.role in kind.odds
        for sides, winners in equal
        for side in sides
        if side.seats[0] in winners
    ]
    row.append(f"{sum(won) / games:.1%}" if kind.odds else "")
    for results in (equal, weak):
        share = sum(0 in winners for _, winners in results) / games
        row.append(f"{share:.1%}, {_settles_at(kind, results):.1f}" if share else "none")
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=1_000)
    headings = ["Ruleset", "Seats", "Options", "Dragons win", "Heuristic: wins, mu", "Random"]
    with ProcessPoolExecutor() as pool:
        table(headings, pool.map(partial(_row, parser.parse_args().games), RATED_TABLES))
