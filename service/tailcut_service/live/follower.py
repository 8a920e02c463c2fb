"""Following the log, so that this process knows what every other one has written."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Sequence
from contextvars import Context

from eventsourcing.persistence import Notification

from tailcut_service.live.cache import Cache
from tailcut_service.live.lane import Lane
from tailcut_service.live.roster import Roster
from tailcut_service.live.uptime import Uptime
from tailcut_service.live.writer import Writer
from tailcut_service.logs import log
from tailcut_service.store.database import Head
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.store import Store

_PAGE = 500
_PATIENCE_SECONDS = 2.5


class Follower:
    def __init__(
        self, store: Store, lane: Lane, cache: Cache, roster: Roster, writer: Writer, uptime: Uptime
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
        self._uptime = uptime
        self._newest = self.position, self._row_at(self.position)
        """The last row that the caches hold. Our own commit can put it beyond `position`."""
        self._in_doubt = False
        writer.on_batch = self._skip_own

    async def sync(self) -> None:
        """Return once the caches reflect every write that was committed before this call.

        Callers who arrive together share one question to the database.
        """
        current: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append(current)
        if self._following is None:
            self._following = asyncio.create_task(self._answer_waiting(), context=Context())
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
                self._in_doubt = True
                self._uptime.fail("reads", error)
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
        head = await self._head()
        if head.reconnected or self._in_doubt:
            await self._require_same_log()
        self._roster.note_revision(head.players_revision)
        if head.position > self.position:
            # This only saves a read: the news is most often our own commit, about to report back.
            await self._writer.settle(head.position - self.position)
        while head.position > self.position:
            page = await self._lane.run(self._log.tail, self.position, _PAGE)
            if not page:
                raise Unavailable("The log's head is ahead of its rows.")
            await self._absorb(page)
            self.position = max(self.position, page[-1].id)
            self._newest = max(self._newest, (page[-1].id, page[-1].state))
        self._uptime.succeed("reads")

    async def _require_same_log(self) -> None:
        """A restored backup or a lagging standby lacks rows that the caches hold.

        One more write from those caches would leave a gap in a game, so the process ends at once.
        """
        position, expected = self._newest
        if await self._lane.run(self._row_at, position) != expected:
            log.critical("The database has lost records that this server had read. Stopping.")
            os._exit(1)
        self._in_doubt = False

    def _row_at(self, position: int) -> bytes:
        return next((row.state for row in self._log.tail(position - 1, 1, upto=position)), b"")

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
            except Unavailable:
                raise
            except Exception:
                # One game that this release cannot read must not stop all the others.
                log.exception("Cannot follow a game.", extra={"fields": {"game": game_id}})
                self._cache.forget(game_id)

    def _skip_own(self, positions: Sequence[int], last_row: bytes) -> None:
        """There is no need to read back a batch that directly follows what is known."""
        self._newest = max(self._newest, (positions[-1], last_row))
        if positions[0] == self.position + 1:
            self.position = positions[-1]
