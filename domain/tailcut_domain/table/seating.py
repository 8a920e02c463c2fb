"""Who may sit down, get up, start a game or call it off."""

import re

from tailcut_domain.messages import Event
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import GameEnded, PlayerJoined, PlayerLeft, PlayerReturned
from tailcut_domain.table.state import BOT_PREFIX, Table, is_bot

ENTROPY_PATTERN = "^[A-Za-z0-9_-]{0,64}$"
MOST_JOINS = 100


def bot_id(ruleset: AnyRuleset, name: str | None = None) -> str:
    """The player id of a built-in bot; of the best one, if none is named."""
    if name is not None and name not in ruleset.bots:
        choices = ", ".join(BOT_PREFIX + known for known in ruleset.bots)
        raise invalid(f"{ruleset.title} has no bot {name[:40]!r}. Choose bot, {choices}.")
    return BOT_PREFIX + (name or ruleset.best_bot)


def join(table: Table, player: str, seat: int | None, entropy: str) -> list[Event]:
    """Take a seat in a waiting game, or take one's seat back from a bot."""
    if not re.fullmatch(ENTROPY_PATTERN, entropy):
        raise invalid("Entropy is at most 64 of A-Z, a-z, 0-9, _ and -.")
    if seat is not None and seat not in range(table.setup.seats):
        raise invalid(f"This table has seats 0 to {table.setup.seats - 1}.")
    require_unfinished(table)
    if (own := table.seat_of(player)) is not None:
        chair = table.chairs[own]
        if chair.left:
            raise Refusal("game_started", "You left this game for good. You may still watch it.")
        if not chair.automated or seat not in (None, own):
            raise Refusal("already_seated", f"You are in seat {own}, and may hold only one.")
        return [PlayerReturned(own)]
    _require_waiting(table)
    seat = _seat_for(table, player, seat)
    if table.joins >= MOST_JOINS:
        raise Refusal("rate_limited", f"This table has had its {MOST_JOINS} joins. Create another.")
    return [PlayerJoined(seat, player, entropy)]


def leave(table: Table, player: str) -> list[Event]:
    seat = require_seated(table, player)
    require_unfinished(table)
    return [PlayerLeft(seat, player)]


def start(table: Table, player: str) -> list[Event]:
    """Fill the free and the reserved seats with bots."""
    _require_creator(table, player)
    bot = bot_id(table.ruleset)
    return [PlayerJoined(seat, bot, "") for seat in _empty_seats(table)]


def cancel(table: Table, player: str, seed: bytes) -> list[Event]:
    _require_creator(table, player)
    return [GameEnded((), "cancelled", seed.hex())]


def abort(table: Table, seed: bytes) -> list[Event]:
    """The operator's way to end a game at any point."""
    if table.ended:
        raise Refusal("game_over", "This game has ended already, so there is nothing to abort.")
    return [GameEnded((), "aborted", seed.hex())]


def require_seated(table: Table, player: str) -> int:
    seat = table.seat_of(player)
    if seat is None or is_bot(player):
        raise Refusal("not_seated", "You have no seat in this game. Join it first.")
    if table.chairs[seat].left:
        raise Refusal("not_seated", "You left this game for good. You may still watch it.")
    return seat


def require_unfinished(table: Table) -> None:
    if table.ended:
        raise Refusal("game_over", "This game has ended. Create or join another.")


def _require_waiting(table: Table) -> None:
    require_unfinished(table)
    if table.status != "waiting":
        raise Refusal("game_started", "This game has started. Watch it, or create another.")


def _require_creator(table: Table, player: str) -> None:
    if player != table.setup.creator:
        raise Refusal("not_creator", "Only the game's creator may do that.")
    _require_waiting(table)


def _empty_seats(table: Table) -> list[int]:
    return [seat for seat, chair in enumerate(table.chairs) if chair.player is None]


def _seat_for(table: Table, player: str, wanted: int | None) -> int:
    reserved = table.setup.reserved
    if player in reserved:
        # Sitting elsewhere would leave a seat that nobody can fill.
        own = reserved.index(player)
        if wanted not in (None, own):
            raise Refusal("already_seated", f"Seat {own} is reserved for you. Take that one.")
        return own
    free = [seat for seat in _empty_seats(table) if reserved[seat] is None]
    if not free:
        raise Refusal("seat_taken", "Every seat is taken or reserved. Join another game.")
    if wanted is not None and wanted not in free:
        raise Refusal("seat_taken", f"Seat {wanted} is taken or reserved. Free seats: {free}.")
    return free[0] if wanted is None else wanted
