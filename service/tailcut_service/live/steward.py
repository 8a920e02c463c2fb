"""What happens with no request: bots' moves, time-outs, and the end of an expired lobby.

No process owns a game. Each keeps an alarm for every unfinished one, and the log picks a winner.
"""

import asyncio
import random
from contextvars import Context

from tailcut_domain.table import clock, play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.clock import seconds_until
from tailcut_service.live.follower import Follower
from tailcut_service.live.games import Games
from tailcut_service.live.uptime import Uptime
from tailcut_service.logs import log
from tailcut_service.store.errors import Unavailable

# Tables of bots get few hands of their own, so however many there are, they leave time for people.
_HANDS_FOR_PEOPLE = 16
_HANDS_FOR_BOTS = 2
_MOVES_PER_SLICE = 8
_MOST_GRACE_SECONDS = 30
_RETRY_SECONDS = 1
_BUG_RETRY_SECONDS = 60
_NO_REQUEST = Context()  # Or else each alarm would keep a copy of the context that set it.

Queue = asyncio.Queue[str]


class Steward:
    def __init__(self, games: Games, follower: Follower, uptime: Uptime) -> None:
        self._games = games
        self._follower = follower
        self._uptime = uptime
        self._alarms: dict[str, asyncio.TimerHandle] = {}
        self._for_people: Queue = asyncio.Queue()
        self._for_bots: Queue = asyncio.Queue()
        self._queued: set[str] = set()

    def note(self, table: Table, own: bool) -> None:
        all_bots = all(chair.automated for chair in table.chairs)
        queue = self._for_bots if all_bots else self._for_people
        if play.bot_in_turn(table) is not None:
            if own:
                self._enqueue(table.id, queue)
            else:
                # Whoever made the last move is about to make this one, unless it has died.
                self._set_alarm(table.id, queue, random.uniform(0.5, 1))
        elif expiry := clock.expiry(table):
            wait = max(seconds_until(expiry), self._grace_left(table), 0)
            self._set_alarm(table.id, queue, wait + (0.002 if own else random.uniform(0.05, 0.25)))
        else:
            self._silence(table.id)

    async def run(self) -> None:
        queues = [self._for_people] * _HANDS_FOR_PEOPLE + [self._for_bots] * _HANDS_FOR_BOTS
        await asyncio.gather(*map(self._work, queues))

    def _grace_left(self, table: Table) -> float:
        """Players could not move while the service was away, so they get a moment to."""
        return min(table.setup.turn_seconds, _MOST_GRACE_SECONDS) - self._uptime.seconds

    def _set_alarm(self, game_id: str, queue: Queue, seconds: float) -> None:
        self._silence(game_id)
        loop = asyncio.get_running_loop()
        self._alarms[game_id] = loop.call_later(
            seconds, self._enqueue, game_id, queue, context=_NO_REQUEST
        )

    def _silence(self, game_id: str) -> None:
        if alarm := self._alarms.pop(game_id, None):
            alarm.cancel()

    def _enqueue(self, game_id: str, queue: Queue) -> None:
        self._silence(game_id)
        if game_id not in self._queued:
            self._queued.add(game_id)
            queue.put_nowait(game_id)

    async def _work(self, queue: Queue) -> None:
        while True:
            game_id = await queue.get()
            self._queued.remove(game_id)
            try:
                await self._follower.sync()
                await self._games.change(game_id, self._tend)
            except Unavailable:
                self._set_alarm(game_id, queue, _RETRY_SECONDS)
            except Exception:
                log.exception("Cannot tend a game.", extra={"fields": {"game": game_id}})
                self._set_alarm(game_id, queue, _BUG_RETRY_SECONDS)

    def _tend(self, draft: Draft) -> None:
        draft.move_bots(_MOVES_PER_SLICE)
        if self._grace_left(draft.table) <= 0:
            draft.run_clock()
        if not draft.records:
            self.note(draft.table, own=True)  # The alarm was early, or somebody else was quicker.
