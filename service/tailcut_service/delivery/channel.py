"""The requests that wait for news of one topic, and the encodings that they share."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from tailcut_domain.seats import Viewer
from tailcut_domain.table.records import Record
from tailcut_projections.game import card_viewer, record_for
from tailcut_service.games.cache import CachedGame

_RECENT_RECORDS = 8
_RECENT_RECORDS_IN_A_CROWD = 1_024
_encode = msgspec.json.Encoder().encode


class Subscription:
    """A stream's or long poll's wait for news on a channel.

    A subscription holds only a flag that there is news, so a slow reader cannot make it grow.
    """

    __slots__ = ("_alarm", "_sleeper", "_woken", "channel", "client", "closed", "overdue")

    def __init__(self, channel: "Channel", client: str) -> None:
        self.channel = channel
        self.client = client
        self.closed = False
        self.overdue = False
        self._woken = False
        self._sleeper: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def wake(self) -> None:
        self._woken = True
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)

    def set_alarm(self, seconds: float) -> None:
        """Wake the request after this many seconds even with no news, and mark it `overdue`."""
        self._cancel_alarm()
        self.overdue = False
        self._alarm = asyncio.get_running_loop().call_later(seconds, self._time_up)

    def close(self) -> None:
        self.closed = True
        self._cancel_alarm()
        self.wake()

    async def wait(self) -> None:
        """Sleep until woken, or return at once if that has happened since the last wait."""
        if not self._woken:
            self._sleeper = asyncio.get_running_loop().create_future()
            await self._sleeper
        self._woken = False

    def _time_up(self) -> None:
        self.overdue = True
        self.wake()

    def _cancel_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()


class Channel:
    """The subscriptions to one topic, with a game's newest state and records for them to share."""

    __slots__ = ("_again", "_recent", "_rousing", "by_client", "game", "size", "views")

    def __init__(self) -> None:
        self.by_client: dict[str, dict[Subscription, None]] = {}
        self.size = 0
        self.game: CachedGame | None = None
        """A game's newest state, kept here whatever the cache forgets."""
        self.views: dict[Viewer, tuple[int, bytes]] = {}
        """The newest state as JSON for each viewer, with the revision of the players' names."""
        self._recent: deque[tuple[Record, dict[Viewer, bytes]]] = deque()
        self._rousing = self._again = False

    def subscribe(self, client: str) -> Subscription:
        subscription = Subscription(self, client)
        self.by_client.setdefault(client, {})[subscription] = None
        self.size += 1
        return subscription

    def unsubscribe(self, subscription: Subscription) -> None:
        subscription.close()
        self.size -= 1
        del self.by_client[subscription.client][subscription]
        if not self.by_client[subscription.client]:
            del self.by_client[subscription.client]

    def close(self) -> None:
        for subscriptions in self.by_client.values():
            for subscription in subscriptions:
                subscription.close()

    def advance(self, game: CachedGame) -> bool:
        """Take in a state of the channel's game, and return whether it is newer than the last."""
        known = self.game.table.version if self.game else 0
        if (new := game.table.version - known) <= 0:
            return False
        if new > len(game.latest):
            self._recent.clear()
        self.game, self.views = game, {}
        self._recent.extend([(record, {}) for record in game.latest[-new:]])
        most = _RECENT_RECORDS_IN_A_CROWD if self._rousing else max(new, _RECENT_RECORDS)
        while len(self._recent) > most:
            self._recent.popleft()
        return True

    def records(self, game: CachedGame, viewer: Viewer, after: int) -> Sequence[bytes] | None:
        """Return the records past a version as JSON, or None if the channel lacks some."""
        behind = game.table.version - after
        if game is not self.game or behind > len(self._recent):
            return None
        found, viewer = [], card_viewer(game.table, viewer)
        for record, encoded in islice(reversed(self._recent), max(behind, 0)):
            if viewer not in encoded:
                encoded[viewer] = _encode(record_for(game.table, record, viewer))
            found.append(encoded[viewer])
        return found[::-1]

    def rouse(self) -> Iterator[Subscription] | None:
        """Return the subscriptions to wake, or None if a round is under way and will repeat."""
        self._again = True
        if self._rousing:
            return None
        self._rousing = True
        return self._rounds()

    def _rounds(self) -> Iterator[Subscription]:
        while self._again:
            self._again = False
            # Clients take turns, so that one with many subscriptions is the only one to wait.
            turns = deque(iter(list(it)) for it in self.by_client.values())
            while turns:
                if subscription := next(own := turns.popleft(), None):
                    turns.append(own)
                    yield subscription
        self._rousing = False
