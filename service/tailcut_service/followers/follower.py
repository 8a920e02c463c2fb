"""What a follower is, and the steps that take one through the log exactly once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from eventsourcing.persistence import Notification, Tracking

from tailcut_domain.table.records import Instant, later
from tailcut_service.runtime import metrics
from tailcut_service.store.errors import StoreError, Unavailable, UnreadableGame
from tailcut_service.store.sql import READ_MODEL_PREFIX, Sql
from tailcut_service.store.store import Store

QUIET_ROWS = 2_000
"""A follower that is being fed never rests further behind the log than this many positions."""

_AHEAD = 2**62

Effect = Callable[[Sql], object]
"""What a batch changes in the database. It may be pickled, having been worked out in a worker."""


class Batch(NamedTuple):
    """The notifications that take a follower from its tracking record to a later position."""

    start: Tracking
    notifications: Sequence[Notification]
    reached: int
    resume_at: Instant | None = None
    """When the next notification falls due, if the batch stops short of one that is not yet."""


class Follower(ABC):
    """A reaction to some types of event, which takes effect once however many servers run it.

    A subclass names the topics and works out a batch's effect. The effect commits together with
    the tracking record, and only if no other process has moved that record meanwhile. A follower
    whose batches are not all light is pickled for a worker process.
    """

    name: str
    subject: str
    """A plural for the log's sentences, as in "Erasures fail." and "Erasures work again."."""
    topics: Sequence[str]
    """The types of event to follow. Never name a move's, since those rows are packed away.

    A follower that names none gets batches of `batch_size` positions with no notifications, and
    reads for those positions the tables that commit with the log.
    """
    batch_size: int

    @abstractmethod
    def effect(self, store: Store, batch: Batch) -> Effect | None:
        """Work out what the batch changes, and write nothing. An error stalls the follower."""

    def concerns(self, batch: Batch) -> bool:
        """Return whether the batch may have an effect."""
        return bool(batch.notifications or not self.topics)

    async def act(self, batch: Batch) -> None:  # noqa: B027
        """Do in a server, before the commit, what no transaction can hold. It may be repeated."""

    def tracking(self, store: Store) -> Tracking:
        """Return the follower's tracking record, which is created at the start of the log."""
        with store.database.reading() as sql:
            position = sql.tracked().get(self.name)
        if position is None:
            with store.database.transaction(lock=self.name) as sql:
                sql.track(Tracking(self.name, position := 0))
        return Tracking(self.name, position)

    def fitting(
        self, store: Store, notifications: Sequence[Notification]
    ) -> Sequence[Notification]:
        """Return as many of the first notifications as one batch should hold, and at least one."""
        return notifications

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        """Return the time before which a notification, and all that follow it, must wait."""
        return now

    def is_light(self, batch: Batch, is_far_behind: bool) -> bool:
        """Return whether to work out the effect in a server's thread, and not in a worker."""
        return True

    def report_lag(self, positions: int) -> None:
        metrics.FOLLOWER_LAG.labels(self.name).set(positions)


def after_delay(at: Instant, seconds: float, now: Instant) -> Instant:
    """Return when an event falls due. One from far in the future must not hold up the rest."""
    return due if (due := later(at, seconds)) <= later(now, 2 * seconds) else now


def next_batch(store: Store, follower: Follower, head: int, now: Instant) -> Batch:
    """Read on from the follower's tracking record, up to the position `head` at most."""
    start = follower.tracking(store)
    if start.notification_id >= head:
        _require_within_the_log(store, start)
        return Batch(start, (), start.notification_id)
    if not follower.topics:
        return Batch(start, (), min(head, start.notification_id + follower.batch_size))
    found = store.recorder.select_notifications(
        start.notification_id + 1, follower.batch_size, head, follower.topics
    )
    taken = follower.fitting(store, found) if found else found
    for index, notification in enumerate(taken):
        if (due := follower.due_at(notification, now)) > now:
            return Batch(start, taken[:index], notification.id - 1, due)
    is_all = len(taken) == len(found) < follower.batch_size
    return Batch(start, taken, head if is_all else taken[-1].id)


def work_out(store: Store, follower: Follower, batch: Batch) -> Effect | None:
    """Return the batch's effect, or None if it has been overtaken and so will not be committed."""
    try:
        return follower.effect(store, batch)
    except (Unavailable, UnreadableGame):
        raise
    except StoreError:  # A rebuild may have dropped the tables that were being read.
        with store.database.reading() as sql:
            if _is_current(sql, batch.start):
                raise
        return None


def commit(store: Store, batch: Batch, effect: Effect | None) -> int:
    """Store the effect with the tracking record, and return the position that is now covered."""
    name, position = batch.start.application_name, batch.start.notification_id
    if not (batch.notifications or effect) and batch.reached - position < QUIET_ROWS:
        return batch.reached  # Looking again is cheaper than a commit.
    with store.database.transaction(lock=name) as sql:
        # Tracking accepts any step forward, so it alone would let two batches overlap.
        if not _is_current(sql, batch.start):
            return position
        if effect:
            effect(sql)
        sql.track(Tracking(name, batch.reached))
    return batch.reached


def catch_up(store: Store, follower: Follower, now: Instant = "") -> Iterator[int]:
    """Take a follower to the log's present end in this thread, and yield each position reached."""
    head, reached = store.log.head(), -1
    while reached < head:
        batch = next_batch(store, follower, head, now)
        effect = work_out(store, follower, batch) if follower.concerns(batch) else None
        yield (reached := commit(store, batch, effect))


def rewind(store: Store, follower: Follower) -> None:
    """Send a follower back to the start of the log. Its effects must bear being repeated."""
    with store.database.transaction(lock=follower.name) as sql:
        sql.untrack(follower.name)


def rewind_those_ahead(store: Store) -> None:
    """Rewind each follower that is ahead of the log, except read models, which are built anew."""
    with store.database.reading() as sql:
        ahead = [name for name, position in sql.tracked().items() if is_ahead(sql, position)]
    for name in ahead:
        if not name.startswith(READ_MODEL_PREFIX):
            with store.database.transaction(lock=name) as sql:
                sql.untrack(name)


def is_ahead(sql: Sql, position: int) -> bool:
    """Return whether the log has never given out this position, and so will give it out again."""
    return bool(position > (sql.run(sql.dialect.last_position)[0][0] or 0))


def _is_current(sql: Sql, tracking: Tracking) -> bool:
    return sql.tracked().get(tracking.application_name) == tracking.notification_id


def _require_within_the_log(store: Store, tracking: Tracking) -> None:
    with store.database.reading() as sql:
        if not is_ahead(sql, tracking.notification_id):
            return
    if tracking.notification_id != _AHEAD:  # Or else the log would grow past it, and hide the gap.
        with store.database.transaction(lock=tracking.application_name) as sql:
            sql.track(Tracking(tracking.application_name, _AHEAD))
    raise StoreError(
        f"The follower {tracking.application_name} is ahead of the log, whose positions must have "
        "changed. Run tailcut rebuild."
    )
