"""The write path: load, decide, append."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from tailcut_domain.messages import Move
from tailcut_domain.refusal import Refusal
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.games.cache import CachedGame
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.games.history import History
from tailcut_service.games.repository import GameRepository
from tailcut_service.games.writer import Writer
from tailcut_service.runtime import metrics
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.errors import Unavailable, UnreadableGame
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.store.writes import LiveGame, Write

_MOST_ATTEMPTS = 50
_GAMES_AT_ONCE = 16
_GAME_BYTES, _RECORD_BYTES, _KEY_BYTES = 3_000, 30, 20
"""About what each takes for good, once the game is packed, with its share of the read models."""


def key_reused() -> Refusal:
    detail = "You used this Idempotency-Key for a different request. Use a new key."
    return Refusal("idempotency_key_reused", detail)


class Commands:
    """Makes every change to a game, for requests, the Scheduler, matchmaking and erasure.

    It loads the game, lets the caller decide under the game's lock, and commits through the Writer.
    If another process wrote first it decides again, and a repeated key gets its first answer.
    """

    def __init__(
        self,
        games: GameRepository,
        history: History,
        heads: HeadWatcher,
        writer: Writer,
        clock: Clock,
        quotas: Quotas,
        wake_players: Callable[[Write], None],
    ) -> None:
        self._games = games
        self._history = history
        self._heads = heads
        self._writer = writer
        self._clock = clock
        self._quotas = quotas
        self._locks = Gates()
        self._wake_players = wake_players
        self.bots_due: asyncio.Queue[LiveGame] = asyncio.Queue()
        """The games that a write has left waiting for a bot, for the Scheduler to take."""

    async def create(
        self, game_id: str, new_draft: Callable[[str], Awaitable[Draft]], key: IdempotencyKey | None
    ) -> Table:
        """Store a new game, or return the one that an earlier request with the same key made."""
        async with self._locks[game_id]:
            if key and (first := await self._first_creation(game_id, key)):
                return first
            if table := await self._store_new(await new_draft(self._clock.now()), key):
                return table
            if key and (first := await self._first_creation(game_id, key)):
                return first
        raise Unavailable("The new game's id was taken.")

    async def create_or_change(
        self,
        game_id: str,
        new_draft: Callable[[str], Awaitable[Draft]],
        decide: Callable[[Draft], None],
        key: IdempotencyKey | None,
    ) -> Table:
        """Create a game whose id several callers derive, or change it if another came first."""
        while not (version := (await self._heads.check([game_id])).games[game_id]):
            draft = await new_draft(self._clock.now())
            async with self._locks[game_id]:
                if table := await self._store_new(draft, key):
                    return table
        return await self.change(game_id, version, decide, key)

    async def _store_new(self, draft: Draft, key: IdempotencyKey | None) -> Table | None:
        stored = await self._commit(CachedGame(draft.table, draft.seed), draft, key, draft.now)
        return draft.table if stored else None

    async def change(
        self,
        game_id: str,
        version: int,
        decide: Callable[[Draft], None],
        key: IdempotencyKey | None = None,
    ) -> Table:
        """Store what `decide` adds to the game, deciding again if another process gets in first.

        What can wait in the caller's own line is done outside the lock, which others need.
        """
        for _ in range(_MOST_ATTEMPTS):
            seen = await self._games.get(game_id, version)
            if key and seen.may_know(key) and (first := await self._first_answer(seen, key)):
                return first
            async with self._locks[game_id]:
                game = self._games.put(seen)
                if key and game.table.version > seen.table.version and game.may_know(key):
                    continue
                draft = Draft(game.table, game.seed, now := self._clock.now())
                decide(draft)
                if not draft.records or await self._commit(game, draft, key, now):
                    return draft.table
                await self._games.catch_up(game)
        raise Unavailable("Too many others are writing to this game.")

    def _commit(
        self, base: CachedGame, draft: Draft, key: IdempotencyKey | None, now: str
    ) -> Awaitable[bool]:
        write = Write.of(draft, key, now)
        is_new, client = draft.records[0].version == 1, current_client.get()
        size = is_new * _GAME_BYTES + len(draft.records) * _RECORD_BYTES + bool(key) * _KEY_BYTES
        self._quotas.stored(client or draft.table.setup.creator, size)

        def publish() -> None:
            self._games.put(base.extended(draft.table, draft.records, [key] if key else ()))
            self._wake_players(write)
            if write.live and write.live.waits_for in ("bot", "bots_alone"):
                self.bots_due.put_nowait(write.live)
            metrics.RECORDS.inc(len(draft.records))
            if not is_new:  # A fork's first moves are inherited.
                metrics.MOVES.inc(sum([isinstance(it.event, Move) for it in draft.records]))

        return self._writer.commit(write, publish)

    async def change_each(self, game_ids: Sequence[str], decide: Callable[[Draft], None]) -> None:
        """Make a change to each of some games, a few at a time, passing over unreadable ones."""
        for start in range(0, len(game_ids), _GAMES_AT_ONCE):
            some = game_ids[start : start + _GAMES_AT_ONCE]
            versions = (await self._heads.check(some)).games
            changes = [self.change(it, versions[it], decide) for it in some]
            for result in await asyncio.gather(*changes, return_exceptions=True):
                if isinstance(result, BaseException) and not isinstance(result, UnreadableGame):
                    raise result

    async def find(self, game_id: str) -> CachedGame | None:
        """Return the game with this id, or None if there is no such game yet."""
        version = (await self._heads.check([game_id])).games[game_id]
        return await self._games.get(game_id, version) if version else None

    async def _first_creation(self, game_id: str, key: IdempotencyKey) -> Table | None:
        if (game := await self.find(game_id)) is None:
            return None
        # An imported game has lost its keys, but its id still shows that this key made it.
        return await self._first_answer(game, key) or game.table

    async def _first_answer(self, game: CachedGame, key: IdempotencyKey) -> Table | None:
        """Return the game as the first request with this key left it, or None for a new key."""
        if (found := await self._history.use_of(game, key)) is None:
            return None
        earlier, version = found
        if earlier != key:
            raise key_reused()
        return await self._history.at(game, version)
