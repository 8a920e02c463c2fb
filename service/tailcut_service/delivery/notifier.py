"""Waking the clients who are waiting for a game or a turn."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from tailcut_service.delivery.channel import Channel, Subscription
from tailcut_service.games.cache import CachedGame
from tailcut_service.store.database import Listener, Topic
from tailcut_service.store.writes import Write

_CROWD = 16
"""A channel with more subscriptions than this is woken a few at a time."""
_WAKES_A_SECOND = 3_000
_REST_SECONDS = 0.002
_MOST_AT_ONCE = 256


class Notifier:
    """Keeps this server's waiting requests by topic, and wakes them when there is news.

    The repository, `Commands` and the Relay tell it of news. A game's players hear at once, and a
    crowd of viewers at a steady rate, so that no crowd holds up moves.
    """

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._channels: dict[Topic, Channel] = {}
        self._by_client: dict[str, set[Subscription]] = {}
        self._waking: dict[str, list[Subscription]] = {}
        self._crowds: deque[Iterator[Subscription]] = deque()
        """For each crowd, the subscriptions that have yet to be woken."""
        self._crowded = asyncio.Event()
        self._closed = False

    @contextmanager
    def subscribed(self, topic: Topic, client: str) -> Iterator[Subscription]:
        if (channel := self._channels.get(topic)) is None:
            channel = self._channels[topic] = Channel()
            self._listener.add(topic)
        subscription = channel.subscribe(client)
        self._by_client.setdefault(client, set()).add(subscription)
        if self._closed:
            subscription.close()
        try:
            yield subscription
        finally:
            channel.unsubscribe(subscription)
            self._by_client[client].remove(subscription)
            if not self._by_client[client]:
                del self._by_client[client]
            if not channel.size:
                del self._channels[topic]
                self._listener.remove(topic)

    def channel(self, topic: Topic) -> Channel | None:
        return self._channels.get(topic)

    def publish(self, game: CachedGame) -> None:
        channel = self._channels.get(Topic("game", game.table.id))
        if channel and channel.advance(game):
            self.wake(channel)

    def look_again(self, write: Write) -> None:
        """Have the Relay check on a write that failed, but may have been stored all the same."""
        for topic in (Topic("game", write.game), *(Topic("player", it) for it in write.players)):
            if topic in self._channels:
                self._listener.add(topic)

    def wake_players(self, write: Write) -> None:
        for player in write.players:
            if channel := self._channels.get(Topic("player", player)):
                self.wake(channel)

    def wake_client(self, client: str) -> None:
        """Wake this client's streams and long polls, a few at a time, to check their token."""
        if own := self._by_client.get(client):
            waking = self._waking.get(client)
            self._waking[client] = list(own)
            if waking is None:
                self._crowds.append(self._in_turn(client))
                self._crowded.set()

    def _in_turn(self, client: str) -> Iterator[Subscription]:
        while self._waking[client]:
            yield self._waking[client].pop()
        del self._waking[client]

    def wake(self, channel: Channel) -> None:
        """Wake a channel in the event loop's next round, after the mover's reply has gone out."""
        asyncio.get_running_loop().call_soon(self._wake, channel)

    def _wake(self, channel: Channel) -> None:
        """Wake a small channel whole. In a crowd, wake the players and queue the others."""
        if channel.size <= _CROWD:
            for subscriptions in channel.by_client.values():
                for subscription in subscriptions:
                    subscription.wake()
            return
        for chair in channel.game.table.chairs if channel.game else ():
            if own := channel.by_client.get(chair.player or ""):
                next(reversed(own)).wake()
        if (crowd := channel.rouse()) is not None:
            self._crowds.append(crowd)
            self._crowded.set()

    async def run(self) -> None:
        """Wake the queued crowds in turn at a steady rate, so that moves get their time too."""
        loop = asyncio.get_running_loop()
        while True:
            await self._crowded.wait()
            rested = loop.time()
            await asyncio.sleep(_REST_SECONDS)
            wakes = min(_MOST_AT_ONCE, int((loop.time() - rested) * _WAKES_A_SECOND) + 1)
            while wakes and self._crowds:
                if subscription := next(crowd := self._crowds.popleft(), None):
                    subscription.wake()
                    self._crowds.append(crowd)
                    wakes -= 1
            if not self._crowds:
                self._crowded.clear()

    def close(self) -> None:
        """End every waiting request, and any that comes later, because the server is stopping."""
        self._closed = True
        for channel in self._channels.values():
            channel.close()
