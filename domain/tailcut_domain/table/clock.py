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
    """Return the time at which the seats in turn time out, or None if no seat is in turn."""
    return later(turn_began(table), table.setup.turn_seconds) if table.turn else None


def turn_began(table: Table) -> Instant:
    """Return when the turn's clock started, which is anew when a held table is resumed."""
    return max(table.waiting_since, table.resumed_at)


def held_until(table: Table) -> Instant | None:
    """Return until when the bots wait for a person to return to a deserted table, or None."""
    if table.deserted_at is None or table.waiting_since > table.deserted_at:
        return None
    if table.notes.tournament:  # All its other tables would have to wait too.
        return None
    seconds = min(_TURNS_HELD * table.setup.turn_seconds, _MOST_HELD_SECONDS)
    return until if table.at < (until := later(table.deserted_at, seconds)) else None


def expires_at(table: Table) -> Instant | None:
    """Return when a game that is waiting for players will be called off, or None."""
    if table.status != "waiting":
        return None
    return later(table.created_at, max(LOBBY_SECONDS, table.setup.turn_seconds))


def bots_at(table: Table) -> Instant | None:
    """Return when bots will get the empty seats of a waiting game, or None if they will not."""
    if table.status != "waiting" or table.notes.bots_after is None:
        return None
    return later(table.created_at, table.notes.bots_after)


def expiry(table: Table) -> Instant | None:
    """Return when the clock is next due to act on the game, or None if it never is."""
    return bots_at(table) or expires_at(table) or held_until(table) or deadline(table)


def awaited_players(table: Table) -> list[int]:
    """Return the seats in turn for which a person, not a bot, is due to move."""
    return [seat for seat in table.turn if not table.bot_moves_for(seat)]


def overdue(table: Table, now: Instant, seed: bytes) -> list[Event]:
    """Return the next events that the clock may cause at `now`. `expiry` may wait longer."""
    if table.status != "waiting":
        if now < later(table.waiting_since, table.setup.turn_seconds):
            return []
        return [TurnTimedOut(seat) for seat in awaited_players(table)[:1]]
    if now < (expiry(table) or now):
        return []
    return [called_off(seed)] if table.notes.bots_after is None else fill_with_bots(table)
