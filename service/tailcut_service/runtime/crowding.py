"""Noticing when capacity is short, and then sharing it among addresses before their players."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from cachetools import LRUCache

from tailcut_service.runtime.clock import Clock

_WINDOW_SECONDS = 0.1
_MEMORY_SECONDS = 5
_BUSY, _WANTED = 0.75, 0.4
"""Shares of one core: above the first, capacity is short, and pacing then aims for the second."""
_CLIENTS = 100_000
_SCHEDULER_COUNTS = Path("/proc/self/schedstat")


def busy_seconds() -> float:
    """Return this process's CPU time, plus its wait for a core where the system counts that.

    Without the wait, a process on a busy machine would seem to have time to spare.
    """
    waited_ns = _SCHEDULER_COUNTS.read_text().split()[1] if _SCHEDULER_COUNTS.exists() else 0
    return time.process_time() + int(waited_ns) / 1e9


class Crowding:
    """Whether addresses are competing for this process, and how fast each may then send.

    Capacity is short while the process is nearly always busy and more than one address is using
    it. The busiest addresses are then paced alike, which leaves time for the others at once. At any
    other time nobody is slowed, however many players share an address.
    """

    def __init__(
        self, clock: Clock, slowest_rate: float, busy_time: Callable[[], float] = busy_seconds
    ) -> None:
        """`slowest_rate` is the requests a second below which no address is ever paced."""
        self._clock = clock
        self._slowest_rate = slowest_rate
        self._busy_time = busy_time
        self._addresses: LRUCache[str, str] = LRUCache(_CLIENTS)
        self._next_turns: LRUCache[str, float] = LRUCache(_CLIENTS)
        self._requests: Counter[str] = Counter()
        self._window = clock.elapsed(), busy_time()
        self._last_address = ""
        self._shared_until = self._short_until = float("-inf")
        self._rate = slowest_rate

    @property
    def is_short(self) -> bool:
        return self._clock.elapsed() < min(self._short_until, self._shared_until)

    def note_address(self, player: str, address: str) -> None:
        self._addresses[player] = address

    def address_of(self, client: str) -> str:
        """Return the address from which a player was last heard, or else the client itself."""
        return self._addresses.get(client, client)

    def wait_for(self, address: str, longest: float) -> float:
        """Count a request, and return its seconds to wait. Past `longest` it takes no turn."""
        now = self._clock.elapsed()
        if self._last_address not in ("", address):
            self._shared_until = now + _MEMORY_SECONDS
        self._last_address = address
        if now - self._window[0] > _WINDOW_SECONDS:
            self._close_window(now)
        self._requests[address] += 1
        if not self.is_short:
            return 0
        turn = max(self._next_turns.get(address, 0), now - _WINDOW_SECONDS / 10)
        if turn - now <= longest:
            self._next_turns[address] = turn + 1 / self._rate
        if turn > now:
            self._short_until = now + _MEMORY_SECONDS
        return max(0, turn - now)

    def _close_window(self, now: float) -> None:
        """Move the pace towards that at which the process would be as busy as is wanted."""
        (began, before), self._window = self._window, (now, spent := self._busy_time())
        busy = (spent - before) / (now - began)
        fastest = max(self._requests.values(), default=0) / (now - began)
        self._requests.clear()
        rate = min(self._rate, 2 * fastest) if self.is_short else fastest
        self._rate = max(self._slowest_rate, rate * (_WANTED / max(busy, _WANTED / 2)) ** 0.5)
        if busy > _BUSY:
            self._short_until = now + _MEMORY_SECONDS
