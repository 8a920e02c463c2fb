"""Deadlines, and what happens when one passes."""

from tailcut_domain.messages import Event
from tailcut_domain.table.events import GameEnded, TurnTimedOut
from tailcut_domain.table.records import Instant, later
from tailcut_domain.table.state import Table

DEFAULT_TURN_SECONDS = 86_400
MOST_TURN_SECONDS = 604_800
LOBBY_SECONDS = 86_400


def deadline(table: Table) -> Instant | None:
    """When the seats in turn run out of time."""
    return later(table.waiting_since, table.setup.turn_seconds) if table.turn else None


def expiry(table: Table) -> Instant | None:
    """When the clock next acts: at the deadline, or when a waiting game is called off."""
    return later(table.created_at, LOBBY_SECONDS) if table.status == "waiting" else deadline(table)


def awaited_players(table: Table) -> list[int]:
    """The seats in turn for which a person, not a bot, is due to move."""
    return [seat for seat in table.turn if not table.bot_moves_for(seat)]


def overdue(table: Table, now: Instant, seed: bytes) -> list[Event]:
    """The next thing that the clock does, if its time has come."""
    limit = expiry(table)
    if limit is None or now < limit:
        return []
    if table.status == "waiting":
        return [GameEnded((), "cancelled", seed.hex())]
    return [TurnTimedOut(seat) for seat in awaited_players(table)[:1]]
