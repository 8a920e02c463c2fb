"""A dataset's folder, which a kill at any moment leaves sound.

A batch of files is written into `.tailcut/writing`. Renaming that to `.tailcut/written` commits
it, and its files are then moved into place, by the next run if need be.
"""

import os
import re
import shutil
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tailcut_projections.stats.results import SEATS
from tailcut_service.dataset.columns import GAMES, PLAYERS, SCHEMAS
from tailcut_service.dataset.rows import Part

_UNPLACED = ".part"
"""Keeps a file out of every search for *.parquet."""
_BATCH = re.compile(r"[0-9a-f]{32}-(\d+)")


class InUse(Exception):
    pass


class Incomplete(Exception):
    """Some of a batch's files have been deleted, so its games can be neither skipped nor added."""


def files_of(folder: Path, table: str) -> list[Path]:
    return sorted((folder / table).rglob("*.parquet"))


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing, self._written = (path / ".tailcut" / it for it in ("writing", "written"))
        self._writing.parent.mkdir(parents=True, exist_ok=True)
        # It is the lock, and it keeps the games' ids out of memory.
        self._notes = sqlite3.connect(
            self._writing.with_name("notes.db"), timeout=0, isolation_level=None
        )
        try:
            self._notes.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = FILE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS feeds (url TEXT PRIMARY KEY, last TEXT);"
                "CREATE TEMP TABLE games (id TEXT PRIMARY KEY) WITHOUT ROWID; COMMIT"
            )
        except sqlite3.OperationalError as error:
            self.close()
            raise InUse if "locked" in str(error) else error from None
        shutil.rmtree(self._writing, ignore_errors=True)
        self._move_into_place()
        if self._lacks_files():
            self.close()
            raise Incomplete
        self.games = 0
        for file in files_of(path, GAMES):
            ids = pq.ParquetFile(file).read(["game"])["game"].to_pylist()
            self._notes.execute("BEGIN")
            self.games += sum(map(self.is_new, ids))
            self._notes.execute("COMMIT")

    def close(self) -> None:
        self._notes.close()

    def is_new(self, game_id: str) -> bool:
        """It is so only once."""
        statement = "INSERT OR IGNORE INTO temp.games VALUES (?)"
        return self._notes.execute(statement, [game_id]).rowcount > 0

    def last_from(self, url: str) -> str | None:
        """Where a server's feed is to go on, unless the tables have been deleted."""
        found = self._notes.execute("SELECT last FROM feeds WHERE url = ?", [url]).fetchone()
        return found[0] if found and self.games else None

    def note_last_from(self, url: str, game_id: str) -> None:
        self._notes.execute("INSERT OR REPLACE INTO feeds VALUES (?, ?)", [url, game_id])

    def add(self, parts: Mapping[Part, Iterable[pa.Table]]) -> None:
        """A month's files share a name, which ends in how many they are."""
        batch, files = uuid.uuid4().hex, Counter(month for _, month in parts)
        self._commit(
            {
                Path(table, f"month={month}", f"{batch}-{files[month]}.parquet"): pa.concat_tables(
                    pieces
                )
                for (table, month), pieces in parts.items()
            }
        )

    def players(self) -> list[str]:
        """Everybody who has a seat."""
        players: set[str] = set()
        for file in files_of(self.path, SEATS.name):
            players.update(pq.ParquetFile(file).read(["player"])["player"].unique().to_pylist())
        return sorted(players)

    def names(self) -> dict[str, str | None]:
        """As they were last written."""
        tables = [pq.ParquetFile(file).read() for file in files_of(self.path, PLAYERS)]
        return {row["player"]: row["name"] for table in tables for row in table.to_pylist()}

    def rewrite_names(self, names: Mapping[str, str | None]) -> None:
        table = pa.table([list(names), list(names.values())], schema=SCHEMAS[PLAYERS])
        self._commit({Path(PLAYERS, f"{PLAYERS}.parquet"): table})

    def _lacks_files(self) -> bool:
        files = (file for table in SCHEMAS for file in files_of(self.path, table))
        present = Counter((file.parent.name, file.stem) for file in files)
        return any(
            (ours := _BATCH.fullmatch(name)) and int(ours[1]) != found
            for (_, name), found in present.items()
        )

    def _commit(self, files: Mapping[Path, pa.Table]) -> None:
        self._writing.mkdir()
        for place, table in files.items():
            (file := self._writing / f"{place}{_UNPLACED}").parent.mkdir(
                parents=True, exist_ok=True
            )
            with file.open("wb") as stream:
                pq.write_table(table, stream, compression="zstd")
                stream.flush()
                os.fsync(stream.fileno())
        self._writing.rename(self._written)
        self._move_into_place()

    def _move_into_place(self) -> None:
        """The games go last, so that a reader never meets one whose rows are missing."""
        places = [it.relative_to(self._written) for it in self._written.rglob(f"*{_UNPLACED}")]
        for place in sorted(places, key=lambda it: it.parts[0] == GAMES):
            (self.path / place).parent.mkdir(parents=True, exist_ok=True)
            (self._written / place).replace(self.path / place.with_suffix(""))
        shutil.rmtree(self._written, ignore_errors=True)
