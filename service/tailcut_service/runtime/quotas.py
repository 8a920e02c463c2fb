"""Per-client limits. Each process counts its own clients. docs/operations.md lists them."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from cachetools import LRUCache

from tailcut_domain.refusal import Refusal
from tailcut_service.runtime.clock import Clock
from tailcut_service.settings import Settings

_CLIENTS = 100_000
_BURST_SECONDS = 5  # At the default rate, enough to create and follow 500 games in one go.
_HOUR = 3_600
_USUAL_GAME = 400
"""The number of records in a usual game."""
_BOT_TABLES_AT_ONCE = 100
_BYTES_A_SECOND = 20_000_000
_OTHER_REPLIES_A_SECOND = 500
_LONGEST_HOLD_SECONDS = 0.5
_GUESSES_AT_ONCE = 20
_SECONDS_PER_GUESS = 15


class OverQuota(Refusal):
    """A refusal for a client who is past a limit, with the seconds to wait."""

    def __init__(self, detail: str, retry_after: float) -> None:
        super().__init__("rate_limited", detail)
        self.retry_after = math.ceil(retry_after)


class Buckets:
    """A token bucket per client. At a rate of 0 there is no limit."""

    def __init__(self, clock: Clock, per_second: float, burst: float) -> None:
        self._clock = clock
        self._per_second = per_second
        self._burst = max(burst, 1)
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


@dataclass(frozen=True)
class Allowance:
    """A client's part of one FairQueue."""

    share: float
    """The seconds of work that a client may use in each second."""
    usual_seconds: float
    """What a job is taken to cost, until some of the client's own have run."""
    time: Buckets
    sent: Buckets

    def spend(self, client: str, seconds: float) -> None:
        self.time.spend(client, seconds)

    def debt(self, client: str) -> float:
        return max(self.time.debt(client), self.sent.debt(client))


class Quotas:
    """Counts what each client uses in this process, and refuses whatever is past a limit.

    A client is a player's id, or else an address.
    """

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        rate, hourly = settings.rate_limit, settings.registrations_per_hour
        self.enforced = on = rate > 0
        self._too_fast = f"Send at most {rate:g} requests a second."
        self._requests = Buckets(clock, rate, rate * _BURST_SECONDS)
        self._registrations = Buckets(clock, on * hourly / _HOUR, hourly)
        self._guesses = Buckets(clock, 1 / _SECONDS_PER_GUESS, _GUESSES_AT_ONCE)
        self._withdrawals = Buckets(clock, 1 / 60, settings.invitations_per_guest)
        self._bot_tables = Buckets(clock, rate / _USUAL_GAME, _BOT_TABLES_AT_ONCE)
        self._other_replies = Buckets(
            clock, on * _OTHER_REPLIES_A_SECOND, _OTHER_REPLIES_A_SECOND * 2
        )
        self.sent = Buckets(clock, on * _BYTES_A_SECOND, _BYTES_A_SECOND * _BURST_SECONDS)
        """Each client's allowance of bytes in large replies."""
        at_once = _BOT_TABLES_AT_ONCE * _USUAL_GAME
        self.bot_records = {
            "bot": Buckets(clock, 5 * rate, at_once),
            "bots_alone": Buckets(clock, rate, at_once),
        }
        """What built-in bots store in a creator's games, with people at the table and without."""
        self._creations: Counter[str] = Counter()
        self._waits: Counter[str] = Counter()

    def allowance(self, *, share: float, burst: float, usual_seconds: float) -> Allowance | None:
        time = Buckets(self._clock, share, burst)
        return Allowance(share, usual_seconds, time, self.sent) if self.enforced else None

    def request(self, client: str) -> None:
        self._requests.take(client, self._too_fast)

    def hold_back(self, address: str) -> float:
        """Return the seconds for which to delay a page, a 404 or a 429, which no quota counts.

        None is refused, but a client that sends them without a pause cannot fill the event loop.
        """
        if (debt := self._other_replies.debt(address)) < _LONGEST_HOLD_SECONDS:
            self._other_replies.spend(address, 1)
        return min(debt, _LONGEST_HOLD_SECONDS)

    def registration(self, address: str) -> None:
        hourly = self._settings.registrations_per_hour
        detail = f"An address may register {hourly} players an hour. Reuse one."
        self._registrations.take(address, detail)

    @contextmanager
    def guessing(self, address: str) -> Iterator[None]:
        """Count a refusal inside as a wrong code from this address. No setting lifts the limit."""
        self._guesses.take(address, "Too many wrong codes have come from your address.")
        wrong = False
        try:
            yield
        except Refusal:
            wrong = True
            raise
        finally:
            self._guesses.spend(address, wrong - 1)

    @contextmanager
    def inviting(self, creator: str, guest: str) -> Iterator[int]:
        """Count an invitation until it is stored, and give how many were under way before it."""
        with _counted(self._creations, both := f"{creator} {guest}"):
            yield self._creations[both] - 1

    def withdrawn(self, creator: str, guest: str) -> None:
        """Count a withdrawn invitation, so that inviting and cancelling cannot dodge the limit."""
        self._withdrawals.spend(f"{creator} {guest}", 1)

    def pending_invitations(self, creator: str, guest: str, count: int) -> None:
        if seconds := self._withdrawals.debt(f"{creator} {guest}"):
            raise OverQuota("You have taken back too many invitations to that player.", seconds)
        if count >= (most := self._settings.invitations_per_guest):
            detail = f"That player has {most} of your invitations to answer. Wait, or cancel one."
            raise OverQuota(detail, 10)

    def table_of_bots(self, creator: str) -> None:
        detail = "You are creating tables of bots faster than they may play. Try tailcut simulate."
        self._bot_tables.take(creator, detail)

    @contextmanager
    def creating(self, creator: str) -> Iterator[int]:
        """Count a new game until it is stored, and give how many were under way before it."""
        with _counted(self._creations, creator):
            yield self._creations[creator] - 1

    def unfinished_games(self, count: int) -> None:
        if count >= (most := self._settings.games_per_creator):
            raise OverQuota(f"You have created {most} unfinished games. Finish or cancel one.", 10)

    def waiting(self, client: str) -> AbstractContextManager[None]:
        most = self._settings.waits_per_client
        if self.enforced and self._waits[client] >= most:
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
