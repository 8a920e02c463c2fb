"""Token buckets, in which clients' use of anything is counted."""

import math
from dataclasses import dataclass

from cachetools import LRUCache

from tailcut_domain.refusal import Refusal
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.crowding import Crowding

_CLIENTS = 100_000
_ADDRESS_BURST_SECONDS = 0.1


class OverQuota(Refusal):
    """A refusal for a client who is past a limit, with the seconds to wait."""

    def __init__(self, detail: str, retry_after: float) -> None:
        super().__init__("rate_limited", detail)
        self.retry_after = math.ceil(retry_after)


class Buckets:
    """A token bucket per client. At a rate of 0 there is no limit."""

    def __init__(
        self, clock: Clock, per_second: float, burst: float, least_burst: float = 1
    ) -> None:
        self._clock = clock
        self._per_second = per_second
        self._burst = max(burst, least_burst)
        self._levels: LRUCache[str, list[float]] = LRUCache(_CLIENTS)

    def take(self, client: str, or_else: str) -> None:
        """Spend one of the client's tokens, or refuse with the message `or_else`."""
        if self._per_second:
            bucket = self._refilled(client)
            if bucket[0] < 1:
                raise OverQuota(or_else, (1 - bucket[0]) / self._per_second)
            bucket[0] -= 1

    def spend(self, client: str, amount: float) -> None:
        """Charge for what has been used already, even into debt."""
        if self._per_second:
            self._refilled(client)[0] -= amount

    def debt(self, client: str) -> float:
        """Return the seconds until the client is out of debt."""
        return max(0, -self._refilled(client)[0] / self._per_second) if self._per_second else 0

    def _refilled(self, client: str) -> list[float]:
        now = self._clock.elapsed()
        try:
            bucket = self._levels[client]
        except KeyError:
            bucket = self._levels[client] = [self._burst, now]
        bucket[:] = min(self._burst, bucket[0] + (now - bucket[1]) * self._per_second), now
        return bucket


class Shares(Buckets):
    """A bucket per client. While capacity is short, all of one address's clients share another."""

    def __init__(self, clock: Clock, crowding: Crowding, per_second: float, burst: float) -> None:
        super().__init__(clock, per_second, burst)
        self._crowding = crowding
        self._of_addresses = Buckets(clock, per_second, per_second * _ADDRESS_BURST_SECONDS, 0)

    def spend(self, client: str, amount: float) -> None:
        super().spend(client, amount)
        if self._crowding.is_short:
            self._of_addresses.spend(self._crowding.address_of(client), amount)

    def address_debt(self, client: str) -> float:
        """Return the seconds for which the client must wait because of its whole address."""
        address = self._crowding.address_of(client)
        return self._of_addresses.debt(address) if self._crowding.is_short else 0


@dataclass(frozen=True)
class Allowance:
    """A client's part of one FairQueue."""

    share: float
    """The seconds of work that a client may use in each second."""
    usual_seconds: float
    """What a job is taken to cost, until some of the client's own have run."""
    time: Shares
    sent: Shares

    def spend(self, client: str, seconds: float) -> None:
        self.time.spend(client, seconds)

    def debt(self, client: str) -> float:
        return max(self.time.debt(client), self.sent.debt(client))

    def address_debt(self, client: str) -> float:
        return max(self.time.address_debt(client), self.sent.address_debt(client))
