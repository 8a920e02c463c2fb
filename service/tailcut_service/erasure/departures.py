"""The record that a player has asked to be erased. It holds an id and a time, and no name."""

from contextlib import suppress
from datetime import datetime

from eventsourcing.persistence import IntegrityError

from tailcut_domain.table.records import Instant
from tailcut_service.store.recorder import Aggregate, LogApplication


class Departure(Aggregate):
    """The event-sourced record that a player has erased their account."""

    TOPIC = "Departure"

    class Created(Aggregate.Created):
        TOPIC = "PlayerDeparted"
        player: str

    def __init__(self, player: str) -> None:
        self.player = player

    @classmethod
    def of(cls, player: str, at: Instant) -> "Departure":
        moment = datetime.fromisoformat(at)
        return cls._create(cls.Created, id=f"departure/{player}", timestamp=moment, player=player)


class Departures(LogApplication):
    """The application that records departures in the log."""

    def record(self, player: str, at: Instant) -> None:
        with suppress(IntegrityError):  # An earlier request has recorded it.
            self.save(Departure.of(player, at))
