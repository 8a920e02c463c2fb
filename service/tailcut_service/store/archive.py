"""The table of packed games, and moving an ended game's rows into it."""

from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from tailcut_service.store import rows
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError
from tailcut_service.store.packing import KEPT_TOPICS, MALFORMED, unpack
from tailcut_service.store.sql import Sql, marks

_CACHED_ROWS = 40_000
_LONGEST_DAMAGED = 100_000
_LOST = b"a record that cannot be unpacked"


class StoredRows(NamedTuple):
    """Consecutive rows of a game, as they are or were stored."""

    states: Sequence[bytes]
    are_chained: bool = False
    """Whether the rows' hashes have been checked already, as unpacking does."""


class Archive:
    """Reads packed games, for the Log. Their rows come back as they were before the packing."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, game_id: str) -> StoredRows | None:
        """Return all the rows of a game, or None if it is not packed."""
        found = self._database.query(
            "SELECT 0, packed FROM archive WHERE game = ? UNION ALL "
            "SELECT originator_version, state FROM stored_events WHERE originator_id = ? "
            "AND EXISTS (SELECT 1 FROM archive WHERE game = ?) ORDER BY 1",
            [game_id] * 3,
        )
        return (
            _restore(game_id, *((it, _as_bytes(state)) for it, state in found)) if found else None
        )

    def among(self, game_ids: Sequence[str]) -> set[str]:
        """Return those of these games that are packed."""
        statement = f"SELECT game FROM archive WHERE game IN ({marks(game_ids)})"
        return {game_id for (game_id,) in self._database.query(statement, game_ids)}

    def count(self) -> int:
        return int(self._database.query("SELECT COUNT(*) FROM archive")[0][0])


def move_to_archive(sql: Sql, game_id: str, packed: bytes) -> None:
    """Store a game's packed row, and delete its other rows if that unpacks to exactly those."""
    if not sql.run(
        "INSERT INTO archive VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING 1", [game_id, packed]
    ):
        return  # A repair has just stored it packed.
    ((stored_packed,),) = sql.run("SELECT packed FROM archive WHERE game = ?", [game_id])
    first, *middle, _ = sql.states(
        "SELECT state FROM stored_events WHERE originator_id = ? ORDER BY originator_version",
        [game_id],
    )
    if unpack(first, stored_packed) != [first, *middle]:
        raise StoreError(f"The game {game_id} changed while it was being packed.")
    sql.run(
        "DELETE FROM stored_events WHERE originator_id = ? AND originator_version BETWEEN 2 AND ? "
        f"AND topic NOT IN ({marks(KEPT_TOPICS)})",
        [game_id, len(middle) + 1, *KEPT_TOPICS],
    )


def _as_bytes(state: bytes | str | None) -> bytes:
    """A value that has been edited by hand on SQLite may be text."""
    return state.encode() if isinstance(state, str) else state or b""


# Paging through a game reads it many times. The stored bytes are the key, so no change is missed.
@cached(LRUCache(_CACHED_ROWS, lambda found: len(found.states) + 1), lock=Lock())
def _restore(game_id: str, *stored: tuple[int, bytes]) -> StoredRows:
    """Merge the packed row, given as version 0, with the rows that stayed in the log."""
    kept = dict(stored)
    packed = kept.pop(0)
    try:
        unpacked = unpack(kept[1], packed)
    except MALFORMED:  # The gap fails the hash chain, so the game is damaged like any other.
        length = min(max([2, *kept]), _LONGEST_DAMAGED)
        return StoredRows([kept.get(version, _LOST) for version in range(1, length + 1)])
    merged = [*(dict(enumerate(unpacked, 1)) | kept).values()]
    return StoredRows(merged, merged[:-1] == unpacked and _ends_hold(game_id, merged))


def _ends_hold(game_id: str, stored: Sequence[bytes]) -> bool:
    """Return whether the first and last hashes are right, which vouches for all between them."""
    try:
        first, before, last = rows.parse([stored[0], *stored[-2:]])
        seed = bytes.fromhex(first.seed or "")
    except MALFORMED:
        return False
    ends = ([first], seed, 0, game_id), ([last], seed, len(stored) - 1, before.hash)
    return not any(rows.first_break(*end) for end in ends)
