"""The part with no viewers."""

from functools import partial

from benchmarks.speed.load import STAGGERED, compare
from benchmarks.speed.report import load_table, ratio_table
from benchmarks.speed.rig import SQLITE, Rig
from tailcut_domain.match import Match

_OURS, _RELEASE, _BARE = "Tailcut on SQLite", "The release on SQLite", "Litestar, storing nothing"


def ceiling(rig: Rig) -> None:
    """64 games at once with no viewers, beside the release and a handler that stores nothing."""
    tables = [
        [_script(f"table {number}", **game) for game in games]
        for number, games in enumerate(STAGGERED)
    ]
    set_ups = {_OURS: partial(rig.tailcut, SQLITE), _RELEASE: partial(rig.release, SQLITE)}
    results = compare(rig, set_ups | {_BARE: rig.bare}, tables=tables)
    load_table(results)
    ratio_table(results, [(_OURS, _RELEASE), (_OURS, _BARE)])


def _script(seed: str, target: int) -> dict[str, object]:
    """A practice game's deals follow from its seed, so its moves can be worked out beforehand."""
    match, moves = Match("snoozer", 4, seed=seed, options={"target": target}), []
    while match.turn:
        seat = match.turn[0]
        action = match.game(seat)["legal_actions"][0]
        match.act(seat, action)
        moves.append([seat, action])
    return {"seed": seed, "target": target, "moves": moves}
