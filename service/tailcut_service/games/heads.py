"""Asking how far the database has got, so that no reply is older than an acknowledged write."""

import asyncio
import os
from collections.abc import Sequence

from tailcut_service.games.cache import GameCache
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.batcher import Batcher
from tailcut_service.runtime.health import StoreHealth
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.database import Heads, LastRow
from tailcut_service.store.errors import StoreError
from tailcut_service.store.migrations import FORMAT
from tailcut_service.store.store import Store


class HeadWatcher:
    """Asks the database for games' versions and for changed players, before every request.

    It asks only about the games that this server's own clients want, and callers who arrive
    together share one question. It stops the process if the log has lost rows that were read.
    """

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
        self._batcher = Batcher(self._ask, self._fail, largest=10_000, timeout_seconds=2.5)
        self._in_doubt = False
        self._newest = LastRow()
        self.games_checked = 0
        self.last_ruling = 0

    @property
    def position(self) -> int:
        """The log position of the last row that this process has heard of."""
        return self._newest.position

    def check(self, game_ids: Sequence[str] = ()) -> asyncio.Future[Heads]:
        """Give the heads at some moment after this call, by when changed players are not cached."""
        return self._batcher.submit(game_ids)

    def note(self, row: LastRow) -> None:
        """Remember a row of the log that this process has read or written, if it is the newest."""
        self._newest = max(self._newest, row)

    async def close(self) -> None:
        await self._reader.close()

    def _fail(self, error: Exception) -> None:
        self._in_doubt = True
        self._health.fail("reads", error)

    async def _ask(self, questions: Sequence[Sequence[str]]) -> list[Heads]:
        game_ids = list({game_id for question in questions for game_id in question})
        heads = await self._reader.read(game_ids, self._players.revision)
        if heads.format != str(FORMAT):
            raise StoreError(f"It is now in format {heads.format}. Upgrade this server.")
        if heads.reconnected or self._in_doubt:
            await self._require_same_log()
        self.games_checked += len(game_ids)
        self.note(heads.last)
        self._players.forget(heads.players)
        self.last_ruling = heads.last_ruling
        self._health.succeed("reads")
        return [heads] * len(questions)

    async def _require_same_log(self) -> None:
        """End the process if a restored backup or a lagging standby lacks rows that were shown.

        One more write from memory would leave a gap in a game.
        """
        if self._newest.position and not await self._threads.run(self._log.holds, self._newest):
            log.critical("The database has lost records that this server had read. Stopping.")
            os._exit(1)
        self._games.clear()  # A game may have been read since that row was.
        self._in_doubt = False
