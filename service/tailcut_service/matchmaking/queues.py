"""Seating strangers. Each kind of table has a numbered series, and only its last is waiting."""

from tailcut_domain.refusal import Refusal
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import canonical
from tailcut_domain.table.state import Table
from tailcut_service.games.commands import Commands, key_reused
from tailcut_service.games.factory import GameFactory, GamePlan
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.errors import Unavailable, UnreadableGame
from tailcut_service.store.ids import derived_game_id
from tailcut_service.store.queues import Ticket
from tailcut_service.store.rows import IdempotencyKey

_MOST_TABLES = 500


class _Gone(Exception):
    """The error for a table that no longer takes players."""


class Matchmaker:
    """The service that seats strangers together, for the matchmaking route.

    Each kind of table has a series of games with derived ids, which the matchmaker tries in order.
    Servers that race therefore meet at one game, and the log's unique key settles who sits there.
    """

    def __init__(
        self,
        commands: Commands,
        factory: GameFactory,
        queue: FairQueue,
        clock: Clock,
        secret: bytes,
    ) -> None:
        self._commands = commands
        self._factory = factory
        self._queue = queue
        self._clock = clock
        self._secret = secret

    async def seat(self, plan: GamePlan, key: IdempotencyKey | None) -> Table:
        """Seat `plan.creator` at the waiting table of this kind, or create one from `plan`."""
        options = plan.ruleset.settle_options(plan.options, len(plan.seats))
        kind = plan.ruleset.name, len(plan.seats), options, plan.turn_seconds, plan.notes.bots_after
        series = derived_game_id(self._secret, f"queue {canonical(kind).decode()}")
        latest = await self._queue.run(lambda store: store.queues.latest(series))
        ticket = Ticket("", latest, seated=False)
        if key:  # A repeat walks the same tables, so it meets the table that stored its key.
            ticket = await self._queue.run(
                lambda store: store.queues.ticket(key, latest, self._clock.now())
            )
            if ticket.request != key.request:
                raise key_reused()
        try:
            number, table = await self._first_with_room(series, ticket, plan, key)
        except Refusal:
            await self._void(key)
            raise
        if key and not ticket.seated:  # No table stores the key of a player already seated.
            await self._queue.run(lambda store: store.queues.settle(key, number))
        if number > latest:
            await self._queue.run(lambda store: store.queues.advance(series, number))
        return table

    async def _first_with_room(
        self, series: str, ticket: Ticket, plan: GamePlan, key: IdempotencyKey | None
    ) -> tuple[int, Table]:
        def sit(draft: Draft) -> None:
            table, me = draft.table, plan.creator
            if ticket.seated:
                return
            if table.status != "waiting":
                raise _Gone
            if table.seat_of(me) is not None:
                return
            if not seating.has_joins_to_spare(table):
                draft.append([seating.called_off(draft.seed)])
            else:
                seating.ration_joins(table, me)
                draft.append(seating.join(table, me, None, plan.entropy))

        for number in range(ticket.number, ticket.number + _MOST_TABLES):
            game_id = derived_game_id(self._secret, f"{series} {number}")
            try:
                with self._factory.prepare(game_id, plan) as new_draft:
                    table = await self._commands.create_or_change(game_id, new_draft, sit, key)
            except (_Gone, UnreadableGame):
                continue
            if ticket.seated or not table.ended:
                return number, table
        await self._void(key)
        raise Unavailable("The tables filled faster than this request could follow.")

    async def _void(self, key: IdempotencyKey | None) -> None:
        if key:
            await self._queue.run(lambda store: store.queues.void(key))
