"""The write path: load, decide, append."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from tailcut_domain.messages import Move
from tailcut_domain.refusal import Refusal
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service import metrics
from tailcut_service.clock import now
from tailcut_service.live.cache import Cache, Folded
from tailcut_service.live.follower import Follower
from tailcut_service.live.history import History
from tailcut_service.live.writer import Writer
from tailcut_service.store import rows
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.rows import Retry

_MOST_ATTEMPTS = 50


class Games:
    def __init__(self, cache: Cache, writer: Writer, follower: Follower, history: History) -> None:
        self._cache = cache
        self._writer = writer
        self._follower = follower
        self._history = history
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def create(
        self, game_id: str, draw_up: Callable[[], Draft], retry: Retry | None = None
    ) -> Table:
        """Store a new game. With a key the id is derived from it, so the game may exist already."""
        async with self._lock(game_id):
            if retry and (first := await self._first_creation(game_id, retry)):
                return first
            draft = draw_up()
            if await self._commit(Folded(draft.table, draft.seed), draft, retry):
                return draft.table
            await self._follower.sync()
            if retry and (first := await self._first_creation(game_id, retry)):
                return first
        raise Unavailable("The new game's id was taken.")

    async def change(
        self, game_id: str, decide: Callable[[Draft], None], retry: Retry | None = None
    ) -> Table:
        """Store what `decide` adds to the game, deciding again if another process gets in first."""
        async with self._lock(game_id):
            for _ in range(_MOST_ATTEMPTS):
                game = await self._cache.get(game_id)
                if retry and (first := await self._first_answer(game, retry)):
                    return first
                draft = Draft(game.table, game.seed, now())
                decide(draft)
                if not draft.records or await self._commit(game, draft, retry):
                    return draft.table
                await self._follower.sync()
        raise Unavailable("Too many others are writing to this game.")

    def _lock(self, game_id: str) -> asyncio.Lock:
        return self._locks.setdefault(game_id, asyncio.Lock())

    async def _commit(self, base: Folded, draft: Draft, retry: Retry | None) -> bool:
        def publish() -> None:
            used = [retry] if retry else []
            self._cache.put(base.extended(draft.table, draft.records, used), own=True)
            metrics.RECORDS.inc(len(draft.records))
            metrics.MOVES.inc(sum([isinstance(record.event, Move) for record in draft.records]))

        write = rows.encode(draft.table.id, draft.records, draft.seed, retry)
        return await self._writer.commit(write, publish)

    async def _first_creation(self, game_id: str, retry: Retry) -> Table | None:
        try:
            game = await self._cache.get(game_id)
        except Refusal:
            return None
        # An imported game has lost its keys, but its id still shows that this key made it.
        return await self._first_answer(game, retry) or game.table

    async def _first_answer(self, game: Folded, retry: Retry) -> Table | None:
        """The game as the first request with this key left it, if there was one."""
        if not game.may_know(retry):
            return None
        for earlier, version in (await self._history.retries(game.table)).items():
            if earlier == retry:
                return await self._history.at(game, version)
            if earlier.key == retry.key:
                raise Refusal(
                    "idempotency_key_reused",
                    "You used this Idempotency-Key for a different request. Use a new key.",
                )
        return None
