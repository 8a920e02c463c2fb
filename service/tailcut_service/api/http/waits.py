"""Long polls and streams: requests that are held open."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeVar

from tailcut_service.api.http.context import RequestContext
from tailcut_service.delivery.channel import Subscription
from tailcut_service.delivery.notifier import Notifier
from tailcut_service.runtime import metrics
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.database import Topic

T = TypeVar("T")


class Waits:
    """The one way for routes to open a stream or a long poll.

    Each wait is subscribed to its topic, counted against the client's quota and shown in the
    metrics for exactly as long as the wait is open.
    """

    def __init__(self, notifier: Notifier, quotas: Quotas) -> None:
        self._notifier = notifier
        self._quotas = quotas

    @contextmanager
    def open(self, topic: Topic, kind: Literal["stream", "long_poll"]) -> Iterator[Subscription]:
        client = current_client.get()
        with (
            self._quotas.waiting(client),
            self._notifier.subscribed(topic, client) as subscription,
            metrics.OPEN_WAITS.labels(kind).track_inprogress(),
        ):
            yield subscription


async def hold(
    request: RequestContext,
    subscription: Subscription,
    seconds: float,
    look: Callable[[], Awaitable[T]],
    enough: Callable[[T], object],
) -> T:
    """Call `look` now and at each wake; return its result once `enough` or after `seconds`."""
    subscription.set_alarm(seconds)
    while True:
        seen = await look()
        if request.auth.in_doubt:
            await request.auth.account()
        if enough(seen) or subscription.overdue or subscription.closed:
            return seen
        await subscription.wait()
