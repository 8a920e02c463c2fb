"""Deadlines, and what happens when one passes."""

from tailcut_domain.messages import Event
from tailcut_domain.table.events import TurnTimedOut
from tailcut_domain.table.records import Instant, later
from tailcut_domain.table.seating import called_off, fill_with_bots
from tailcut_domain.table.state import Table

DEFAULT_TURN_SECONDS = 86_400
MOST_TURN_SECONDS = 604_800
LOBBY_SECONDS = 86_400
_TURNS_HELD = 10
_MOST_HELD_SECONDS = 86_400


def deadline(table: Table) -> Instant | None:
    """When the seats in turn run out of time."""
    return later(turn_began(table), table.setup.turn_seconds) if table.turn else None


def turn_began(table: Table) -> Instant:
    """The time for which a table was held does not count against the one who comes back."""
    return max(table.waiting_since, table.resumed_at)


def held_until(table: Table) -> Instant | None:
    """Until when the bots wait for somebody to come back to a table that has no person left."""
    if table.deserted_at is None or table.waiting_since > table.deserted_at:
        return None
    seconds = min(_TURNS_HELD * table.setup.turn_seconds, _MOST_HELD_SECONDS)
    return until if table.at < (until := later(table.deserted_at, seconds)) else None


def expires_at(table: Table) -> Instant | None:
    """When a game that is still waiting is called off."""
    if table.status != "waiting":
        return None
    return later(table.created_at, max(LOBBY_SECONDS, table.setup.turn_seconds))


def bots_at(table: Table) -> Instant | None:
    """When bots get the empty seats of a game that is still waiting."""
    if table.status != "waiting" or table.notes.bots_after is None:
        return None
    return later(table.created_at, table.notes.bots_after)


def expiry(table: Table) -> Instant | None:
    """When the clock next acts."""
    return bots_at(table) or expires_at(table) or held_until(table) or deadline(table)


def awaited_players(table: Table) -> list[int]:
    """The seats in turn for which a person, not a bot, is due to move."""
    return [seat for seat in table.turn if not table.bot_moves_for(seat)]


def overdue(table: Table, now: Instant, seed: bytes) -> list[Event]:
    """The next thing that the clock may do by now. It may wait longer, as `expiry` does."""
    if table.status != "waiting":
        if now < later(table.waiting_since, table.setup.turn_seconds):
            return []
        return [TurnTimedOut(seat) for seat in awaited_players(table)[:1]]
    if now < (expiry(table) or now):
        return []
    return [called_off(seed)] if table.notes.bots_after is None else fill_with_bots(table)
