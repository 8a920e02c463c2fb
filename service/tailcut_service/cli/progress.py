"""A long command's progress bar, which is shown only if standard error is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Advance(Protocol):
    """The function by which a command moves its progress bar on."""

    def __call__(self, size: int, /, *, games: int = 1) -> None:
        """Add `size` to the part of the total that is done, and `games` to the count of games."""


@contextmanager
def progress(
    doing: str, total: int | None = None, *, count_games: bool = True
) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda size, games=1: None
        return
    from rich import progress as bars  # Slow to import.
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn(doing),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[games]:,} games" if count_games else ""),
        bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as display:
        task = display.add_task(doing, total=total or None, games=0)

        def advance(size: int, /, *, games: int = 1) -> None:
            display.update(task, advance=size, games=display.tasks[0].fields["games"] + games)

        yield advance
