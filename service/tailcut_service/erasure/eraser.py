"""Carrying out an erasure: at once for the request, and again when the log is followed."""

import asyncio
from functools import partial
from typing import cast

from eventsourcing.persistence import Notification

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import Instant, instant, later
from tailcut_service.erasure.departures import Departure, Departures
from tailcut_service.followers.follower import Batch, Effect, Follower
from tailcut_service.games.commands import Commands
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError, UnreadableGame
from tailcut_service.store.notices import drop_notices_of
from tailcut_service.store.store import Store

_GAMES_AT_ONCE = 16
_SETTLING_SECONDS = 30


class Eraser(Follower):
    """Erases accounts, and takes their players out of unfinished games.

    A request records a Departure and does the work at once. Half a minute later the follower does
    it all again, which covers a crash and any join that was under way.
    """

    name = "erasure"
    subject = "Erasures"
    topics = (Departure.Created.TOPIC,)
    batch_size = 100

    def __init__(
        self,
        departures: Departures,
        commands: Commands,
        heads: HeadWatcher,
        queue: FairQueue,
        clock: Clock,
    ) -> None:
        self._departures = departures
        self._commands = commands
        self._heads = heads
        self._queue = queue
        self._clock = clock

    async def erase(self, player: str) -> None:
        await self._queue.run(lambda _: self._departures.record(player, self._clock.now()))
        await self._queue.run(_erase, player)
        try:
            await self._withdraw(player)
        except StoreError as error:  # The token is gone, so the request could not be repeated.
            log.warning("An erased player's games are left for later. %s", error)

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        at = instant(self._event(notification).timestamp)
        return now if at > now else later(at, _SETTLING_SECONDS)

    async def act(self, batch: Batch) -> None:
        for notification in batch.notifications:
            await self._queue.run(_erase, player := self._event(notification).player)
            await self._withdraw(player)

    def effect(self, store: Store, batch: Batch) -> Effect:
        return partial(drop_notices_of, [self._event(it).player for it in batch.notifications])

    def _event(self, notification: Notification) -> Departure.Created:
        return cast(Departure.Created, self._departures.mapper.to_domain_event(notification))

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


def _erase(store: Store, player: str) -> None:
    store.players.erase(player)
