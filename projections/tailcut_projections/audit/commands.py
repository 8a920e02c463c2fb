"""From an event back to the command that left it, which the table then decides again."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tailcut_domain.chance import Chance
from tailcut_domain.messages import Action, Event, Move
from tailcut_domain.refusal import invalid, require_turn
from tailcut_domain.registry import Registry
from tailcut_domain.table import clock, play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import (
    GameCreated,
    GameEnded,
    InvitationDeclined,
    PlayerJoined,
    PlayerLeft,
    PlayerReturned,
    PlayerTookOver,
    SeatReserved,
    TurnTimedOut,
)
from tailcut_domain.table.forks import Inheritance, is_inheriting, require_sound_fork
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import BOT_PREFIX, Table, initial, is_bot
from tailcut_projections.audit.chain import is_id


def create_again(
    game_id: str, setup: GameCreated, at: Instant, seed: bytes, registry: Registry
) -> Table:
    """Return the empty table that a game's settings give, or raise a Refusal."""
    if not 1 <= setup.turn_seconds <= clock.MOST_TURN_SECONDS:
        raise invalid(f"A turn lasts 1 to {clock.MOST_TURN_SECONDS} seconds.")
    for player in (setup.creator.removeprefix(BOT_PREFIX), *filter(None, setup.reserved)):
        _require_id(player)
    require_sound_fork(setup)
    ruleset = registry.find(setup.ruleset, setup.rules_version)
    draft = Draft.new_game(
        game_id,
        ruleset,
        [player or "open" for player in setup.reserved],
        creator=setup.creator,
        seed=seed,
        now=at,
        options=setup.options,
        practice=setup.practice,
        turn_seconds=setup.turn_seconds,
        visibility=setup.visibility,
        inherited=Inheritance(setup.fork) if setup.fork else None,
    )
    return initial(game_id, ruleset, draft.records[0])


def decide_again(table: Table, event: Event, at: Instant, seed: bytes) -> Sequence[Event]:
    """Decide again the command that begins with `event`, and return its events, if any."""
    seating.require_unfinished(table)
    match event:
        case Move():
            return _move(table, event, at, seed)
        case TurnTimedOut():
            return clock.overdue(table, at, seed)
        case PlayerJoined(seat, player, entropy):
            if is_bot(player):
                return _seat_bot(table, event, at)
            _require_id(player)
            return seating.join(table, player, seat, entropy)
        case PlayerLeft(_, player):
            return seating.leave(table, player)
        case SeatReserved(seat, guest):
            if guest is not None:
                _require_id(guest)
            return seating.reserve(table, table.setup.creator, seat, guest)
        case InvitationDeclined(_, player):
            return seating.decline(table, player)
        case PlayerTookOver(seat, player):
            return seating.join(table, player, seat, "")
        case PlayerReturned(seat):
            _require_seat(table, seat)
            player = table.chairs[seat].player or ""
            return seating.join(table, player, seating.require_seated(table, player), "")
        case GameEnded(reason="cancelled"):
            # The creator may do at any moment what the lobby's clock does in the end.
            return seating.cancel(table, table.setup.creator, seed)
        case GameEnded(reason="aborted"):
            return seating.abort(table, seed)
    return ()


def _move(table: Table, move: Move, at: Instant, seed: bytes) -> Sequence[Event]:
    ruleset, seat = table.ruleset, move.seat
    _require_seat(table, seat)
    action = _action_of(table, move)
    if is_inheriting(table) and at == table.created_at:
        return ruleset.decide(table.state, seat, action, Chance(seed, table.entropy))
    if not table.bot_moves_for(seat):
        return play.act(table, seat, action, seed)
    # Any legal move will do for a bot, so that a better bot leaves old games valid.
    require_turn(seat, table.turn)
    state = table.state
    if action in ruleset.anytime(state, seat) and action not in ruleset.legal(state, seat):
        raise invalid("A bot moves for this seat, and no bot does that.")
    return ruleset.decide(state, seat, action, Chance(seed, table.entropy))


def _action_of(table: Table, move: Move) -> Action:
    """Return a move's action, checked against the same bounds as a request's."""
    try:
        action = table.ruleset.action_of(move)
        return msgspec.convert(msgspec.to_builtins(action), type(action))
    except (ValueError, msgspec.ValidationError) as error:
        raise invalid(f"{error}.") from None


def _seat_bot(table: Table, join: PlayerJoined, at: Instant) -> Sequence[Event]:
    """Seat a bot in one free seat at the game's creation, or in all empty seats at its start."""
    bot = seating.bot_id(table.ruleset, join.player.removeprefix(BOT_PREFIX))
    filled = [replace(each, player=bot) for each in seating.fill_with_bots(table)]
    chosen = PlayerJoined(join.seat, bot, "")
    if at == table.created_at and chosen in filled and not table.chairs[join.seat].reserved_for:
        return [chosen]
    return filled


def _require_seat(table: Table, seat: int) -> None:
    if not 0 <= seat < table.setup.seats:
        raise invalid(f"This table has seats 0 to {table.setup.seats - 1}.")


def _require_id(player: str) -> None:
    if not is_id(player):
        raise invalid("A player's id is 1 to 64 of A-Z, a-z, 0-9, _ and -.")
