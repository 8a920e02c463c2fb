"""Per-client limits. Each process counts its own clients."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tailcut_domain.refusal import Refusal
from tailcut_service.live.lru import Lru
from tailcut_service.settings import Settings

_CLIENTS = 100_000
_BURST_SECONDS = 5  # At the default rate, enough to create and follow 500 games in one go.
_HOUR = 3_600


class OverQuota(Refusal):
    def __init__(self, detail: str, retry_after: float) -> None:
        super().__init__("rate_limited", detail)
        self.retry_after = math.ceil(retry_after)


class _Buckets:
    """A token bucket per client."""

    def __init__(self, per_second: float, burst: float, detail: str) -> None:
        self._per_second = per_second
        self._burst = max(burst, 1)
        self._detail = detail
        self._levels: Lru[str, tuple[float, float]] = Lru(_CLIENTS)

    def spend(self, client: str) -> None:
        now = time.monotonic()
        level, then = self._levels.get(client) or (self._burst, now)
        level = min(self._burst, level + (now - then) * self._per_second)
        if level < 1:
            raise OverQuota(self._detail, (1 - level) / self._per_second)
        self._levels.put(client, (level - 1, now))


class Quotas:
    """A client is a player's id, or else an address."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._enforced = settings.rate_limit > 0
        rate, hourly = settings.rate_limit, settings.registrations_per_hour
        self._requests = _Buckets(
            rate, rate * _BURST_SECONDS, f"Send at most {rate:g} requests a second."
        )
        self._registrations = _Buckets(
            hourly / _HOUR, hourly, f"An address may register {hourly} players an hour. Reuse one."
        )
        self._creations: Counter[str] = Counter()
        self._waits: Counter[str] = Counter()

    def request(self, client: str) -> None:
        if self._enforced:
            self._requests.spend(client)

    def registration(self, address: str) -> None:
        if self._enforced:
            self._registrations.spend(address)

    def new_game(self, creator: str, unfinished: int) -> AbstractContextManager[None]:
        """Hold this until the game is stored, so that parallel creations count each other."""
        most = self._settings.games_per_creator
        if self._enforced and unfinished + self._creations[creator] >= most:
            raise OverQuota(f"You have created {most} unfinished games. Finish or cancel one.", 10)
        return _counted(self._creations, creator)

    def waiting(self, client: str) -> AbstractContextManager[None]:
        most = self._settings.waits_per_client
        if self._enforced and self._waits[client] >= most:
            raise OverQuota(f"You have {most} open streams and long polls. Close one.", 5)
        return _counted(self._waits, client)


@contextmanager
def _counted(under_way: Counter[str], client: str) -> Iterator[None]:
    under_way[client] += 1
    try:
        yield
    finally:
        under_way[client] -= 1
        if not under_way[client]:
            del under_way[client]
