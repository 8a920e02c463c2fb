"""What happens with no request: bots' moves, time-outs, and the end of an expired lobby.

No process owns a game. Each keeps an alarm for every unfinished one, and the log picks a winner.
"""

import asyncio
import random
import time
from itertools import count

from tailcut_domain.table import clock, play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.clock import seconds_until
from tailcut_service.live.follower import Follower
from tailcut_service.live.games import Games
from tailcut_service.logs import log
from tailcut_service.store.errors import StoreError

_HANDS = 16
_MOVES_PER_SLICE = 8
_MOST_GRACE_SECONDS = 30
_RETRY_SECONDS = 1
_BUG_RETRY_SECONDS = 60


class Steward:
    def __init__(self, games: Games, follower: Follower) -> None:
        self._games = games
        self._follower = follower
        self._alarms: dict[str, asyncio.TimerHandle] = {}
        self._due: asyncio.PriorityQueue[tuple[bool, int, str]] = asyncio.PriorityQueue()
        self._queued: set[str] = set()
        self._tickets = count()

    def note(self, table: Table, own: bool) -> None:
        all_bots = all(chair.automated for chair in table.chairs)
        if play.bot_in_turn(table) is not None:
            if own:
                self._enqueue(table.id, all_bots)
            else:
                # Whoever made the last move is about to make this one, unless it has died.
                self._set_alarm(table.id, all_bots, random.uniform(0.5, 1))
        elif expiry := clock.expiry(table):
            wait = max(seconds_until(expiry), self._grace_left(table), 0)
            self._set_alarm(
                table.id, all_bots, wait + (0.002 if own else random.uniform(0.05, 0.25))
            )
        else:
            self._silence(table.id)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as hands:
            for _ in range(_HANDS):
                hands.create_task(self._work())

    def _grace_left(self, table: Table) -> float:
        """Players could not move while the service was away, so they get a moment to."""
        grace = min(table.setup.turn_seconds, _MOST_GRACE_SECONDS)
        since = self._follower.reachable_since
        return grace if since is None else since + grace - time.monotonic()

    def _set_alarm(self, game_id: str, all_bots: bool, seconds: float) -> None:
        self._silence(game_id)
        loop = asyncio.get_running_loop()
        self._alarms[game_id] = loop.call_later(seconds, self._enqueue, game_id, all_bots)

    def _silence(self, game_id: str) -> None:
        if alarm := self._alarms.pop(game_id, None):
            alarm.cancel()

    def _enqueue(self, game_id: str, all_bots: bool) -> None:
        """Tables where a person is waiting go first."""
        self._silence(game_id)
        if game_id not in self._queued:
            self._queued.add(game_id)
            self._due.put_nowait((all_bots, next(self._tickets), game_id))

    async def _work(self) -> None:
        while True:
            all_bots, _, game_id = await self._due.get()
            self._queued.remove(game_id)
            try:
                await self._games.change(game_id, self._tend)
            except StoreError:
                self._set_alarm(game_id, all_bots, _RETRY_SECONDS)
            except Exception:
                log.exception("Cannot tend a game.", extra={"fields": {"game": game_id}})
                self._set_alarm(game_id, all_bots, _BUG_RETRY_SECONDS)
            await asyncio.sleep(0)

    def _tend(self, draft: Draft) -> None:
        draft.move_bots(_MOVES_PER_SLICE)
        if self._grace_left(draft.table) <= 0:
            draft.run_clock()
        if not draft.records:
            self.note(draft.table, own=True)  # The alarm was early, or somebody else was quicker.
