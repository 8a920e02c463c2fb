"""The public log's Merkle tree and its key. It is durable data, and only ever grows."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec

from tailcut_projections.transparency.merkle import HASH_BYTES, WIDTH, Tile, Tree, leaf_hash
from tailcut_projections.transparency.statements import LogEntry, concealed
from tailcut_service.store.database import Database
from tailcut_service.store.sql import Row, Sql, marks

PUBLIC_LOG = "public_log"
"""The name of the tree's tracking record, and so of the lock under which the tree changes."""

COPIED = "copied"
"""The row of `tailcut_meta` that marks a copy on which no server has started."""

_RETIRED = "retired_keys"
_SETTING = "SELECT value FROM tailcut_meta WHERE name = ?"
_UNSET = "DELETE FROM tailcut_meta WHERE name = ?"
_HEAD = "SELECT size, key, private_key FROM tree_head"
_TILE = "SELECT hashes FROM tree_tiles WHERE level = ? AND number = ?"


class TreeHead(NamedTuple):
    """The size of the public log, and its key."""

    size: int = 0
    key: str | None = None
    private_key: str | None = None
    """The signing key, or None if it is kept in a file."""


class Addition(NamedTuple):
    """An entry for the tree, with the stream and version that identify the event behind it."""

    stream: str
    """The game's name in the log, or for a ruling the id of its case."""
    version: int
    entry: LogEntry


class RetiredKey(msgspec.Struct):
    """A key that signed the public log before it was replaced."""

    key: str
    reason: Annotated[str, msgspec.Meta(description="The operator's words.")]
    checkpoint: Annotated[
        str | None, msgspec.Meta(description="Its last. Null if the private key had been lost.")
    ]
    handover: Annotated[
        str,
        msgspec.Meta(
            description="A note that names the next key and the log's size and root. That key "
            "signs it, and so does this one unless it had been lost."
        ),
    ]


class StoredTree:
    """The queries on the public log's entries, tiles and key."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def head(self) -> TreeHead:
        return TreeHead(*next(iter(self._database.query(_HEAD)), ()))

    def of_size(self, size: int) -> Tree:
        return Tree(size, self.tile)

    def tile(self, tile: Tile) -> bytes:
        """Return the hashes that the tile holds so far."""
        return _tile(self._database.query(_TILE, tile[:2]), tile)

    def entries(self, tile: Tile) -> list[bytes]:
        first = tile.number * WIDTH
        found = self._database.query(
            "SELECT line FROM tree_entries WHERE number >= ? AND number < ? ORDER BY number",
            [first, first + tile.width],
        )
        return [line.encode() for (line,) in found]

    def entries_of(self, game_id: str) -> dict[int, LogEntry]:
        """Return the entries for a game's start and end by their numbers, in order."""
        found = self._database.query(
            "SELECT number, line FROM tree_entries WHERE stream IN (?, ?)",
            [game_id, concealed(game_id)],
        )
        return {number: LogEntry.read(line) for number, line in sorted(found)}

    def ending_of(self, game_id: str) -> LogEntry | None:
        return next((it for it in self.entries_of(game_id).values() if it.is_last), None)

    def retired_keys(self) -> list[RetiredKey]:
        """Return the log's earlier keys, oldest first."""
        return _retired(self._database.query(_SETTING, [_RETIRED]))

    def change_key(
        self, old: str | None, key: str, private_key: str | None, retired: RetiredKey | None = None
    ) -> None:
        """Store the log's key, unless another process has changed it from `old` first."""
        with self._database.transaction(lock=PUBLIC_LOG) as sql:
            if _head(sql).key != old:
                return
            sql.run("UPDATE tree_head SET key = ?, private_key = ?", [key, private_key])
            if key != old:
                sql.run(_UNSET, [COPIED])  # A new key has signed nothing that a copy could lack.
            if retired:
                keys = [*_retired(sql.run(_SETTING, [_RETIRED])), retired]
                sql.run(_UNSET, [_RETIRED])
                sql.insert("tailcut_meta", [(_RETIRED, msgspec.json.encode(keys).decode())])

    def is_unused_copy(self) -> bool:
        return bool(self._database.query(_SETTING, [COPIED]))

    def mark_as_used(self) -> None:
        with self._database.transaction(lock=PUBLIC_LOG) as sql:
            sql.run(_UNSET, [COPIED])


def add_entries(additions: Sequence[Addition], sql: Sql) -> None:
    """Add the entries that the tree lacks, in a transaction that holds the lock PUBLIC_LOG."""
    if not (streams := [it.stream for it in additions]):
        return
    entered = f"SELECT stream, version FROM tree_entries WHERE stream IN ({marks(streams)})"
    known, size = set(sql.run(entered, streams)), _head(sql).size
    new = [it for it in additions if (it.stream, it.version) not in known]
    tree = Tree(size, lambda tile: _tile(sql.run(_TILE, tile[:2]), tile))
    tiles = tree.tiles_after_adding([leaf_hash(it.entry.line.encode()) for it in new])
    sql.insert(
        "tree_tiles",
        [(tile.level, tile.number, hashes) for tile, hashes in tiles],
        "ON CONFLICT (level, number) DO UPDATE SET hashes = excluded.hashes",
    )
    sql.insert(
        "tree_entries",
        [(n, it.stream, it.version, it.entry.line) for n, it in enumerate(new, size)],
    )
    sql.run("UPDATE tree_head SET size = ?", [size + len(new)])


def _head(sql: Sql) -> TreeHead:
    """Return the tree's head, and store an empty one if there is none yet."""
    if not (found := sql.run(_HEAD)):
        sql.insert("tree_head", found := [TreeHead()])
    return TreeHead(*found[0])


def _tile(found: Sequence[Row], tile: Tile) -> bytes:
    return bytes(found[0][0])[: tile.width * HASH_BYTES] if found else b""


def _retired(found: Sequence[Row]) -> list[RetiredKey]:
    return msgspec.json.decode(found[0][0], type=list[RetiredKey]) if found else []
