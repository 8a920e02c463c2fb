"""Following the log, so that this process knows what every other one has written."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from eventsourcing.persistence import Notification

from tailcut_service.live.cache import Cache
from tailcut_service.live.lane import Lane
from tailcut_service.live.roster import Roster
from tailcut_service.live.writer import Writer
from tailcut_service.logs import log
from tailcut_service.store.database import Head
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.store import Store

_PAGE = 500
_PATIENCE_SECONDS = 2.5


class Follower:
    def __init__(
        self, store: Store, lane: Lane, cache: Cache, roster: Roster, writer: Writer
    ) -> None:
        self._log = store.log
        self._pulse = store.database.pulse()
        self._lane = lane
        self._cache = cache
        self._roster = roster
        self._writer = writer
        self._waiting: list[asyncio.Future[None]] = []
        self._following: asyncio.Task[None] | None = None
        self._asking: asyncio.Task[Head] | None = None
        self.position = store.log.head()
        """The caches reflect every row up to here."""
        self.reachable_since: float | None = time.monotonic()
        self.on_rewind: Callable[[], None] = lambda: None
        writer.on_positions = self._skip_own

    async def sync(self) -> None:
        """Return once the caches reflect every write that was committed before this call.

        Callers who arrive together share one question to the database.
        """
        current: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append(current)
        if self._following is None:
            self._following = asyncio.create_task(self._answer_waiting())
        await current

    async def run(self) -> None:
        """Keep up when no request asks, for the sake of streams and clocks."""
        try:
            while True:
                await self._pulse.changed()
                try:
                    await self.sync()
                except Exception:  # It has been logged.
                    await asyncio.sleep(0.2)
        finally:
            if self._following is not None:
                self._following.cancel()
            await self._pulse.close()

    async def _answer_waiting(self) -> None:
        while self._waiting:
            waiting, self._waiting = self._waiting, []
            try:
                await self._follow()
            except Exception as error:
                self._note_failure(error)
                waiting, self._waiting = waiting + self._waiting, []
                for caller in waiting:
                    if not caller.done():
                        caller.set_exception(error)
            else:
                for caller in waiting:
                    if not caller.done():
                        caller.set_result(None)
        self._following = None

    async def _follow(self) -> None:
        before = self.position
        head = await self._head()
        if self.reachable_since is None:
            log.warning("The database is back.")
            self.reachable_since = time.monotonic()
        self._roster.note_revision(head.players_revision)
        if head.position < before:
            log.error("The log is shorter than it was. Was a backup or a lagging standby put in?")
            self.position = head.position
            self._cache.clear()
            self.on_rewind()
        if head.position > self.position:
            # What looks like news is most often this process's own commit, about to report back.
            await self._writer.settle(head.position - self.position)
        while head.position > self.position:
            page = await self._lane.run(self._log.tail, self.position, _PAGE)
            await self._absorb(page)
            self.position = max(self.position, page[-1].id if page else head.position)

    async def _head(self) -> Head:
        # Cancelling a query on a hung connection can itself hang, so it is left to fail.
        if self._asking is not None and not self._asking.done():
            raise Unavailable("The database does not answer.")
        self._asking = asyncio.create_task(self._pulse.head())
        self._asking.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.wait([self._asking], timeout=_PATIENCE_SECONDS)
        if not self._asking.done():
            raise Unavailable("The database does not answer.")
        return self._asking.result()

    async def _absorb(self, page: Sequence[Notification]) -> None:
        by_game: dict[str, list[Notification]] = defaultdict(list)
        for row in page:
            by_game[str(row.originator_id)].append(row)
        for game_id, new in by_game.items():
            try:
                await self._cache.absorb(
                    game_id, new[0].originator_version, [row.state for row in new]
                )
            except StoreError:
                raise
            except Exception:
                # One game that this release cannot read must not stop all the others.
                log.exception("Cannot follow a game.", extra={"fields": {"game": game_id}})

    def _skip_own(self, positions: Sequence[int]) -> None:
        """There is no need to read back a batch that directly follows what is known."""
        if positions and positions[0] == self.position + 1:
            self.position = positions[-1]

    def _note_failure(self, error: Exception) -> None:
        if self.reachable_since is not None:
            self.reachable_since = None
            cause = str(error) if isinstance(error, StoreError) else "Cannot follow the log."
            log.error("%s", cause, exc_info=None if isinstance(error, StoreError) else error)
