"""Asking how far the database has got, so that no reply is older than an acknowledged write."""

import asyncio
import os
from collections.abc import Iterable
from contextvars import Context

from tailcut_service.games.cache import GameCache
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.database import Heads
from tailcut_service.store.errors import StoreError
from tailcut_service.store.migrations import FORMAT
from tailcut_service.store.store import Store


class HeadWatcher:
    """It asks only about the games that this server's own clients want."""

    def __init__(
        self,
        store: Store,
        threads: ThreadPool,
        games: GameCache,
        players: PlayerCache,
        health: StoreHealth,
    ) -> None:
        self._log = store.log
        self._reader = store.database.head_reader()
        self._threads = threads
        self._games = games
        self._players = players
        self._health = health
        self._wanted: list[str] = []
        self._waiting: list[asyncio.Future[Heads]] = []
        self._asking: asyncio.Task[None] | None = None
        self._in_doubt = False
        self._newest = 0, b""
        self.games_checked = 0

    @property
    def position(self) -> int:
        """That of the last row that this process has heard of."""
        return self._newest[0]

    def check(self, game_ids: Iterable[str] = ()) -> asyncio.Future[Heads]:
        """The heads at some moment after this call, by when changed players have left the cache.

        Callers who arrive together share one question to the database.
        """
        answer: asyncio.Future[Heads] = asyncio.get_running_loop().create_future()
        self._wanted += game_ids
        self._waiting.append(answer)
        if self._asking is None:
            self._asking = asyncio.create_task(self._answer_waiting(), context=Context())
        return answer

    def note_row(self, position: int, state: bytes) -> None:
        if position > self._newest[0]:
            self._newest = position, state

    async def close(self) -> None:
        if self._asking is not None:
            self._asking.cancel()
        await self._reader.close()

    async def _answer_waiting(self) -> None:
        while self._waiting:
            wanted, waiting, self._wanted, self._waiting = self._wanted, self._waiting, [], []
            try:
                heads = await self._ask(list(set(wanted)))
            except Exception as error:
                self._in_doubt = True
                self._health.fail("reads", error)
                waiting, self._wanted, self._waiting = waiting + self._waiting, [], []
                for caller in waiting:
                    if not caller.done():
                        caller.set_exception(error)
            else:
                for caller in waiting:
                    if not caller.done():
                        caller.set_result(heads)
        self._asking = None

    async def _ask(self, game_ids: list[str]) -> Heads:
        heads = await self._reader.read(game_ids, self._players.revision)
        if heads.format != str(FORMAT):
            raise StoreError(f"It is now in format {heads.format}. Upgrade this server.")
        if heads.reconnected or self._in_doubt:
            await self._require_same_log()
        self.games_checked += len(game_ids)
        self.note_row(heads.position, heads.last_row)
        self._players.forget(heads.players)
        self._health.succeed("reads")
        return heads

    async def _require_same_log(self) -> None:
        """A restored backup or a lagging standby lacks rows that clients have been shown.

        One more write from memory would leave a gap in a game, so the process ends at once.
        """
        position, expected = self._newest
        if position:
            found = await self._threads.run(self._log.tail, position - 1, 1, position)
            if [row.state or b"" for row in found] != [expected]:
                log.critical("The database has lost records that this server had read. Stopping.")
                os._exit(1)
        self._games.clear()  # One may have been read since that row was.
        self._in_doubt = False
