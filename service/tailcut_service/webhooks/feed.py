"""Turning notices into deliveries, exactly once for each webhook that wants them."""

from functools import partial

from tailcut_service.followers.follower import QUIET_ROWS, Batch, Effect, Follower
from tailcut_service.runtime.clock import Clock
from tailcut_service.store.deliveries import queue
from tailcut_service.store.players import WEBHOOKS_LOCK
from tailcut_service.store.store import Store


class WebhookFeed(Follower):
    """Queues a delivery for each notice and turn that has been stored beside the log."""

    name = WEBHOOKS_LOCK  # A follower commits under the lock of its name.
    subject = "Notices for webhooks"
    topics = ()
    batch_size = 5 * QUIET_ROWS

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._quiet_until = 0
        """The position up to which nothing is left to queue, which the tracking record may lag."""

    def effect(self, store: Store, batch: Batch) -> Effect | None:
        after = max(batch.start.notification_id, self._quiet_until)
        if store.webhooks.exist() and (arising := store.deliveries.arising(after, batch.reached)):
            return partial(queue, arising, self._clock.milliseconds())
        self._quiet_until = max(after, batch.reached)
        return None
