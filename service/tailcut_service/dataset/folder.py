"""A dataset's folder, which a kill at any moment leaves sound.

A batch of files is written into `.tailcut/writing`. Renaming that to `.tailcut/written` commits
it, and its files are then moved into place, by the next run if need be.
"""

import os
import shutil
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tailcut_projections.rulings import tag_digest
from tailcut_projections.stats.results import SEATS
from tailcut_service.dataset.columns import GAMES, PLAYERS, SCHEMAS
from tailcut_service.dataset.files import NAMES, UNPLACED, WRITTEN, Files, Unusable
from tailcut_service.dataset.rows import Part

_ENCODINGS = {
    "move": "DELTA_BINARY_PACKED",
    "version": "DELTA_BINARY_PACKED",
    "made_at": "PLAIN",
    "think_ms": "PLAIN",
}
"""The columns that are smaller in another encoding than with Parquet's usual dictionary."""


class Folder:
    """A dataset that is open for writing, by one run at a time.

    Opening it finishes what a killed run had committed, and checks that every file is there and
    whole. Unusable is raised if not.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing, self._written = (path / WRITTEN).with_name("writing"), path / WRITTEN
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
            if "locked" in str(error):
                raise Unusable(f"Another run is writing to {path}.") from None
            raise
        try:
            shutil.rmtree(self._writing, ignore_errors=True)
            self._move_into_place()
            self.found = Files(path)
            """The files that were there when the folder was opened."""
            self.games = self._check_and_count_games()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._notes.close()

    def is_new(self, game_id: str) -> bool:
        """Return whether the dataset lacks this game, and count the game as present from now on."""
        statement = "INSERT OR IGNORE INTO temp.games VALUES (?)"
        return self._notes.execute(statement, [game_id]).rowcount > 0

    def last_from(self, url: str) -> str | None:
        """Return the game after which a server's feed resumes, or None to read all of it."""
        found = self._notes.execute("SELECT last FROM feeds WHERE url = ?", [url]).fetchone()
        return found[0] if found and self.games else None

    def note_last_from(self, url: str, game_id: str) -> None:
        self._notes.execute("INSERT OR REPLACE INTO feeds VALUES (?, ?)", [url, game_id])

    def add(self, parts: Mapping[Part, Iterable[pa.Table]]) -> None:
        """Commit one batch for each month, with the tables and columns that the dataset has."""
        schemas = self.found.schemas
        kept = {part: pieces for part, pieces in parts.items() if part[0] in schemas}
        batch, counts = uuid.uuid4().hex, Counter(month for _, month in kept)
        files = {}
        for (table, month), pieces in kept.items():
            place = Path(table, f"month={month}", f"{batch}-{counts[month]}.parquet")
            files[place] = pa.concat_tables(pieces).select(schemas[table].names)
        self._commit(files)

    def strike_out(self, voided: Set[str], hidden_tags: Set[str]) -> int:
        """Rewrite the batches that have a void game or a hidden tag, and count the games taken out.

        The tags are given as their digests.
        """
        files, removed = Files(self.path), 0
        for file in files.of(GAMES) if voided or hidden_tags else ():
            games = pq.ParquetFile(file).read(["game", "tag"]).to_pydict()
            gone = voided & set(games["game"])
            tags = {it for it in set(games["tag"]) if it and tag_digest(it) in hidden_tags}
            if gone or tags:
                old = {it: pq.ParquetFile(self.path / it).read() for it in files.beside(file)}
                self._commit({place: _without(table, gone, tags) for place, table in old.items()})
                removed += len(gone)
        return removed

    def players(self) -> list[str]:
        """Return the id of everybody who has a seat in one of the games."""
        players: set[str] = set()
        for file in Files(self.path).of(SEATS.name):
            players.update(pq.ParquetFile(file).read(["player"])["player"].unique().to_pylist())
        return sorted(players)

    def names(self) -> dict[str, str | None]:
        """Return the players' names as the last run wrote them."""
        tables = [pq.ParquetFile(file).read() for file in self.found.of(PLAYERS)]
        return {row["player"]: row["name"] for table in tables for row in table.to_pylist()}

    def rewrite_names(self, names: Mapping[str, str | None]) -> None:
        table = pa.table([list(names), list(names.values())], schema=SCHEMAS[PLAYERS])
        self._commit({NAMES: table})

    def _check_and_count_games(self) -> int:
        """Read the index at the end of every file, and the id of every game."""
        games = 0
        for table, file in ((it, file) for it in SCHEMAS for file in self.found.of(it)):
            try:
                with pq.ParquetFile(file) as rows:
                    ids = rows.read(["game"])["game"].to_pylist() if table == GAMES else []
            except pa.ArrowInvalid as error:
                raise Unusable(
                    f"{file} is damaged: {error} Delete all of {self.path}, and run this again."
                ) from None
            self._notes.execute("BEGIN")
            games += sum(map(self.is_new, ids))
            self._notes.execute("COMMIT")
        return games

    def _commit(self, files: Mapping[Path, pa.Table]) -> None:
        self._writing.mkdir()
        for place, table in files.items():
            (file := self._writing / f"{place}{UNPLACED}").parent.mkdir(parents=True, exist_ok=True)
            with file.open("wb") as stream:
                pq.write_table(
                    table,
                    stream,
                    compression="zstd",
                    use_dictionary=[it for it in _leaves(table) if it not in _ENCODINGS],
                    column_encoding=_ENCODINGS,
                )
                stream.flush()
                os.fsync(stream.fileno())
        self._writing.rename(self._written)
        self._move_into_place()

    def _move_into_place(self) -> None:
        """Move the committed files, the games last, so that no reader meets a game without rows."""
        places = [it.relative_to(self._written) for it in self._written.rglob(f"[!.]*{UNPLACED}")]
        for place in sorted(places, key=lambda it: it.parts[0] == GAMES):
            (self.path / place).parent.mkdir(parents=True, exist_ok=True)
            (self._written / place).replace(self.path / place.with_suffix(""))
        shutil.rmtree(self._written, ignore_errors=True)


def _without(table: pa.Table, games: Set[str], tags: Set[str]) -> pa.Table:
    """Return a table with no rows of these games, and with null in place of these tags."""
    kept = table.filter(pc.invert(pc.is_in(table["game"], pa.array(games, pa.string()))))
    if "tag" not in kept.column_names:
        return kept
    shown = pc.if_else(pc.is_in(kept["tag"], pa.array(tags, pa.string())), None, kept["tag"])
    return kept.set_column(kept.column_names.index("tag"), kept.field("tag"), shown)


def _leaves(table: pa.Table) -> list[str]:
    """Return the names by which Parquet knows the table's columns."""
    return [it.name + ".list.element" * pa.types.is_list(it.type) for it in table.schema]
