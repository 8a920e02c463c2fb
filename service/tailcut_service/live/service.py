"""The running service: its parts, and their start and end."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress

from tailcut_service.live.agenda import Agenda
from tailcut_service.live.bells import Bells
from tailcut_service.live.cache import Cache
from tailcut_service.live.feeder import Feeder
from tailcut_service.live.follower import Follower
from tailcut_service.live.games import Games
from tailcut_service.live.history import History
from tailcut_service.live.lane import Lane
from tailcut_service.live.quotas import Quotas
from tailcut_service.live.roster import Roster
from tailcut_service.live.steward import Steward
from tailcut_service.live.uptime import Uptime
from tailcut_service.live.writer import Writer
from tailcut_service.logs import log
from tailcut_service.readmodels.editions import ReadModel
from tailcut_service.readmodels.game_index import GAME_INDEX
from tailcut_service.readmodels.game_search import unfinished_games
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.settings import Settings
from tailcut_service.store import schema
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.store import Store

_PROBE_SECONDS = 1
_RECALL_PATIENCE_SECONDS = 10


class Service:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.quick = Lane("quick", threads=3, patience=4)
        """For what play depends on: loading a game, a token or the log's tail."""
        self.slow = Lane("slow", threads=2, patience=30)
        """For searches, statistics, exports and audits."""
        self._commits = Lane("writer", threads=1, patience=5)
        self._uptime = Uptime()
        self._writer = Writer(store.log, self._commits, self._uptime, settings.write_queue)

        self.quotas = Quotas(settings)
        self.bells = Bells()
        self.roster = Roster(store.players, self.quick)
        self.cache = Cache(store.log, self.quick, settings.cached_games)
        self.history = History(store.log, self.quick)
        self.follower = Follower(
            store, self.quick, self.cache, self.roster, self._writer, self._uptime
        )
        self.games = Games(self.cache, self._writer, self.follower, self.history)
        self.agenda = Agenda(self.bells)
        self._steward = Steward(self.games, self.follower, self._uptime)
        self._feeders = {
            model.name: Feeder(Projector(store, model), self.follower) for model in READ_MODELS
        }
        self.cache.listeners += [self.agenda.note, self._steward.note]

        self._recalled = asyncio.Event()
        self._probed_at = float("-inf")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        jobs = [self.follower.run(), self._steward.run(), self._recall_games(), self._probe()]
        jobs += [feeder.run() for feeder in self._feeders.values()]
        tasks = [asyncio.create_task(job) for job in jobs]
        for task in tasks:
            task.add_done_callback(_report_death)
        try:
            yield
        finally:
            self.bells.close()
            for task in tasks:
                task.cancel()
            await self._writer.flush()
            await asyncio.wait(tasks, timeout=0.5)
            for lane in (self.quick, self.slow, self._commits):
                lane.close()

    async def caught_up(self, model: ReadModel) -> None:
        """Return once the read model covers every write acknowledged before this request."""
        await self._feeders[model.name].catch_up()

    async def agenda_complete(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_RECALL_PATIENCE_SECONDS):
                await self._recalled.wait()
                return
        raise Unavailable("The unfinished games are still being loaded.")

    async def check_ready(self) -> None:
        """Raise unless the database can be both read and written."""
        await self.follower.sync()
        if "writes" in self._uptime.failing:
            raise Unavailable("Writes are failing.")
        if time.monotonic() - self._probed_at > _PROBE_SECONDS:
            await self._try_a_write()

    async def _try_a_write(self) -> None:
        try:
            await self.quick.run(schema.probe, self.store.database)
        except StoreError as error:
            self._uptime.fail("writes", error)
            raise
        self._uptime.succeed("writes")
        self._probed_at = time.monotonic()

    async def _probe(self) -> None:
        """Clocks stand still while writes fail, so somebody must find out when they work again."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS / 2)
            if "writes" in self._uptime.failing:
                with suppress(StoreError):
                    await self._try_a_write()

    async def _recall_games(self) -> None:
        """Load the unfinished games, which puts their turns on the agenda and sets their alarms."""
        while not self._recalled.is_set():
            try:
                await self._despite_bugs(self.caught_up(GAME_INDEX), "index the games")
                for game_id in await self.slow.run(unfinished_games, self.store.database):
                    await self._despite_bugs(self.cache.get(game_id), f"load {game_id}")
                self._recalled.set()
            except StoreError:
                await asyncio.sleep(0.5)

    @staticmethod
    async def _despite_bugs(work: Awaitable[object], task: str) -> None:
        """One game that this release cannot read must not stop the clocks of all the others."""
        try:
            await work
        except Unavailable:
            raise
        except Exception:
            log.exception("Cannot %s.", task)


def _report_death(job: asyncio.Task[None]) -> None:
    if not job.cancelled() and (error := job.exception()):
        log.critical("A background job has stopped. Restart the server.", exc_info=error)
