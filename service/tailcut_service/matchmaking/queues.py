"""Seating strangers. Each kind of table has a numbered series of games, which fill in order."""

from collections.abc import Awaitable, Callable, Collection
from itertools import count
from typing import NamedTuple

from tailcut_domain.refusal import Refusal
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import canonical
from tailcut_domain.table.state import Table
from tailcut_service.games.commands import Commands, key_reused
from tailcut_service.games.factory import GameFactory, GamePlan
from tailcut_service.matchmaking.holds import SeatHolds
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue, as_the_server
from tailcut_service.runtime.gates import Gates
from tailcut_service.store.errors import Unavailable, UnreadableGame
from tailcut_service.store.ids import derived_game_id
from tailcut_service.store.queues import Ticket
from tailcut_service.store.rows import IdempotencyKey

_MOST_TABLES = 500


class Seeker(NamedTuple):
    """A player's request that matchmaking find them a seat at a table."""

    plan: GamePlan
    """The table to create if none is waiting. Its creator is the player to seat."""
    key: IdempotencyKey | None
    address: str
    apart: Collection[str]
    """The players whom this one must not meet."""
    confirm: Callable[[], Awaitable[None]]
    """Raises if the player may no longer act, which can come about during the wait in line."""
    keep_seconds: int | None = None
    """The seconds that the seat is kept without another request, or None for good."""


class _Gone(Exception):
    """The table no longer takes players."""


class _Avoided(Exception):
    """The table is waiting, but has a player whom this one must not meet."""


class Matchmaker:
    """The service that seats strangers together, for the matchmaking route.

    Each kind of table has a series of games with derived ids, which the matchmaker tries in order.
    A server's callers go one at a time, so that each finds the waiting table at the first try.
    Servers that race meet at one game, and the log's unique key settles who sits there.
    """

    def __init__(
        self,
        commands: Commands,
        factory: GameFactory,
        holds: SeatHolds,
        queue: FairQueue,
        clock: Clock,
        secret: bytes,
    ) -> None:
        self._commands = commands
        self._factory = factory
        self._holds = holds
        self._queue = queue
        self._clock = clock
        self._secret = secret
        self._lines = Gates()

    async def seat(self, seeker: Seeker) -> Table:
        """Seat a player at a waiting table of the kind in the plan, or else create the table."""
        plan, key = seeker.plan, seeker.key
        options = plan.ruleset.settle_options(plan.options, len(plan.seats))
        kind = plan.ruleset.name, len(plan.seats), options, plan.turn_seconds, plan.notes.bots_after
        series = derived_game_id(self._secret, f"queue {canonical(kind).decode()}")
        lines = self._lines
        async with lines[series, plan.creator], lines[series, seeker.address], lines[series]:
            with as_the_server():  # Others are waiting, so nothing may wait in this client's line.
                await seeker.confirm()
                number, table, was_seated = await self._in_turn(series, seeker)
        if key and not was_seated:  # No table stores the key of a player who was sitting already.
            await self._queue.run(lambda store: store.queues.settle(key, number))
        await self._holds.keep(table, series, plan.creator, seeker.keep_seconds)
        return table

    async def _in_turn(self, series: str, seeker: Seeker) -> tuple[int, Table, bool]:
        """Return the table and its number, and whether an earlier request had settled on it."""
        key, now = seeker.key, self._clock.now()
        earliest, lapsed = await self._queue.run(
            lambda store: (store.queues.latest(series), store.queues.lapsed(now, series))
        )
        await self._holds.free([it for it in lapsed if it.player != seeker.plan.creator])
        start = await self._own_table_past(series, earliest, seeker.plan.creator) or earliest
        ticket = Ticket("", start, seated=False)
        if key:  # A repeat walks the same tables, so it meets the table that stored its key.
            ticket = await self._queue.run(lambda store: store.queues.ticket(key, start, now))
            if ticket.request != key.request:
                raise key_reused()
        try:
            number, table, first_waiting = await self._first_with_room(series, ticket, seeker)
        except Refusal:
            await self._void(key)
            raise
        if ticket.number <= earliest < first_waiting:
            await self._queue.run(lambda store: store.queues.advance(series, first_waiting))
        return number, table, bool(ticket.seated)

    async def _own_table_past(self, series: str, earliest: int, player: str) -> int | None:
        """Return the number of a later table at which the player waits, as a block can cause."""
        for number in count(earliest + 1):
            try:
                if (game := await self._commands.find(self._game_id(series, number))) is None:
                    break
            except UnreadableGame:
                continue
            if game.table.status == "waiting" and game.table.seat_of(player) is not None:
                return number
        return None

    async def _first_with_room(
        self, series: str, ticket: Ticket, seeker: Seeker
    ) -> tuple[int, Table, int]:
        """Return the player's table with its number, and the number of the first that waits."""
        plan, key = seeker.plan, seeker.key

        def sit(draft: Draft) -> None:
            table, me = draft.table, plan.creator
            if ticket.seated:
                return
            if table.status != "waiting":
                raise _Gone
            if table.seat_of(me) is not None:
                return
            if any(chair.player in seeker.apart for chair in table.chairs):
                raise _Avoided
            if not seating.has_joins_to_spare(table):
                draft.append([seating.called_off(draft.seed)])
            else:
                seating.ration_joins(table, me)
                draft.append(seating.join(table, me, None, plan.entropy))

        avoided = []
        for number in range(ticket.number, ticket.number + _MOST_TABLES):
            game_id = self._game_id(series, number)
            try:
                with self._factory.prepare(game_id, plan) as new_draft:
                    table = await self._commands.create_or_change(game_id, new_draft, sit, key)
            except (_Gone, UnreadableGame):
                continue
            except _Avoided:
                avoided.append(number)
                continue
            if ticket.seated or not table.ended:
                return number, table, min(avoided, default=number)
        await self._void(key)
        raise Unavailable("The tables filled faster than this request could follow.")

    def _game_id(self, series: str, number: int) -> str:
        return derived_game_id(self._secret, f"{series} {number}")

    async def _void(self, key: IdempotencyKey | None) -> None:
        if key:
            await self._queue.run(lambda store: store.queues.void(key))
