"""Folded games in memory, each as of some committed record."""

from collections.abc import Iterable, Sequence
from typing import Self

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import astuple

from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold
from tailcut_service.store import rows
from tailcut_service.store.decoding import StoredGame, as_damage, require_settled
from tailcut_service.store.rows import IdempotencyKey

_ENDED_GAMES = 256
_KEY_PREFIX = 8
_MILESTONE_RECORDS = 200
_LATEST_RECORDS = 64


class CachedGame(Struct, frozen=True, gc=False):
    """A game in memory: its table after some committed record, and its secret seed."""

    table: Table
    seed: bytes
    latest: Sequence[Record] = ()
    """The records of the last change, which is all that a client who keeps up needs."""
    keys: str = ""
    """The first characters of each idempotency key that a live game has seen, joined."""
    milestones: Sequence[Table] = ()
    """Some earlier states of a long game, passed while loading it, from which to fold its past."""

    @classmethod
    def of(cls, game: StoredGame) -> Self:
        tables = [game.first]
        with as_damage(game.first.id):
            for start in range(1, len(game.records), _MILESTONE_RECORDS):
                tables.append(fold(tables[-1], game.records[start : start + _MILESTONE_RECORDS]))
            table = require_settled(tables[-1], game.seed)
        last = Record(*astuple(game.records[-1]))  # As it was decoded, its class has no pickle.
        loaded = cls(game.first, game.seed, milestones=tuple(tables[1:-1]))
        return loaded.extended(table, [last], () if table.ended else rows.keys(game.rows))

    def may_know(self, key: IdempotencyKey) -> bool:
        """Return whether the key may have been used in this game, so that the log must be read."""
        return self.table.ended or key.key[:_KEY_PREFIX] in self.keys

    def extended(self, table: Table, new: Sequence[Record], used: Iterable[IdempotencyKey]) -> Self:
        """Return this game with a later table, the records that led to it and their keys."""
        keys = self.keys + "".join([key.key[:_KEY_PREFIX] for key in used])
        return type(self)(table, self.seed, new[-_LATEST_RECORDS:], keys, self.milestones)

    def __repr__(self) -> str:
        return f"CachedGame({self.table.id}, version {self.table.version})"


class GameCache:
    """The games used most recently. Ended ones are kept apart, and never push out a live one."""

    def __init__(self, size: int) -> None:
        self._live: LRUCache[str, CachedGame] = LRUCache(size)
        self._ended: LRUCache[str, CachedGame] = LRUCache(min(size, _ENDED_GAMES))

    def get(self, game_id: str) -> CachedGame | None:
        try:
            return self._live[game_id]
        except KeyError:
            return self._ended.get(game_id)

    def put(self, game: CachedGame) -> CachedGame:
        """Keep this state of a game unless a newer one is held, and return the one kept."""
        table = game.table
        if (held := self.get(table.id)) and held.table.version >= table.version:
            return held
        if table.ended:
            self._live.pop(table.id, None)
        (self._ended if table.ended else self._live)[table.id] = game
        return game

    def clear(self) -> None:
        self._live.clear()
        self._ended.clear()
