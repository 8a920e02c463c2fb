"""Loading and saving tournaments."""

from collections.abc import Iterator
from threading import Lock
from typing import NamedTuple

import msgspec
from cachetools import LRUCache
from eventsourcing.application import AggregateNotFoundError

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import instant
from tailcut_projections.notices import NO_GAME, NewNotice
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.recorder import LogApplication
from tailcut_service.store.store import Store
from tailcut_service.tournaments.aggregate import STREAM_PREFIX, Contest

_CACHED_EVENTS = 50_000
_EVENT_BYTES = 150
"""About what a row takes beside its event's own fields, with its share of the indexes."""
_WAYS_OUT: dict[type, str] = {
    Contest.Withdrawn: "withdrawn",
    Contest.Removed: "removed",
    Contest.Substituted: "replaced",
}


class Saved(NamedTuple):
    """What saving a tournament has added."""

    notices: list[NewNotice]
    size: int
    """About how many bytes are stored for good."""
    position: int
    """A position of the log that is at or after the last new event."""


class Contests(LogApplication):
    """The application that records tournaments in the log. Any thread may use it.

    A tournament's notices commit with the events that cause them. Of two writers, the one that
    comes second gets the library's IntegrityError and has stored nothing.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store.recorder)
        self._log = store.log
        self._shared: LRUCache[str, Contest] = LRUCache(_CACHED_EVENTS, lambda it: it.version)
        self._lock = Lock()

    def load(self, tournament: str) -> Contest:
        """Return a tournament as it stands, for the caller alone to change."""
        try:
            if could_be_id(tournament):
                contest: Contest = self.repository.get(STREAM_PREFIX + tournament)
                return contest
        except AggregateNotFoundError:
            pass
        raise Refusal("not_found", "There is no tournament with that id. Check the id.")

    def read(self, tournament: str) -> Contest:
        """Return a tournament as it stands. Other readers share it, so nobody may change it."""
        with self._lock:
            contest = self._shared.get(tournament)
        if contest and (last := self._log.last(contest.id)) and last.version == contest.version:
            return contest
        contest = self.load(tournament)
        with self._lock:
            self._shared[tournament] = contest
        return contest

    def record(self, contest: Contest) -> Saved:
        """Store a tournament's new events with their notices."""
        events = list(contest.pending_events)
        notices = [
            NewNotice(contest.id, it.originator_version, player, kind, instant(it.timestamp), json)
            for it in events
            for player, kind, details in _told(contest, it)
            for json in [msgspec.json.encode({"tournament": contest.public_id} | details).decode()]
        ]
        self.save(contest, notices=notices)
        size = sum(_EVENT_BYTES + len(self.mapper.to_stored_event(it).state) for it in events)
        return Saved(notices, size, self._log.head())


def _told(contest: Contest, event: object) -> Iterator[tuple[str, str, dict[str, object]]]:
    """Yield whom to tell of an event, with the notice's type and details."""
    if isinstance(event, Contest.TablesSet) and not contest.is_over:
        fixtures = [contest.fixtures[game] for game in event.games]
        games = {player: it.game for it in fixtures if it.is_awaited for player in it.guests}
        if any(not it.replays for it in fixtures):
            games |= dict.fromkeys(contest.pairings[event.round - 1].byes, NO_GAME)
        for player in filter(None, map(contest.if_entered, games)):
            yield player, "round_started", {"round": event.round, "game": games[player]}
    elif isinstance(event, Contest.Ended | Contest.Cancelled):
        reason = event.reason if isinstance(event, Contest.Ended) else "cancelled"
        for player in dict.fromkeys([contest.host, *contest.having("entered", "standby")]):
            yield player, "tournament_ended", {"reason": reason}
    elif isinstance(event, Contest.Withdrawn | Contest.Removed | Contest.Substituted):
        yield event.player, "tournament_ended", {"reason": _WAYS_OUT[type(event)]}
