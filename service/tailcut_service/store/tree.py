"""The public log's Merkle tree and its key. It is durable data, and only ever grows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tailcut_projections.transparency.merkle import HASH_BYTES, WIDTH, Tile, Tree, leaf_hash
from tailcut_service.store.database import Database
from tailcut_service.store.sql import Row, Sql

_HEAD = "SELECT size, reached, key, private_key FROM tree_head"
_TILE = "SELECT hashes FROM tree_tiles WHERE level = ? AND number = ?"


class TreeHead(NamedTuple):
    size: int = 0
    reached: int = 0
    """The position in the event log up to which games have been entered."""
    key: str | None = None
    private_key: str | None = None
    """None if it is kept in a file."""


class StoredTree:
    def __init__(self, database: Database) -> None:
        self._database = database

    def head(self) -> TreeHead:
        return TreeHead(*next(iter(self._database.query(_HEAD)), ()))

    def of_size(self, size: int) -> Tree:
        return Tree(size, self.tile)

    def tile(self, tile: Tile) -> bytes:
        """As much of it as there is."""
        return _tile(self._database.query(_TILE, tile[:2]), tile)

    def entries(self, tile: Tile) -> list[bytes]:
        first = tile.number * WIDTH
        found = self._database.query(
            "SELECT line FROM tree_entries WHERE number >= ? AND number < ? ORDER BY number",
            [first, first + tile.width],
        )
        return [line.encode() for (line,) in found]

    def number_of(self, position: int) -> int | None:
        """That of the entry for a record, by the record's position in the event log."""
        found = self._database.query("SELECT number FROM tree_entries WHERE record = ?", [position])
        return found[0][0] if found else None

    def extend(self, after: int, reached: int, lines: Sequence[tuple[int, str]]) -> None:
        """Add entries, each with its record's position, unless another process has gone on."""
        with self._locked() as (sql, head):
            if head.reached != after:
                return
            tree = Tree(head.size, lambda tile: _tile(sql.run(_TILE, tile[:2]), tile))
            tiles = tree.tiles_after_adding([leaf_hash(line.encode()) for _, line in lines])
            sql.insert(
                "tree_tiles",
                [(tile.level, tile.number, hashes) for tile, hashes in tiles],
                "ON CONFLICT (level, number) DO UPDATE SET hashes = excluded.hashes",
            )
            sql.insert("tree_entries", [(n, *it) for n, it in enumerate(lines, head.size)])
            sql.run("UPDATE tree_head SET size = ?, reached = ?", [head.size + len(lines), reached])

    def change_key(self, old: str | None, key: str, private_key: str | None) -> None:
        """Unless another process has changed it from `old` first."""
        with self._locked() as (sql, head):
            if head.key == old:
                sql.run("UPDATE tree_head SET key = ?, private_key = ?", [key, private_key])

    @contextmanager
    def _locked(self) -> Iterator[tuple[Sql, TreeHead]]:
        with self._database.transaction(lock="tree") as sql:
            if not (found := sql.run(_HEAD)):
                sql.insert("tree_head", found := [TreeHead()])
            yield sql, TreeHead(*found[0])


def _tile(found: Sequence[Row], tile: Tile) -> bytes:
    return bytes(found[0][0])[: tile.width * HASH_BYTES] if found else b""
