"""The operator's rulings, as events: each is part of the case of one player, game or tag."""

from datetime import datetime
from typing import ClassVar, cast

from eventsourcing.application import AggregateNotFoundError
from eventsourcing.persistence import Notification

from tailcut_domain.table.records import Instant
from tailcut_projections.rulings import LIFTS, RulingType
from tailcut_service.store.recorder import Aggregate, LogApplication


class Case(Aggregate):
    """All the rulings on one subject: a player's id, a game's id or the digest of a tag."""

    TOPIC = "Case"

    class Created(Aggregate.Created):
        TOPIC = "CaseOpened"

    class Ruled(Aggregate.Event):
        TOPIC: ClassVar[str] = "Ruled"
        type: RulingType
        subject: str
        public_subject: str
        """The subject as anybody may see it, which for an unlisted game is a digest."""
        reason: str

        def apply(self, aggregate: "Case") -> None:
            if self.type in LIFTS:
                aggregate.in_force -= set(LIFTS[self.type])
            else:
                aggregate.in_force.add(self.type)

    def __init__(self) -> None:
        self.in_force: set[RulingType] = set()


class Cases(LogApplication):
    """The application that records rulings in the log."""

    def case_of(self, subject: str, at: Instant) -> Case:
        """Return the subject's case, which is opened but not yet saved if there is none."""
        try:
            return self.repository.get(f"case/{subject}")
        except AggregateNotFoundError:
            moment = datetime.fromisoformat(at)
            return Case._create(Case.Created, id=f"case/{subject}", timestamp=moment)

    def ruling(self, notification: Notification) -> Case.Ruled:
        """Return the event of a notification with the topic `Ruled`."""
        return cast(Case.Ruled, self.mapper.to_domain_event(notification))
