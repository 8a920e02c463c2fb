"""Bringing a dataset up to date."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice

import pyarrow as pa

from tailcut_service.dataset.folder import Folder
from tailcut_service.dataset.rows import Extract, Part, Wanted, extract
from tailcut_service.dataset.sources import Source
from tailcut_service.runtime.parallel import in_parallel
from tailcut_service.store.names import is_name

_GAMES_PER_TASK = 50
_BYTES_PER_BATCH = 32 << 20
"""The size of the rows in memory at which they are written. Larger batches make fewer files."""


def build(
    folder: Folder,
    source: Source,
    database: str | None,
    jobs: int,
    on_each: Callable[[Extract], None],
) -> int:
    """Add the games that the folder lacks, take out void ones, and return how many those were."""
    tasks = _tasks(source.games(folder))
    first = list(islice(tasks, 2))  # So few that workers would only slow it down.
    work = in_parallel(partial(extract, database), chain(first, tasks), jobs if first[1:] else 1)
    batch: defaultdict[Part, list[pa.Table]] = defaultdict(list)
    size, is_whole, last = 0, True, None

    def commit() -> None:
        folder.add(batch)
        batch.clear()
        if last and is_whole:
            source.stored_up_to(folder, last)

    with closing(work):
        for found in work:
            for part, table in found.parts.items():
                batch[part].append(table)
                size += table.nbytes
            is_whole, last = is_whole and not found.failures, found.last
            on_each(found)
            if size > _BYTES_PER_BATCH:
                size = 0
                commit()
    commit()
    removed = folder.strike_out(source.under("voided"), source.under("hidden"))
    players, earlier = folder.players(), folder.names()
    known = earlier | dict(source.names(players, earlier))
    names = {player: known.get(player) for player in players}
    folder.rewrite_names(
        {it: name if name and is_name(name) else None for it, name in names.items()}
    )
    return removed


def _tasks(games: Iterable[Wanted]) -> Iterator[list[Wanted]]:
    rest = iter(games)
    while task := list(islice(rest, _GAMES_PER_TASK)):
        yield task
