"""Reading what other processes have added to cached games, many games to a query."""

from collections.abc import Sequence

from tailcut_domain.table.state import fold
from tailcut_service.games.cache import CachedGame
from tailcut_service.runtime.batcher import Batcher
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store import rows
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.log import Log


class GameRefresher:
    """Brings cached games up to date with the log, for the GameRepository."""

    def __init__(self, log: Log, threads: ThreadPool) -> None:
        self._log = log
        self._batcher = Batcher[CachedGame, CachedGame | UnreadableGame](
            lambda games: threads.run(self._extend, games), largest=100, timeout_seconds=4
        )

    async def get(self, game: CachedGame) -> CachedGame:
        """Return the game with all that the log had at some moment after this call."""
        if isinstance(result := await self._batcher.submit(game), UnreadableGame):
            raise result
        return result

    def _extend(self, games: Sequence[CachedGame]) -> list[CachedGame | UnreadableGame]:
        wanted = {game.table.id: game for game in games}
        stored = self._log.read_on({it: game.table.version for it, game in wanted.items()})
        results: dict[str, CachedGame | UnreadableGame] = {}
        for game_id, game in wanted.items():
            try:
                new = self._log.continuation(game.table, game.seed, stored[game_id])
                with as_damage(game_id):
                    table = fold(game.table, new.records)
                results[game_id] = game.extended(table, new.records, rows.keys(new.rows))
            except UnreadableGame as error:
                results[game_id] = error
        return [results[game.table.id] for game in games]
