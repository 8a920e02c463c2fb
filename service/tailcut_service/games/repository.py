"""Games by their ids: from the cache, brought up to date from the log."""

from collections.abc import Callable

from tailcut_service.games.cache import CachedGame, GameCache
from tailcut_service.games.refresher import GameRefresher
from tailcut_service.runtime.fair_queue import FairQueue, Readers, current_client
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.log import Entry, Log, no_such_game
from tailcut_service.store.store import Store


class GameRepository:
    """Gives the game for an id, never older than the version that the caller has heard of.

    It loads games into the cache, catches up with other processes' writes, and publishes each new
    state to the game's viewers.
    """

    def __init__(
        self,
        log: Log,
        cache: GameCache,
        threads: ThreadPool,
        lookups: FairQueue,
        readers: Readers,
        publish: Callable[[CachedGame], None],
    ) -> None:
        self._cache = cache
        self._refresher = GameRefresher(log, threads)
        self._lookups = lookups
        self._readers = readers
        self._publish = publish
        self._loading = Gates()

    async def get(self, game_id: str, version: int) -> CachedGame:
        """Return the game at this version or a later one. Version 0 means no such game."""
        if not version:
            raise no_such_game()
        game = self._cache.get(game_id) or await self._load(game_id)
        return game if game.table.version >= version else await self.catch_up(game)

    async def at_least(self, game: CachedGame, version: int) -> CachedGame:
        """Return a game that the caller holds, brought up to this version or a later one."""
        game = self._cache.put(game)
        return game if game.table.version >= version else await self.catch_up(game)

    async def catch_up(self, game: CachedGame) -> CachedGame:
        """Return the game with every record that the log has now."""
        return self.put(await self._refresher.get(game))

    def put(self, game: CachedGame) -> CachedGame:
        """Take in a committed state, and return the newest that is known."""
        if (newest := self._cache.put(game)) is game:
            self._publish(game)
        return newest

    async def _load(self, game_id: str) -> CachedGame:
        """Read a game from the log. One client's requests share a load, but no two clients'."""
        async with self._loading[current_client.get(), game_id]:
            if cached := self._cache.get(game_id):
                return cached
            found = await self._lookups.run(_load_if_live, game_id)
            if isinstance(found, Entry):  # No play waits for an ended game.
                found = await self._readers.sized(found.version).run(_load, game_id)
            return self.put(found)


def _load(store: Store, game_id: str) -> CachedGame:
    return CachedGame.of(store.log.game(game_id))


def _load_if_live(store: Store, game_id: str) -> CachedGame | Entry:
    if (last := store.log.last(game_id)) is None:
        raise no_such_game()
    return last if last.topic == "GameEnded" else _load(store, game_id)
