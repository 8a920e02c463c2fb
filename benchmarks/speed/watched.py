"""The parts in which every seat has a live connection."""

from contextlib import nullcontext
from functools import partial
from statistics import median

from benchmarks.measuring import table
from benchmarks.speed.load import SetUps, compare, drive
from benchmarks.speed.report import load_table, ratio_table, verdict
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Rig
from benchmarks.speed.usage import megabytes

_PEERS = {
    SQLITE: ("boardgame.io in memory", 0.6, 1),
    POSTGRESQL: ("boardgame.io with bgio-postgres", 3, 6),
}
_PACE = 200
_SOAK_LAPS = 10


def peers(rig: Rig) -> None:
    """64 games at once with four live viewers each, beside boardgame.io."""
    set_ups: SetUps = {}
    for kind in rig.databases:
        set_ups[f"Tailcut on {kind}"] = partial(rig.tailcut, kind)
        set_ups[_PEERS[kind][0]] = partial(rig.boardgame, kind)
    if POSTGRESQL in rig.databases:
        set_ups["Tailcut on PostgreSQL, 2 workers"] = partial(rig.tailcut, POSTGRESQL, workers=2)
    results = compare(rig, set_ups)
    load_table(results)
    ratio_table(results, [(f"Tailcut on {kind}", *goal) for kind, goal in _PEERS.items()])


def delivery(rig: Rig) -> None:
    """At 200 moves a second, the time from sending a move until the other seats hear of it."""
    set_ups: SetUps = {}
    limits = {}
    for kind in rig.databases:
        for label, servers, limit in [("one process", 1, 25), ("across two processes", 2, 50)]:
            set_ups[f"{kind}, {label}"] = partial(rig.tailcut, kind, servers=servers)
            limits[f"{kind}, {label}"] = limit
    results = compare(rig, set_ups, rate=_PACE)
    load_table(results)
    if not rig.given:
        p99 = {name: median(lap.p99 for lap in laps) for name, laps in results.items()}
        table(
            ["Set-up", "p99 ms", "At most"],
            (
                [name, f"{p99[name]:.1f}", f"{limit}: {verdict(p99[name] <= limit)}"]
                for name, limit in limits.items()
            ),
        )


def soak(rig: Rig) -> None:
    """The load of `peers` on one process for a long time, with games ending throughout."""
    kind, minutes = rig.databases[0], rig.minutes / _SOAK_LAPS
    with nullcontext(rig.given) if rig.given else rig.tailcut(kind) as target:
        print(f"On {target.urls[0] if rig.given else kind}.\n")
        laps = drive(target, rig.warm_up, [60 * minutes] * _SOAK_LAPS)
        table(
            ["Minute", "Moves/s", "Games ended", "p50 ms", "p99 ms", "Resident MB"],
            (
                [
                    f"{number * minutes:g}",
                    f"{lap.rate:,.0f}",
                    lap.games,
                    f"{lap.p50:.1f}",
                    f"{lap.p99:.1f}",
                    " ".join(f"{megabytes(pid):.1f}" for pid in target.pids),
                ]
                for number, lap in enumerate(laps, 1)
            ),
        )
