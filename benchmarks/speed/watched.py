"""The parts in which every seat has a live connection."""

from contextlib import nullcontext
from functools import partial
from itertools import product

from benchmarks.measuring import table
from benchmarks.speed.load import SetUps, compare, drive
from benchmarks.speed.report import load_table, ratio_table
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Rig
from benchmarks.speed.usage import megabytes
from tests.servers import SERVE

_PEERS = {SQLITE: "boardgame.io in memory", POSTGRESQL: "boardgame.io with bgio-postgres"}
_PACE = 200
_SOAK_LAPS = 10


def peers(rig: Rig) -> None:
    """64 games at once with four live viewers each, beside the release and boardgame.io."""
    set_ups: SetUps = {}
    pairs = []
    for kind in rig.databases:
        ours, release = f"Tailcut on {kind}", f"The release on {kind}"
        set_ups[ours] = partial(rig.tailcut, kind)
        minimal = f"{ours}, minimal replies"
        set_ups[minimal] = partial(rig.tailcut, kind, protocol="minimal")
        set_ups[release] = partial(rig.release, kind)
        set_ups[_PEERS[kind]] = partial(rig.boardgame, kind)
        pairs += [(ours, release), (ours, _PEERS[kind]), (minimal, _PEERS[kind])]
        for python, base in product(rig.pythons, (ours, minimal)):
            name = f"{base}, with {python}"
            set_ups[name] = partial(set_ups[base], program=[python, *SERVE[1:]])
            pairs += [(name, base), (name, _PEERS[kind])]
    results = compare(rig, set_ups)
    load_table(results)
    ratio_table(results, pairs)


def delivery(rig: Rig) -> None:
    """At 200 moves a second, the time from sending a move until the other seats hear of it."""
    set_ups: SetUps = {}
    for kind in rig.databases:
        set_ups[f"{kind}, one process"] = partial(rig.tailcut, kind)
        set_ups[f"{kind}, one process of the release"] = partial(rig.release, kind)
        set_ups[f"{kind}, across two processes"] = partial(rig.tailcut, kind, servers=2)
    load_table(compare(rig, set_ups, rate=_PACE))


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
