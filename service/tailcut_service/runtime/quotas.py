"""Per-client limits. Each process counts its own clients. docs/operations.md lists them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tailcut_domain.refusal import Refusal
from tailcut_service.runtime.buckets import Allowance, Buckets, OverQuota, Shares
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.crowding import Crowding
from tailcut_service.settings import Settings

_BURST_SECONDS = 5  # At the default rate, enough to create and follow 500 games in one go.
_HOUR, _DAY = 3_600, 86_400
_PLAYERS_SHARE = 5
"""An address may store as much as this many players."""
_LONGEST_PACING_SECONDS = 2
_USUAL_GAME = 400
"""The number of records in a usual game."""
_BOT_TABLES_AT_ONCE = 100
_BYTES_A_SECOND = 20_000_000
_OTHER_REPLIES_A_SECOND = 500
_LONGEST_HOLD_SECONDS = 0.5
_GUESSES_AT_ONCE = 20
_SECONDS_PER_GUESS = 15
_MOST_TOURNAMENTS = 10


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
        self._failed_challenges = Buckets(clock, on / _SECONDS_PER_GUESS, _GUESSES_AT_ONCE)
        self.crowding = crowding = Crowding(clock, rate)
        daily = on * settings.megabytes_per_day * 1e6
        self._stored_by_address = Buckets(clock, daily / _DAY, daily / 24)
        self._stored_by_player = Buckets(
            clock, daily / _DAY / _PLAYERS_SHARE, daily / 24 / _PLAYERS_SHARE
        )
        self._bot_tables = Buckets(clock, rate / _USUAL_GAME, _BOT_TABLES_AT_ONCE)
        self._other_replies = Buckets(
            clock, on * _OTHER_REPLIES_A_SECOND, _OTHER_REPLIES_A_SECOND * 2
        )
        self.sent = Shares(clock, crowding, on * _BYTES_A_SECOND, _BYTES_A_SECOND * _BURST_SECONDS)
        """Each client's allowance of bytes in large replies."""
        at_once = _BOT_TABLES_AT_ONCE * _USUAL_GAME
        self.bot_records = {
            "bot": Shares(clock, crowding, 5 * rate, at_once),
            "bots_alone": Shares(clock, crowding, rate, at_once),
        }
        """What built-in bots store in a creator's games, with people at the table and without."""
        self._inherited_records = Buckets(clock, 5 * rate, at_once)
        self._creations: Counter[str] = Counter()
        self._waits: Counter[str] = Counter()

    def allowance(self, *, share: float, burst: float, usual_seconds: float) -> Allowance | None:
        time = Shares(self._clock, self.crowding, share, burst)
        return Allowance(share, usual_seconds, time, self.sent) if self.enforced else None

    def request(self, client: str) -> None:
        self._requests.take(client, self._too_fast)

    def pace(self, address: str) -> float:
        """Return the seconds for which a request waits for its address's turn, or refuse it."""
        if (
            wait := self.crowding.wait_for(address, _LONGEST_PACING_SECONDS)
        ) > _LONGEST_PACING_SECONDS:
            raise OverQuota("The server is busy, and your address is past its share of it.", wait)
        return wait

    def require_room(self, client: str) -> None:
        """Refuse something new to a client, or an address, that has stored all that it may."""
        if wait := self.seconds_until_room(client):
            raise OverQuota("You, or your address, have stored as much as you may for now.", wait)

    def seconds_until_room(self, client: str) -> float:
        address = self.crowding.address_of(client)
        return max(self._stored_by_player.debt(client), self._stored_by_address.debt(address))

    def stored(self, client: str, size: int) -> None:
        """Count the bytes that a client has added to the database for good."""
        if self.enforced:
            self._stored_by_player.spend(client, size)
            self._stored_by_address.spend(self.crowding.address_of(client), size)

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
    def challenging(self, address: str) -> Iterator[None]:
        """Count a refusal inside as a request to a URL that had not asked for it."""
        if wait := self._failed_challenges.debt(address):
            raise OverQuota("Too many of your address's webhooks have failed the challenge.", wait)
        try:
            yield
        except Refusal:
            self._failed_challenges.spend(address, 1)
            raise

    @contextmanager
    def inviting(self, creator: str, guest: str) -> Iterator[int]:
        """Count an invitation until it is stored, and give how many were under way before it."""
        with _counted(self._creations, both := f"{creator} {guest}"):
            yield self._creations[both] - 1

    def table_of_bots(self, creator: str) -> None:
        detail = "You are creating tables of bots faster than they may play. Try tailcut simulate."
        self._bot_tables.take(creator, detail)

    def require_fork_allowance(self, creator: str) -> None:
        if wait := self._inherited_records.debt(creator):
            raise OverQuota("You are forking games faster than their records may be copied.", wait)

    def fork(self, creator: str, records: int) -> None:
        """Count the records that a fork copies, or refuse a creator who has copied too many."""
        self.require_fork_allowance(creator)
        self._inherited_records.spend(creator, records)

    @contextmanager
    def creating(self, creator: str) -> Iterator[int]:
        """Count a new game until it is stored, and give how many were under way before it."""
        with _counted(self._creations, creator):
            yield self._creations[creator] - 1

    def unfinished_games(self, count: int) -> None:
        if count >= (most := self._settings.games_per_creator):
            raise OverQuota(f"You have created {most} unfinished games. Finish or cancel one.", 10)

    def unfinished_tournaments(self, count: int) -> None:
        if self.enforced and count >= _MOST_TOURNAMENTS:
            detail = f"You host {_MOST_TOURNAMENTS} unfinished tournaments. Finish or cancel one."
            raise OverQuota(detail, 10)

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
