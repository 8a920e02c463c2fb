"""What every request about one tournament has in common."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from litestar.di import NamedDependency

from tailcut_projections.tournaments.overview import Tournament
from tailcut_service.api.http.context import RequestContext
from tailcut_service.followers.runner import Followers
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.store import Store
from tailcut_service.tournaments.contests import Contests
from tailcut_service.tournaments.director import Director
from tailcut_service.tournaments.organiser import Decision, Organiser
from tailcut_service.tournaments.views import overview

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

ONE = "/tournaments/{tournament_id:str}"


class TournamentRequests:
    """Reads and changes a tournament for the routes, in the client's own line.

    It first lets the Director catch up, so that every game whose end the client has seen counts.
    """

    def __init__(self, organiser: Organiser, followers: Followers, readers: Readers) -> None:
        self.organiser = organiser
        self._followers = followers
        self._small = readers.small

    async def read(
        self, view: Callable[[Store, Contests, *Arguments], T], *arguments: *Arguments
    ) -> T:
        await self._followers.catch_up(Director.name)
        return await self._small.run(view, self.organiser.contests, *arguments)

    async def apply(
        self, request: RequestContext, tournament: str, asked: tuple[object, ...], decide: Decision
    ) -> Tournament:
        """Store what `decide` adds. A repeat with the same key must equal `asked`."""
        key = request.idempotency_key("tournament", *asked)
        # The change is the server's work. By this load, one that is refused costs its sender too.
        await self.read(lambda _, contests: contests.load(tournament))
        await self.organiser.request(tournament, request.player.id, key, decide)
        return await self._small.run_admitted(overview, self.organiser.contests, tournament)


Requests = NamedDependency[TournamentRequests]
