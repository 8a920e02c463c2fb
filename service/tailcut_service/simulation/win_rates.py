"""Each bot's win rate. The games of one deal share their luck, so the deal is what is counted."""

import math
from collections import Counter, defaultdict
from statistics import NormalDist
from typing import NamedTuple

from tailcut_domain.table.state import BOT_PREFIX
from tailcut_service.simulation.runner import Played

_Z = NormalDist().inv_cdf(0.975)


class WinRate(NamedTuple):
    """A bot's number of games, its share of wins, and that share's 95% interval."""

    games: int
    rate: float
    low: float
    high: float


class WinRates:
    """Running counts of each bot's wins, overall and by role. Games must be added in order."""

    def __init__(self, games_per_deal: int) -> None:
        self._games_per_deal = games_per_deal
        self._added = 0
        self._games: Counter[str] = Counter()
        self._this_deal: defaultdict[str, list[bool]] = defaultdict(list)
        self._shares: defaultdict[str, Counter[float]] = defaultdict(Counter)
        """For each bot, the number of deals in which it won each share of its seats."""

    def add(self, game: Played) -> None:
        present = set()
        for side in game.sides:
            for seat in side.seats:
                bot = game.bots[seat].removeprefix(BOT_PREFIX)
                for label in (bot, f"{bot} as {side.role}") if side.role else (bot,):
                    self._this_deal[label].append(seat in game.outcome.winners)
                    present.add(label)
        self._games.update(present)
        self._added += 1
        if not self._added % self._games_per_deal:
            for label, results in self._this_deal.items():
                self._shares[label][sum(results) / len(results)] += 1
            self._this_deal.clear()

    def by_bot(self) -> dict[str, WinRate]:
        return {
            label: WinRate(self._games[label], *_rate(self._shares[label]))
            for label in sorted(self._shares)
        }


def _rate(shares: Counter[float]) -> tuple[float, float, float]:
    """Return the rate and Agresti and Coull's interval, which keeps a short run modest."""
    rate = sum(share * deals for share, deals in shares.items()) / shares.total()
    padded = [*shares.items(), (0.0, _Z**2 / 2), (1.0, _Z**2 / 2)]
    size = sum(deals for _, deals in padded)
    centre = sum(share * deals for share, deals in padded) / size
    margin = _Z * math.sqrt(sum((share - centre) ** 2 * deals for share, deals in padded)) / size
    return rate, max(0, min(rate, centre - margin)), min(1, max(rate, centre + margin))
