"""Reading what other processes have added to cached games, many games to a query."""

import asyncio
from collections.abc import Sequence
from contextvars import Context

from tailcut_domain.table.state import fold
from tailcut_service.games.cache import CachedGame
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store import rows
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.log import Log

_GAMES_AT_ONCE = 100
_QUERIES_AT_ONCE = 2


class GameRefresher:
    def __init__(self, log: Log, threads: ThreadPool) -> None:
        self._log = log
        self._threads = threads
        self._wanted: dict[str, tuple[CachedGame, asyncio.Future[CachedGame]]] = {}
        self._reading: set[asyncio.Task[None]] = set()

    async def get(self, game: CachedGame) -> CachedGame:
        """The game with all that the log had at some moment after this call."""
        if game.table.id not in self._wanted:
            self._wanted[game.table.id] = game, asyncio.get_running_loop().create_future()
            self._reading = {task for task in self._reading if not task.done()}
            if len(self._reading) < _QUERIES_AT_ONCE:
                self._reading.add(asyncio.create_task(self._read(), context=Context()))
        return await asyncio.shield(self._wanted[game.table.id][1])

    async def _read(self) -> None:
        while batch := [self._wanted.pop(it) for it in list(self._wanted)[:_GAMES_AT_ONCE]]:
            results: Sequence[CachedGame | Exception]
            try:
                results = await self._threads.run(self._extend, [game for game, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, answer), result in zip(batch, results, strict=True):
                if isinstance(result, Exception):
                    answer.set_exception(result)
                    answer.exception()  # Whoever asked may have gone.
                else:
                    answer.set_result(result)

    def _extend(self, games: Sequence[CachedGame]) -> list[CachedGame | Exception]:
        stored = self._log.read_on({game.table.id: game.table.version for game in games})
        results: list[CachedGame | Exception] = []
        for game in games:
            try:
                new = self._log.continuation(game.table, game.seed, stored[game.table.id])
                with as_damage(game.table.id):
                    table = fold(game.table, new.records)
                    results.append(game.extended(table, new.records, rows.keys(new.rows)))
            except UnreadableGame as error:
                results.append(error)
        return results
