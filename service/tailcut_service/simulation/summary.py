"""What a simulation showed, as text."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from tailcut_domain.messages import Side
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.state import BOT_PREFIX
from tailcut_projections.story.words import counted
from tailcut_projections.wilson import wilson
from tailcut_service.simulation.plan import Plan
from tailcut_service.simulation.runner import Played
from tailcut_service.simulation.win_rates import WinRates


class Summary:
    """A simulation's report, kept as running counts that do not grow with the number of games."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._games = 0
        self._win_rates = WinRates(plan.turns)
        self._wins: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._lengths: Counter[int] = Counter()
        self._events: Counter[str] = Counter()

    def add(self, game: Played) -> None:
        self._games += 1
        self._win_rates.add(game)
        self._reasons[game.outcome.reason] += 1
        self._lengths[game.moves] += 1
        self._events += game.events
        sides = list(game.sides)
        if sides[0].role and len(set(self._plan.by_seat)) > 1 and self._plan.turns == 1:
            # Roles move from seat to seat, so they do not show which bot is the stronger.
            sides += [Side((seat,)) for seat in range(len(self._plan.by_seat))]
        for side in sides:
            self._wins[self._label(side)] += side.seats[0] in game.outcome.winners

    def __str__(self) -> str:
        plan = self._plan
        title = RULESETS.find(plan.ruleset).title
        options = (f"{name}={json.dumps(value)}" for name, value in plan.options.items())
        deals = f" on {counted(self._games // plan.turns, 'deal')}" if plan.turns > 1 else ""
        heading = (
            f"{title}: {counted(self._games, 'game')}{deals}, {len(plan.by_seat)} seats, "
            f"seed {plan.seed!r}\n" + " ".join(options).replace('"', "")
        )
        means = [(name, f"{n / self._games:.1f}") for name, n in self._events.most_common()]
        tables: list[list[Sequence[str]]] = [
            [("Winners", "Games", "Rate", "95% interval"), *self._rates(self._wins.items())],
            [
                ("Endings", "Games", "Rate", "95% interval"),
                *self._rates(self._reasons.most_common()),
            ],
            [("Length", "Mean", "5%", "Median", "95%"), ("Moves", *self._spread())],
            [("Events a game", "Mean"), *means],
        ]
        if len(plan.bots) > 1:
            rows = [
                (bot, *_rate_cells(*standing)) for bot, standing in self._win_rates.by_bot().items()
            ]
            tables.insert(0, [("Bots", "Played", "Won", "95% interval"), *rows])
        width = max(len(row[0]) for table in tables for row in table)
        return "\n\n".join([heading, *(_aligned(table, width) for table in tables)])

    def _label(self, side: Side) -> str:
        plan = self._plan
        bots = {plan.by_seat[seat] for seat in side.seats}
        if side.role:
            who = f"{side.role.capitalize()}s"
            bots = {plan.by_role.get(side.role, bot) for bot in plan.by_seat}
        else:
            who = ("Seats " if side.seats[1:] else "Seat ") + " and ".join(map(str, side.seats))
        if plan.turns > 1:
            return who
        return f"{who} ({', '.join(sorted(bot.removeprefix(BOT_PREFIX) for bot in bots))})"

    def _rates(self, counts: Iterable[tuple[str, int]]) -> Iterator[Sequence[str]]:
        for label, count in counts:
            yield label, *_rate_cells(count, count / self._games, *wilson(count, self._games))

    def _spread(self) -> list[str]:
        lengths = sorted(self._lengths)
        at_most = list(accumulate(self._lengths[length] for length in lengths))
        places = [bisect_left(at_most, self._games * percent / 100) for percent in (5, 50, 95)]
        mean = sum(length * games for length, games in self._lengths.items()) / self._games
        return [f"{mean:,.1f}", *(f"{lengths[place]:,}" for place in places)]


def _rate_cells(games: int, rate: float, low: float, high: float) -> Sequence[str]:
    return f"{games:,}", f"{rate:.1%}", f"{low:.1%} to {high:.1%}"


def _aligned(table: Sequence[Sequence[str]], label_width: int) -> str:
    widths = [max(7, *map(len, column)) for column in zip(*table, strict=True)][1:]
    return "\n".join(
        "  ".join([label.ljust(label_width), *map(str.rjust, cells, widths)])
        for label, *cells in table
    )
