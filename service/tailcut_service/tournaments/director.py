"""Moving tournaments on as their games end."""

from collections.abc import Sequence
from contextlib import suppress

from tailcut_domain.table.events import GameEnded
from tailcut_service.followers.follower import Batch, Follower
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store import rows
from tailcut_service.store.packing import MALFORMED
from tailcut_service.store.store import Store
from tailcut_service.tournaments.aggregate import STREAM_PREFIX, Contest
from tailcut_service.tournaments.organiser import Organiser

_ENDED = GameEnded.__name__
_CALLING_FOR_MORE = (
    Contest.Withdrawn,
    Contest.Removed,
    Contest.Substituted,
    Contest.RoundPaired,
    Contest.TablesSet,
    Contest.TableStarted,
    Contest.GameVoided,
    Contest.Cancelled,
)


class Director(Follower):
    """Advances a tournament when one of its games ends, or when its own events call for more.

    The tracking record moves only after the work, so a kill loses none. The Organiser's work bears
    repeating, so each round is created once however many servers hear of the same end.
    """

    name = "tournament_rounds"
    subject = "Tournaments' rounds"
    topics = (_ENDED, *(kind.TOPIC for kind in _CALLING_FOR_MORE))
    batch_size = 500

    def __init__(self, organiser: Organiser, lookups: FairQueue) -> None:
        self._organiser = organiser
        self._lookups = lookups

    async def act(self, batch: Batch) -> None:
        streams = [str(it.originator_id) for it in batch.notifications]
        own = [it.removeprefix(STREAM_PREFIX) for it in streams if it.startswith(STREAM_PREFIX)]
        games = [it for it in streams if not it.startswith(STREAM_PREFIX)]
        for tournament in dict.fromkeys(own + await self._lookups.run(_tournaments_of, games)):
            await self._organiser.advance(tournament)

    def effect(self, store: Store, batch: Batch) -> None:
        return None


def _tournaments_of(store: Store, game_ids: Sequence[str]) -> list[str]:
    found = []
    for first in store.log.first_rows(game_ids).values() if game_ids else ():
        with suppress(*MALFORMED):  # The read models report the damage, and the host can void it.
            (row,) = rows.parse([first])
            found += [row.notes.tournament] if row.notes and row.notes.tournament else []
    return found
