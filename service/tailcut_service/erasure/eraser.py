"""Carrying out an erasure: at once for the request, and again when the log is followed."""

from functools import partial
from typing import cast

from eventsourcing.persistence import Notification

from tailcut_domain.table.records import Instant, instant
from tailcut_service.erasure.departures import Departure, Departures
from tailcut_service.followers.follower import Batch, Effect, Follower, after_delay
from tailcut_service.games.commands import Commands
from tailcut_service.games.withdrawal import withdraw
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError
from tailcut_service.store.notices import drop_notices_of
from tailcut_service.store.store import Store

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
        queue: FairQueue,
        clock: Clock,
    ) -> None:
        self._departures = departures
        self._commands = commands
        self._queue = queue
        self._clock = clock

    async def erase(self, player: str) -> None:
        await self._queue.run(lambda _: self._departures.record(player, self._clock.now()))
        await self._queue.run(_erase, player)
        try:
            await withdraw(player, self._commands, self._queue)
        except StoreError as error:  # The token is gone, so the request could not be repeated.
            log.warning("An erased player's games are left for later. %s", error)

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        return after_delay(instant(self._event(notification).timestamp), _SETTLING_SECONDS, now)

    async def act(self, batch: Batch) -> None:
        for notification in batch.notifications:
            await self._queue.run(_erase, player := self._event(notification).player)
            await withdraw(player, self._commands, self._queue)

    def effect(self, store: Store, batch: Batch) -> Effect:
        return partial(drop_notices_of, [self._event(it).player for it in batch.notifications])

    def _event(self, notification: Notification) -> Departure.Created:
        return cast(Departure.Created, self._departures.mapper.to_domain_event(notification))


def _erase(store: Store, player: str) -> None:
    store.players.erase(player)
