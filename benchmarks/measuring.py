"""What the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence


def timed(work: Callable[[], object]) -> float:
    """In milliseconds."""
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as it comes."""
    print("| " + " | ".join(headings) + " |\n|" + "---|" * len(headings))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
