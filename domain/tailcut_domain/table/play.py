"""Moves at a table, and the events that follow by themselves."""

from collections.abc import Sequence

from tailcut_domain.chance import Chance
from tailcut_domain.messages import Action, Event
from tailcut_domain.refusal import Refusal, illegal
from tailcut_domain.ruleset import SEARCH
from tailcut_domain.table.events import BotTookOver, GameEnded, GameStarted
from tailcut_domain.table.seating import require_unfinished
from tailcut_domain.table.state import BOT_PREFIX, Table, is_bot

_SEARCH_BOT = BOT_PREFIX + SEARCH


def act(table: Table, seat: int, action: Action, seed: bytes) -> Sequence[Event]:
    """Return the events of a player's own action, or raise a Refusal."""
    require_in_play(table)
    if table.bot_moves_for(seat):
        raise Refusal("not_your_turn", "A bot is playing your seat. Call join to take it back.")
    ruleset = table.ruleset
    if type(action) not in ruleset.actions:
        if seat not in table.turn:
            raise Refusal("not_your_turn", "Wait for your turn.")
        known = ", ".join(str(kind.__struct_config__.tag) for kind in ruleset.actions)
        raise illegal("not_in_this_game", f"The actions of {ruleset.title} are {known}.")
    return ruleset.decide(table.state, seat, action, Chance(seed, table.entropy))


def require_in_play(table: Table) -> None:
    require_unfinished(table)
    if table.status == "waiting":
        raise Refusal("game_not_started", "The game starts when its last seat is filled. Wait.")


def bot_in_turn(table: Table) -> int | None:
    """Return a seat for which a bot is due to move, or None."""
    for seat in table.turn:
        if table.bot_moves_for(seat):
            return seat
    return None


def must_search(table: Table, seat: int) -> bool:
    """Tell whether the seat's bot must run a search, which needs the events and takes time."""
    return (
        table.chairs[seat].player == _SEARCH_BOT and len(table.ruleset.legal(table.state, seat)) > 1
    )


def bot_action(table: Table, seat: int, seed: bytes, events: Sequence[Event] = ()) -> Action:
    """Ask the seat's bot, or a person's stand-in, for an action. Every process gets the same."""
    ruleset, player = table.ruleset, table.chairs[seat].player or ""
    bot = ruleset.bots[player.removeprefix(BOT_PREFIX) if is_bot(player) else ruleset.default_bot]
    situation = ruleset.situation(table.options, table.state, seat, events)
    return bot(situation, Chance(seed, table.entropy).dice(f"bot/{table.dice_version}"))


def bot_move(table: Table, seat: int, seed: bytes, action: Action | None = None) -> Sequence[Event]:
    """Return the events of a bot's move. Pass `action` if a search has already chosen it."""
    action = action or bot_action(table, seat, seed)
    return table.ruleset.decide(table.state, seat, action, Chance(seed, table.entropy))


def automatic(table: Table, seed: bytes) -> Sequence[Event]:
    """Return the events that are due before anybody may act."""
    if table.status == "playing":
        if table.abandoned is not None:
            return (BotTookOver(table.abandoned),)
        if outcome := table.ruleset.outcome(table.state):
            return (GameEnded(outcome.winners, outcome.reason, seed.hex()),)
        return table.ruleset.advance(table.state, Chance(seed, table.entropy))
    if table.status == "waiting" and all(chair.player for chair in table.chairs):
        return (GameStarted(),)
    if table.status == "waiting" and table.setup.fork:
        return table.ruleset.advance(table.state, Chance(seed, table.entropy))
    return ()
