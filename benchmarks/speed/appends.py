"""The log alone: where its single write lock stops scaling."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count, product
from threading import Barrier

from eventsourcing.persistence import StoredEvent

from benchmarks.measuring import table
from benchmarks.speed.midplay import game_in_play
from benchmarks.speed.report import spread
from benchmarks.speed.rig import Rig
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.ids import new_game_id
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write

_WRITERS = (1, 2, 4)
_BATCHES = (1, 32)
_GAMES = 64


def log(rig: Rig) -> None:
    """Records a second that writer processes append to the log, with no server."""
    cases = list(product(rig.databases, _BATCHES, _WRITERS))
    runs = [{case: _run(rig, *case) for case in cases} for _ in range(rig.repeats)]
    table(
        ["Database", "Batch", "Writers", "Records/s", "Commits that timed out"],
        (
            [*case, spread([run[case][0] for run in runs]), sum(run[case][1] for run in runs)]
            for case in cases
        ),
    )


def _run(rig: Rig, kind: str, batch: int, writers: int) -> tuple[float, int]:
    context = multiprocessing.get_context("spawn")
    with (
        rig.empty(kind) as database,
        context.Manager() as shared,
        ProcessPoolExecutor(writers, context) as pool,
    ):
        Store(database).close()
        start = shared.Barrier(writers, timeout=60)
        jobs = [pool.submit(_write, database, batch, rig.seconds, start) for _ in range(writers)]
        records, seconds, timed_out = zip(*(job.result() for job in jobs), strict=True)
    return sum(records) / max(seconds), sum(timed_out)


def _write(database: str, batch: int, seconds: float, start: Barrier) -> tuple[int, float, int]:
    """Appends copies of a played card's row to games of its own, one row to a game per batch."""
    played = Write.of(game_in_play())
    row = next(it for it in played.rows if it.topic == "CardPlayed")
    games = [new_game_id() for _ in range(_GAMES)]
    writes = (
        _copy(played, game, StoredEvent(game, version, row.topic, row.state))
        for version in count(1)
        for game in games
    )
    records = timed_out = 0
    with Store(database) as store:
        start.wait()
        began = time.monotonic()
        while (spent := time.monotonic() - began) < seconds:
            try:
                records += batch - len(store.log.append([next(writes) for _ in range(batch)]).lost)
            except Unavailable:
                timed_out += 1
    return records, spent, timed_out


def _copy(write: Write, game: str, row: StoredEvent) -> Write:
    same = {"game": game, "version": row.originator_version}
    turns = [turn._replace(**same) for turn in write.turns]
    return Write(game, [row], write.live._replace(**same), turns, members=None)
