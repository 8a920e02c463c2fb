"""The log as the eventsourcing library sees it, and the base of applications that are built on it.

Games have pure reducers of their own. Whatever else is event-sourced is an `Aggregate` of a
`LogApplication`: its events share the games' log, so followers hear them and `copy` carries them.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import (
    BaseAggregate,
    CanInitAggregate,
    CanMutateAggregate,
    MetaDomainEvent,
)
from eventsourcing.persistence import (
    ApplicationRecorder,
    IntegrityError,
    Notification,
    StoredEvent,
)
from eventsourcing.utils import Environment, EnvType

from tailcut_projections.notices import NewNotice
from tailcut_service.store.database import Database
from tailcut_service.store.errors import Conflict
from tailcut_service.store.writes import Write


class LogRecorder(ApplicationRecorder):
    """The library's recorder for either database, which appends by the path that moves take."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Append events. `save(..., notices=[NewNotice])` tells players in the same commit."""
        streams = groupby(stored_events, lambda event: str(event.originator_id))
        notices: Sequence[NewNotice] = kwargs.get("notices", ())
        writes = [
            Write(stream, list(events), notices=[it for it in notices if it.game == stream])
            for stream, events in streams
        ]
        try:
            if writes:
                self._database.append(writes)
        except Conflict as conflict:
            raise IntegrityError(conflict) from None

    def select_events(self, originator_id: UUID | str, **bounds: Any) -> Sequence[StoredEvent]:
        with self._database.guarded():
            return self._database.recorder.select_events(originator_id, **bounds)

    def select_notifications(self, *bounds: Any, **more: Any) -> Sequence[Notification]:
        with self._database.guarded():
            return self._database.recorder.select_notifications(*bounds, **more)

    def max_notification_id(self) -> int:
        with self._database.guarded():
            return self._database.recorder.max_notification_id() or 0

    def subscribe(self, gt: int | None = None, topics: Sequence[str] = ()) -> NoReturn:
        raise NotImplementedError("A subscription would hold a connection. Write a Follower.")


class Aggregate(BaseAggregate[str]):
    """An aggregate whose id is `KIND/NAME`. No game's id has a slash, so none can be taken for it.

    A subclass gives itself and each event a `TOPIC`, so that no stored name is a Python path.
    """

    class Event(CanMutateAggregate[str], metaclass=MetaDomainEvent):
        originator_id: str
        originator_version: int
        timestamp: datetime

    class Created(Event, CanInitAggregate[str]):
        originator_topic: str


class LogApplication(Application[str]):
    """An application with the library's own repository and mapper, which records in the log."""

    def __init__(self, recorder: LogRecorder) -> None:
        self._log_recorder = recorder
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Ignore the process's variables, which could otherwise change how events are stored."""
        return Environment(name, {})

    def construct_recorder(self) -> ApplicationRecorder:
        return self._log_recorder
