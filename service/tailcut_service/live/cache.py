"""Folded games in memory, each as of some committed record."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold
from tailcut_service.live.lane import Lane
from tailcut_service.live.lru import Lru
from tailcut_service.store import rows
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.log import Log, no_such_game, reading
from tailcut_service.store.rows import Retry

_ENDED_GAMES = 256
_KEY_PREFIX = 8
_MILESTONE_RECORDS = 200


class Folded(Struct, frozen=True, gc=False):
    table: Table
    seed: bytes
    latest: Sequence[Record] = ()
    """The records of the last change, which is all that a stream that keeps up needs."""
    keys: str = ""
    """In a live game, the start of each idempotency key used. A match is a reason to look."""
    milestones: Sequence[Table] = ()
    """Some earlier states of a long game, passed while loading it, from which to fold its past."""

    def may_know(self, retry: Retry) -> bool:
        return self.table.ended or retry.key[:_KEY_PREFIX] in self.keys

    def extended(self, table: Table, records: Sequence[Record], used: Iterable[Retry]) -> "Folded":
        keys = self.keys + "".join([retry.key[:_KEY_PREFIX] for retry in used])
        return Folded(table, self.seed, records, keys, self.milestones)

    def __repr__(self) -> str:
        return f"Folded({self.table.id}, version {self.table.version})"


Listener = Callable[[Table, bool], None]
"""Told of each newer state of a game, and whether this process wrote it."""


class Cache:
    def __init__(self, log: Log, lane: Lane, size: int) -> None:
        self._log = log
        self._lane = lane
        self._live: Lru[str, Folded] = Lru(size)
        self._ended: Lru[str, Folded] = Lru(min(size, _ENDED_GAMES))
        self._loading: dict[str, asyncio.Task[Folded]] = {}
        self._overtaking: dict[str, Folded] = {}
        """Written while being loaded. Safe from eviction, so that the older load cannot win."""
        self.listeners: list[Listener] = []

    async def get(self, game_id: str) -> Folded:
        return self._peek(game_id) or await self._load(game_id)

    def put(self, game: Folded, *, own: bool) -> Folded:
        """Keep the newer of this and what is held, and return that."""
        table = game.table
        held = self._peek(table.id)
        # The follower can see this process's own write first, and take it for another's.
        if held is not None and held.table.version >= table.version + own:
            return held
        if table.id in self._loading:
            self._overtaking[table.id] = game
        if table.ended:
            self._live.discard(table.id)
        (self._ended if table.ended else self._live).put(table.id, game)
        for listener in self.listeners:
            listener(table, own)
        return game

    async def absorb(self, game_id: str, first_version: int, stored: Sequence[bytes]) -> None:
        """Take in consecutive rows that the log has shown."""
        if game_id in self._loading:
            # That read may have been made before these rows were committed.
            await asyncio.wait([self._loading[game_id]])
        held = self._peek(game_id)
        if held is None and first_version == 1:
            self.put(self._fold(game_id, stored), own=False)
        elif held is None or held.table.version + 1 < first_version:
            await self._load(game_id)
        elif new := stored[held.table.version + 1 - first_version :]:
            records = rows.decode(held.table.ruleset, new)
            self.put(
                held.extended(fold(held.table, records), records, rows.retries(new)), own=False
            )

    def forget(self, game_id: str) -> None:
        self._live.discard(game_id)

    def _peek(self, game_id: str) -> Folded | None:
        return self._live.get(game_id) or self._ended.get(game_id) or self._overtaking.get(game_id)

    async def _load(self, game_id: str) -> Folded:
        if not could_be_id(game_id):
            raise no_such_game()
        if game_id not in self._loading:
            self._loading[game_id] = asyncio.create_task(self._read(game_id))
        return await asyncio.shield(self._loading[game_id])

    async def _read(self, game_id: str) -> Folded:
        try:
            game = await self._lane.run(lambda: self._fold(game_id, self._log.read(game_id)))
            return self.put(game, own=False)
        finally:
            del self._loading[game_id]
            self._overtaking.pop(game_id, None)

    def _fold(self, game_id: str, stored: Sequence[bytes]) -> Folded:
        game = self._log.decode(game_id, stored)
        tables = [game.first]
        with reading(game_id):
            for start in range(1, len(game.records), _MILESTONE_RECORDS):
                tables.append(fold(tables[-1], game.records[start : start + _MILESTONE_RECORDS]))
        loaded = Folded(game.first, game.seed, milestones=tuple(tables[1:-1]))
        used = () if tables[-1].ended else rows.retries(stored)
        return loaded.extended(tables[-1], game.records[-1:], used)
