"""Erasing an account, so that nobody is left waiting for its player."""

import asyncio
from contextlib import suppress

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_service.games.commands import Commands
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.errors import StoreError, UnreadableGame

_GAMES_AT_ONCE = 16
_SETTLING_SECONDS = 30


class Erasure:
    def __init__(
        self, commands: Commands, heads: HeadWatcher, queue: FairQueue, clock: Clock
    ) -> None:
        self._commands = commands
        self._heads = heads
        self._queue = queue
        self._clock = clock

    async def erase(self, player: str) -> None:
        await self._queue.run(lambda store: store.players.erase(player, self._clock.now()))
        with suppress(StoreError):  # The token is gone, so the request could not be repeated.
            await self._withdraw(player)

    async def finish(self) -> None:
        """Go over erased players' games again, after a crash or a join that was under way."""
        before = later(self._clock.now(), -_SETTLING_SECONDS)
        for player in await self._queue.run(lambda store: store.players.departures(before)):
            await self._withdraw(player)
            await self._queue.run(lambda store, gone: store.players.departed(gone), player)

    async def _withdraw(self, player: str) -> None:
        def decide(draft: Draft) -> None:
            draft.append(seating.withdraw(draft.table, player, draft.seed))

        game_ids = await self._queue.run(lambda store: store.live_games.involving(player))
        for start in range(0, len(game_ids), _GAMES_AT_ONCE):
            some = game_ids[start : start + _GAMES_AT_ONCE]
            versions = (await self._heads.check(some)).games
            changes = [self._commands.change(it, versions[it], decide) for it in some]
            for result in await asyncio.gather(*changes, return_exceptions=True):
                if isinstance(result, BaseException) and not isinstance(result, UnreadableGame):
                    raise result
