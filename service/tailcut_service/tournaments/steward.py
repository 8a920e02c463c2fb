"""Moving tournaments on by the clock, and when a player is erased or suspended."""

from collections.abc import Awaitable, Callable, Sequence

from eventsourcing.persistence import Notification

from tailcut_domain.table.records import Instant, instant
from tailcut_service.followers.follower import Batch, Follower, after_delay
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.rulings import Case
from tailcut_service.store.sql import Row
from tailcut_service.store.store import Store
from tailcut_service.tournaments.organiser import Organiser

_SETTLING_SECONDS = 2


class Steward(Follower):
    """Advances the tournaments that no game's end points to, and that an index must find.

    As a follower it hears of erasures and rulings, once they have had time to take effect. The
    server also calls `advance_overdue` every few seconds.
    """

    name = "tournament_departures"
    subject = "Withdrawals from tournaments"
    batch_size = 100

    def __init__(
        self,
        organiser: Organiser,
        quotas: Quotas,
        erasure_topic: str,
        involving: Callable[[Sequence[str]], Awaitable[list[str]]],
        overdue: Callable[[], Awaitable[list[Row]]],
    ) -> None:
        """`involving` gives some players' tournaments, and `overdue` those due with their hosts."""
        self.topics = (erasure_topic, Case.Ruled.TOPIC)
        self._organiser = organiser
        self._quotas = quotas
        self._involving = involving
        self._overdue = overdue

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        event = self._organiser.contests.mapper.to_domain_event(notification)
        return after_delay(instant(vars(event)["timestamp"]), _SETTLING_SECONDS, now)

    async def act(self, batch: Batch) -> None:
        # Both kinds of stream are named for their subject.
        subjects = [str(it.originator_id).partition("/")[2] for it in batch.notifications]
        for tournament in await self._involving(subjects):
            await self._organiser.advance(tournament)

    def effect(self, store: Store, batch: Batch) -> None:
        return None

    async def advance_overdue(self) -> None:
        """Start or end what is due. A host who has stored too much waits until there is room."""
        for tournament, host in await self._overdue():
            if not self._quotas.seconds_until_room(host):
                await self._organiser.advance(tournament)
