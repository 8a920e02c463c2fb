"""What a monitor remembers, in one SQLite file, so that a kill leaves it as it last committed."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tailcut_projections.transparency.merkle import Tile, Tree
from tailcut_projections.transparency.statements import RESTORED, VOIDED, LogEntry, concealed

_FORMAT = 1
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE facts (name TEXT PRIMARY KEY, value);
    CREATE TABLE tiles (level, number, hashes, PRIMARY KEY (level, number));
    CREATE TABLE entries (number INTEGER PRIMARY KEY, line BLOB NOT NULL);
    CREATE TABLE games (
        digest TEXT PRIMARY KEY,
        id TEXT,
        started INTEGER,
        ended INTEGER,
        fed INTEGER NOT NULL DEFAULT 0,
        audited INTEGER NOT NULL DEFAULT 0,
        version INTEGER NOT NULL DEFAULT 0,
        due REAL NOT NULL DEFAULT 0
    ) WITHOUT ROWID;
    CREATE INDEX unsettled ON games (digest) WHERE id IS NOT NULL AND NOT (audited AND fed);
    CREATE TABLE findings (subject TEXT PRIMARY KEY, text TEXT NOT NULL);
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""
_IS_RULING = f"CAST(line AS TEXT) GLOB '{VOIDED} *' OR CAST(line AS TEXT) GLOB '{RESTORED} *'"
_ADDITIONS = f"""
    CREATE TABLE IF NOT EXISTS checkpoints (note PRIMARY KEY, size, root, source);
    CREATE INDEX IF NOT EXISTS rulings ON entries (number) WHERE {_IS_RULING};
"""
"""What a folder from an earlier release lacks. That release can still use the folder afterwards."""


class StateError(Exception):
    """The error for a monitor's folder that cannot be used."""


class Known(NamedTuple):
    """What the monitor knows of a game. `started` and `ended` are indexes of log entries."""

    digest: str
    id: str | None = None
    """The game's id, or None while the log has only the game's digest."""
    started: int | None = None
    ended: int | None = None
    fed: int = 0
    """The number of the last pass over the feed that had the game, or 0 if none had."""
    audited: int = 0
    version: int = 0
    due: float = 0
    """The time by which a game in play must move past `version`, in seconds since 1970."""


class Kept(NamedTuple):
    """A signed checkpoint that has yet to be reconciled with the monitor's copy of the log."""

    note: str
    size: int
    root: bytes
    source: str | None = None
    """The file that the checkpoint came in, or None if the server showed it to this monitor."""


class State:
    """The monitor's database of the log, games and findings, locked for one process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(folder / "monitor.db", timeout=1)
        try:
            self.db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            ((found,),) = self.db.execute("PRAGMA user_version")
            if found > _FORMAT:
                raise StateError("it is from a newer release. Upgrade Tailcut")
            if not found:
                self.db.executescript(_SCHEMA)
            self.db.executescript(_ADDITIONS)
        except BaseException:
            self.db.close()
            raise

    def close(self) -> None:
        self.db.close()

    def fact(self, name: str) -> Any:
        return self._one("SELECT value FROM facts WHERE name = ?", name)

    def note(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])

    def count(self, name: str, more: int = 1) -> int:
        self.note(name, total := (self.fact(name) or 0) + more)
        return total

    def tree(self, size: int) -> Tree:
        where = "SELECT hashes FROM tiles WHERE level = ? AND number = ?"
        return Tree(size, lambda tile: self._one(where, tile.level, tile.number) or b"")

    def keep_tile(self, tile: Tile, hashes: bytes) -> None:
        self.db.execute("REPLACE INTO tiles VALUES (?, ?, ?)", [tile.level, tile.number, hashes])

    def keep_lines(self, first: int, lines: Sequence[bytes]) -> None:
        self.db.executemany("INSERT INTO entries VALUES (?, ?)", enumerate(lines, first))

    def line(self, number: int) -> str:
        line: bytes = self._one("SELECT line FROM entries WHERE number = ?", number)
        return line.decode(errors="replace")

    def lines(self, first: int) -> list[bytes]:
        found = self.db.execute(
            "SELECT line FROM entries WHERE number >= ? ORDER BY number", [first]
        )
        return [line for (line,) in found]

    def cut_back(self, size: int) -> None:
        """Forget the log's entries from an index on, and all that was concluded from them."""
        run = self.db.execute
        affected = "FROM games WHERE started >= :size OR ended >= :size"
        for kind in ("withheld", "overdue"):
            subjects = f"SELECT '{kind} ' || digest {affected}"
            run(f"DELETE FROM findings WHERE subject IN ({subjects})", {"size": size})
        unended = "SELECT COUNT(*) FROM games WHERE ended >= ? AND "
        self.count("audited", -self._one(f"{unended} audited", size))
        self.count("unlisted", -self._one(f"{unended} id IS NULL", size))
        if run(
            "UPDATE games SET ended = NULL, fed = 0, audited = 0 WHERE ended >= ?", [size]
        ).rowcount:
            self.note("after", None)
        run("DELETE FROM games WHERE ended IS NULL AND COALESCE(started, ?1) >= ?1", [size])
        run("UPDATE games SET version = 0, due = 0 WHERE ended IS NULL")  # A restore undoes moves.
        run("DELETE FROM entries WHERE number >= ?", [size])
        self.note("indexed", min(size, self.fact("indexed") or 0))

    def keep_checkpoint(self, kept: Kept) -> None:
        self.db.execute("INSERT OR IGNORE INTO checkpoints VALUES (?, ?, ?, ?)", kept)

    def drop_checkpoint(self, note: str) -> None:
        self.db.execute("DELETE FROM checkpoints WHERE note = ?", [note])

    def checkpoints(self) -> list[Kept]:
        return [Kept(*row) for row in self.db.execute("SELECT * FROM checkpoints ORDER BY size")]

    def write_file(self, name: str, content: bytes) -> Path:
        """Put a file in the folder, whole or not at all."""
        draft = (self.folder / name).with_suffix(".partial")
        draft.write_bytes(content)
        return draft.replace(self.folder / name)

    def entry(self, number: int) -> LogEntry:
        return LogEntry.read(self.line(number))

    def rulings(self) -> dict[str, tuple[int, str]]:
        """Return the index and kind of the latest ruling on each game, by its name in the log."""
        found = self.db.execute(
            f"SELECT number, line FROM entries INDEXED BY rulings WHERE {_IS_RULING} "
            "ORDER BY number"
        )
        words = ((number, line.decode(errors="replace").split(" ")) for number, line in found)
        return {game: (number, kind) for number, (kind, game, *_) in words}

    def game(self, game: str) -> Known:
        digest = concealed(game)
        found = self.db.execute("SELECT * FROM games WHERE digest = ?", [digest]).fetchone()
        return Known(*found) if found else Known(digest)

    def keep_game(self, game: Known) -> None:
        self.db.execute("REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)", game)

    def unsettled(self, after: str) -> list[Known]:
        """Return up to 100 public games after a digest that are unaudited or not in the feed."""
        found = self.db.execute(
            "SELECT * FROM games INDEXED BY unsettled WHERE id IS NOT NULL "
            "AND NOT (audited AND fed) AND digest > ? ORDER BY digest LIMIT 100",
            [after],
        )
        return [Known(*row) for row in found]

    def audited(self, after: str, limit: int) -> list[Known]:
        """Return up to `limit` audited games that follow a digest, wrapping round at the end."""
        some = "SELECT * FROM games WHERE audited AND digest {} ? ORDER BY digest LIMIT ?"
        found = self.db.execute(some.format(">"), [after, limit]).fetchall()
        found += self.db.execute(some.format("<="), [after, limit - len(found)])
        return [Known(*row) for row in found]

    def audited_with_findings(self) -> list[Known]:
        found = self.db.execute(
            "SELECT * FROM games WHERE audited AND digest IN "
            "(SELECT substr(subject, instr(subject, ' ') + 1) FROM findings)"
        )
        return [Known(*row) for row in found]

    def findings(self) -> list[str]:
        return [text for (text,) in self.db.execute("SELECT text FROM findings ORDER BY rowid")]

    def _one(self, statement: str, *parameters: object) -> Any:
        found = self.db.execute(statement, parameters).fetchone()
        return found and found[0]
