"""Which files in a folder belong to its dataset, and whether any of them is missing.

A batch is the games of one month that were written together. Each of its tables has one file,
`TABLE/month=MONTH/ID-COUNT.parquet`, where COUNT is the number of files in the batch. No other
file is read, except for the names in `players/players.parquet`.
"""

import re
from collections import defaultdict
from pathlib import Path

from tailcut_projections.stats.moves import MOVES
from tailcut_service.dataset.columns import EARLIER_SCHEMAS, GAMES, PLAYERS, SCHEMAS

NAMES = Path(PLAYERS, f"{PLAYERS}.parquet")
WRITTEN = Path(".tailcut", "written")
"""The folder of the files that are committed, but not yet moved into place."""
UNPLACED = ".part"
"""The suffix that keeps such a file out of every search for *.parquet."""

_is_of_a_batch = re.compile(r"month=\d{4}-\d\d/[0-9a-f]{32}-(\d+)\.parquet").fullmatch


class Unusable(Exception):
    """The dataset cannot be read or added to. The message gives the cause and the remedy."""


class Files:
    """The files of a dataset's whole batches. A batch that has lost a file raises Unusable.

    A batch that a run is moving into place, or was when it was killed, is left out.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self._batches = self._whole_batches()
        except Unusable:  # A run may have placed a whole batch while the tables were being listed.
            self._batches = self._whole_batches()
        self.is_earlier = any(MOVES.name not in tables for tables in self._batches.values())
        """Whether the dataset was begun by a release that wrote fewer tables and columns."""
        self.schemas = EARLIER_SCHEMAS if self.is_earlier else SCHEMAS

    def of(self, table: str) -> list[Path]:
        if table == PLAYERS:
            return [self._folder / NAMES] if (self._folder / NAMES).exists() else []
        return [self._folder / table / it for it, its in self._batches.items() if table in its]

    def beside(self, games_file: Path) -> list[Path]:
        """Return the files of the batch that has this file of games, relative to the folder."""
        batch = f"{games_file.parent.name}/{games_file.name}"
        return [Path(table, batch) for table in self._batches[batch]]

    def _whole_batches(self) -> dict[str, list[str]]:
        """Return the tables of each batch, by the path that its files have within their tables."""
        found = defaultdict[tuple[str, int], list[str]](list)
        for table in SCHEMAS:
            for file in (self._folder / table).glob("month=*/*.parquet"):
                if ours := _is_of_a_batch(f"{file.parent.name}/{file.name}"):
                    found[ours[0], int(ours[1])].append(table)
        whole = {}
        for (batch, count), tables in sorted(found.items()):
            if len(tables) >= count:
                whole[batch] = tables
            elif not (self._folder / WRITTEN / GAMES / f"{batch}{UNPLACED}").exists():
                raise Unusable(
                    f"Files are missing from {self._folder}: {batch} should be in {count} tables, "
                    f"but is only in {', '.join(tables)}. Delete all of the folder, and write it "
                    "again with tailcut dataset."
                )
        return whole


def how_to_get_the_newer_columns(folder: Path) -> str:
    """Return the advice for a dataset that was begun with the earlier layout."""
    lacking = [
        f"{table}.{column}" if table in EARLIER_SCHEMAS else table
        for table, schema in SCHEMAS.items()
        for column in schema.names
        if table not in EARLIER_SCHEMAS or column not in EARLIER_SCHEMAS[table].names
    ]
    return (
        f"{folder} was begun by an earlier release, so it lacks {', '.join(dict.fromkeys(lacking))}"
        ". To get them, run tailcut dataset with a new folder."
    )
