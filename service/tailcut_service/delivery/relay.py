"""Passing on what other processes write, to the clients of this one who are waiting for it."""

import asyncio
from collections.abc import Collection

from tailcut_service.delivery.notifier import Notifier
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.games.repository import GameRepository
from tailcut_service.runtime.logs import log
from tailcut_service.store.database import Listener, Topic
from tailcut_service.store.errors import StoreError, UnreadableGame

_RETRY_SECONDS = 0.25


class Relay:
    """Hears of other processes' writes from the Listener, reads them, and tells the Notifier."""

    def __init__(
        self, listener: Listener, heads: HeadWatcher, games: GameRepository, notifier: Notifier
    ) -> None:
        self._listener = listener
        self._heads = heads
        self._games = games
        self._notifier = notifier

    async def run(self) -> None:
        failing = False
        changed: Collection[Topic] = ()
        try:
            while True:
                try:
                    changed = changed or await self._listener.changed()
                    await self._pass_on(changed)
                    changed, failing = (), False
                except StoreError as error:
                    if not failing:
                        log.warning(
                            "Waiting clients cannot hear of other servers' moves. %s", error
                        )
                    failing = True
                    await asyncio.sleep(_RETRY_SECONDS)
        finally:
            await self._listener.close()

    async def _pass_on(self, topics: Collection[Topic]) -> None:
        game_ids = [topic.id for topic in topics if topic.kind == "game"]
        heads = await self._heads.check(game_ids)  # This also learns of revoked tokens.
        for topic in topics:
            if topic.kind == "player" and (channel := self._notifier.channel(topic)):
                self._notifier.wake(channel)
        updates = [self._update(game_id, heads.games[game_id]) for game_id in game_ids]
        for failure in await asyncio.gather(*updates, return_exceptions=True):
            if failure is not None:
                raise failure

    async def _update(self, game_id: str, version: int) -> None:
        channel = self._notifier.channel(Topic("game", game_id))
        if channel and channel.game and channel.game.table.version < version:
            try:
                self._notifier.publish(await self._games.at_least(channel.game, version))
            except UnreadableGame:  # Its clients are told why when they ask again.
                channel.close()
