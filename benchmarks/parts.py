"""The command line of a benchmark whose parts each run on both databases."""

import argparse
import resource
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack

from benchmarks.measuring import table
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Databases

Part = Callable[[Databases, str], Iterable[list[object]]]


def run_parts(about: str, parts: Sequence[Part], headings: Sequence[str]) -> None:
    """Run the parts that the arguments choose, with all the files allowed, and print their rows."""
    parser = argparse.ArgumentParser(description=about.partition("\n")[0])
    parser.add_argument("--database", choices=[SQLITE, POSTGRESQL])
    parser.add_argument("--only", choices=[part.__name__ for part in parts])
    given = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    chosen = [part for part in parts if given.only in (None, part.__name__)]
    kinds = [given.database] if given.database else [SQLITE, POSTGRESQL]
    with ExitStack() as stack:
        databases = Databases(stack)
        rows = ([kind, *row] for part in chosen for kind in kinds for row in part(databases, kind))
        table(["Database", "Measure", *headings], rows)
