"""Who may sit down, get up, start a game or call it off."""

import re

from tailcut_domain.messages import Event
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import (
    GameEnded,
    InvitationDeclined,
    PlayerJoined,
    PlayerLeft,
    PlayerReturned,
    PlayerTookOver,
    SeatReserved,
)
from tailcut_domain.table.state import BOT_PREFIX, Chair, Table, is_bot

ENTROPY_PATTERN = "^[A-Za-z0-9_-]{0,64}$"
MOST_JOINS = 100
_MOST_JOINS_EACH = 8
MOST_RESERVATIONS = 50


def bot_id(ruleset: AnyRuleset, name: str | None = None) -> str:
    """Return the player id of the named built-in bot, or of the default bot."""
    if name is not None and name not in ruleset.bots:
        choices = ", ".join(BOT_PREFIX + known for known in ruleset.bots)
        raise invalid(f"{ruleset.title} has no bot {name[:40]!r}. Choose bot, {choices}.")
    return BOT_PREFIX + (name or ruleset.default_bot)


def join(table: Table, player: str, seat: int | None, entropy: str) -> list[Event]:
    """Seat a player in a waiting game, or hand over the player's own or kept seat from a bot."""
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
    if table.status == "playing" and kept_for(table, player) is not None:
        return [PlayerTookOver(_seat_for(table, player, seat), player)]
    _require_waiting(table)
    seat = _seat_for(table, player, seat)
    if len(table.joins) >= MOST_JOINS:
        raise _worn_out()
    return [PlayerJoined(seat, player, entropy)]


def ration_joins(table: Table, player: str) -> None:
    """Refuse a join to a waiting game if it would use up the joins that guests need.

    The audit does not apply this limit, since the audit must pass games that were played without
    it.
    """
    if table.joins.count(player) >= _MOST_JOINS_EACH:
        raise Refusal("too_many_joins", "You have left this table too often. Join another.")
    if kept_for(table, player) is None and not has_joins_to_spare(table):
        raise _worn_out()


def has_joins_to_spare(table: Table) -> bool:
    guests = sum(chair.reserved_for is not None for chair in table.chairs)
    return len(table.joins) + guests * _MOST_JOINS_EACH < MOST_JOINS


def kept_for(table: Table, player: str) -> int | None:
    return next((seat for seat, it in enumerate(table.chairs) if it.reserved_for == player), None)


def free_seats(table: Table) -> list[int]:
    chairs = table.chairs
    return [
        seat
        for seat in _empty_seats(table)
        if not (chairs[seat].reserved_for or is_closed(table, chairs[seat]))
    ]


def is_closed(table: Table, chair: Chair) -> bool:
    """Tell whether an empty seat is kept for nobody, and yet no stranger may take it."""
    if chair.player or chair.reserved_for:
        return False
    return bool(table.notes.tournament or (table.notes.closes_declined and chair.declined_by))


def decline(table: Table, player: str) -> list[Event]:
    require_unfinished(table)
    if (own := table.seat_of(player)) is not None:
        raise Refusal("already_seated", f"You are in seat {own}. Leave it first.")
    if (seat := kept_for(table, player)) is None:
        raise Refusal("not_invited", "No seat at this table is reserved for you.")
    return [InvitationDeclined(seat, player)]


def reserve(table: Table, creator: str, seat: int, player: str | None) -> list[Event]:
    """Reserve for a player an empty seat, or in play a seat that a bot keeps for a guest."""
    _require_creator(table, creator)
    require_unfinished(table)
    if table.notes.matchmade:
        raise Refusal("not_creator", "Matchmaking fills this table's seats.")
    if seat not in range(table.setup.seats):
        raise invalid(f"This table has seats 0 to {table.setup.seats - 1}.")
    chair = table.chairs[seat]
    if chair.player and not chair.absent_guest:
        raise Refusal("seat_taken", f"Seat {seat} is taken.")
    if player is None and table.notes.closes_declined and is_closed(table, chair):
        raise invalid(f"Seat {seat} stays closed. Reserve it for a player, or start with a bot.")
    if chair.reserved_for == player:
        return []
    if player and (table.seat_of(player), kept_for(table, player)) != (None, None):
        raise Refusal("already_seated", "That player has a seat here, and may hold only one.")
    if table.reservations >= MOST_RESERVATIONS:
        raise _worn_out()
    return [SeatReserved(seat, player)]


def leave(table: Table, player: str) -> list[Event]:
    seat = require_seated(table, player)
    require_unfinished(table)
    return [PlayerLeft(seat, player)]


def leave_or_close(table: Table, player: str, seed: bytes) -> list[Event]:
    """Leave a table, and call off a waiting matchmade game if nobody else is left at it."""
    left = leave(table, player)
    if table.notes.matchmade and table.status == "waiting" and not _has_company(table, player):
        return [*left, called_off(seed)]
    return left


def withdraw(table: Table, player: str, seed: bytes) -> list[Event]:
    """Return the events that free the table of a player who will never come back."""
    seat, kept = table.seat_of(player), kept_for(table, player)
    if table.ended:
        return []
    if table.status == "playing" and seat is not None:
        return [] if table.chairs[seat].left else leave(table, player)
    hosts = player == table.setup.creator and not (table.notes.matchmade or table.notes.tournament)
    if table.status == "waiting" and hosts:
        return [called_off(seed)]
    freed = [] if seat is None else leave_or_close(table, player, seed)
    return freed if kept is None else [*freed, InvitationDeclined(kept, player)]


def start(table: Table, player: str) -> list[Event]:
    """Fill the free and the reserved seats with bots."""
    _require_creator(table, player)
    return fill_with_bots(table)


def fill_with_bots(table: Table) -> list[Event]:
    _require_waiting(table)
    bot = bot_id(table.ruleset)
    return [PlayerJoined(seat, bot, "") for seat in _empty_seats(table)]


def cancel(table: Table, player: str, seed: bytes) -> list[Event]:
    _require_creator(table, player)
    _require_waiting(table)
    return [called_off(seed)]


def called_off(seed: bytes) -> Event:
    return GameEnded((), "cancelled", seed.hex())


def abort(table: Table, seed: bytes) -> list[Event]:
    """End a game at any point, on the operator's command."""
    if table.ended:
        raise Refusal("game_over", "This game has ended already, so there is nothing to abort.")
    return [GameEnded((), "aborted", seed.hex())]


def require_own_table(table: Table) -> None:
    """Refuse a creator's act at a tournament's table, since its history must show every one."""
    if tournament := table.notes.tournament:
        detail = f"A tournament runs this table. Its host may use /v1/tournaments/{tournament}."
        raise Refusal("not_creator", detail)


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
    if table.notes.matchmade and table.status == "waiting" and _has_company(table, player):
        raise Refusal("not_creator", "Matchmaking has seated others here. You may only leave.")


def _has_company(table: Table, player: str) -> bool:
    return any(chair.player not in (None, player) for chair in table.chairs)


def _worn_out() -> Refusal:
    return Refusal("too_many_joins", "This table's seats have changed too often. Create another.")


def _empty_seats(table: Table) -> list[int]:
    return [seat for seat, chair in enumerate(table.chairs) if chair.player is None]


def _seat_for(table: Table, player: str, wanted: int | None) -> int:
    if (own := kept_for(table, player)) is not None:
        # Sitting elsewhere would leave a seat that nobody can fill.
        if wanted not in (None, own):
            raise Refusal("already_seated", f"Seat {own} is reserved for you. Take that one.")
        return own
    if not (free := free_seats(table)):
        raise Refusal("seat_taken", "Every seat is taken, reserved or closed. Join another game.")
    if wanted is not None and wanted not in free:
        raise Refusal("seat_taken", f"Seat {wanted} is taken or reserved. Free seats: {free}.")
    return free[0] if wanted is None else wanted
