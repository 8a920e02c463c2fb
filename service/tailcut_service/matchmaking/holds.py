"""Freeing the seats of queued players who have stopped asking for them."""

from collections.abc import Sequence

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_domain.table.state import Table
from tailcut_service.games.commands import Commands
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.queues import Hold


class SeatHolds:
    """Keeps each matchmade seat for as long as its player asked, for the Matchmaker.

    Every server frees the lapsed seats once a second, and the Matchmaker frees a series' own before
    it seats anybody there, so that no stranger starts a game with a player who has gone.
    """

    def __init__(self, commands: Commands, queue: FairQueue, clock: Clock) -> None:
        self._commands = commands
        self._queue = queue
        self._clock = clock

    async def keep(self, table: Table, series: str, player: str, seconds: int | None) -> None:
        """Keep a player's seat for this many seconds from now, or with None for good."""
        if table.status != "waiting":
            return
        if seconds is None:
            await self._queue.run(lambda store: store.queues.unhold(table.id, player))
        else:
            until = later(self._clock.now(), seconds)
            hold = Hold(table.id, player, series, table.joins.count(player), until)
            await self._queue.run(lambda store: store.queues.hold(hold))

    async def free_lapsed(self) -> None:
        await self.free(await self._queue.run(lambda it: it.queues.lapsed(self._clock.now())))

    async def free(self, lapsed: Sequence[Hold]) -> None:
        def decide(draft: Draft) -> None:
            for hold in lapsed:
                if hold.game == draft.table.id and _is_held(draft.table, hold):
                    draft.append(seating.leave_or_close(draft.table, hold.player, draft.seed))

        if lapsed:
            await self._commands.change_each(list({it.game for it in lapsed}), decide)
            await self._queue.run(lambda store: store.queues.forget(lapsed))


def _is_held(table: Table, hold: Hold) -> bool:
    """Return whether the player still waits in the seat that the hold was made for."""
    is_seated = table.status == "waiting" and table.seat_of(hold.player) is not None
    return is_seated and table.joins.count(hold.player) == hold.joins
