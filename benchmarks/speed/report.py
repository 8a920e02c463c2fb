"""Results as Markdown."""

from collections.abc import Iterable, Sequence
from statistics import median

from benchmarks.measuring import table
from benchmarks.speed.load import Lap


def spread(values: Sequence[float], form: str = ",.0f") -> str:
    """The median, and the range if there is one."""
    middle = f"{median(values):{form}}"
    return f"{middle} ({min(values):{form}} to {max(values):{form}})" if values[1:] else middle


def load_table(results: dict[str, list[Lap]]) -> None:
    costs = [f"{who} CPU µs/move" for who in ("Server", "Database", "Generator")]
    table(
        ["Set-up", "Moves/s", "p50 ms", "p99 ms", "Games ended", *costs],
        (
            [
                name,
                spread([lap.rate for lap in laps]),
                f"{median(lap.p50 for lap in laps):.1f}",
                spread([lap.p99 for lap in laps], ".1f"),
                f"{median(lap.games for lap in laps):.0f}",
                *(_cost(laps, part) for part in ("server_cpu", "database_cpu", "driver_cpu")),
            ]
            for name, laps in results.items()
        ),
    )


def _cost(laps: list[Lap], part: str) -> str:
    """CPU time per move, and as a share of one core: whoever is near 100% sets the pace."""
    per_move = median(getattr(lap, part) / lap.moves for lap in laps)
    share = median(getattr(lap, part) / lap.seconds for lap in laps)
    return f"{per_move * 1e6:,.0f} ({share:.0%})" if per_move else ""


def ratio_table(results: dict[str, list[Lap]], pairs: Iterable[tuple[str, str]]) -> None:
    """Each pair is our set-up and theirs. Ratios are taken by repeat."""
    rows = []
    for ours, theirs in pairs:
        if ours in results and theirs in results:
            ratios = [a.rate / b.rate for a, b in zip(results[ours], results[theirs], strict=True)]
            rows.append([ours, theirs, spread(ratios, ".2f")])
    if rows:
        table(["Moves/s of", "Against", "Ratio"], rows)
