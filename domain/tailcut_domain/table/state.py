"""A game with its table, as it stands after some record, and the reducer that gets it there."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from tailcut_domain.messages import Move, Options, Outcome
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.seats import put
from tailcut_domain.table.events import (
    TABLE_EVENTS,
    BotTookOver,
    GameCreated,
    GameEnded,
    GameStarted,
    InvitationDeclined,
    PlayerJoined,
    PlayerLeft,
    PlayerReturned,
    PlayerTookOver,
    SeatReserved,
    TurnTimedOut,
)
from tailcut_domain.table.notes import NO_NOTES, Notes
from tailcut_domain.table.records import Instant, Record, later

Status = Literal["waiting", "playing", "finished", "cancelled"]

BOT_PREFIX = "bot:"
CALLED_OFF = ("cancelled", "aborted")
_MISSES_BEFORE_TAKEOVER = 2
_TABLE_EVENTS = frozenset(TABLE_EVENTS)


def is_bot(player: str) -> bool:
    return player.startswith(BOT_PREFIX)


class Chair(Struct, frozen=True, gc=False):
    """Who is in a seat, and who moves for it."""

    player: str | None = None
    reserved_for: str | None = None
    entropy: str = ""
    automated: bool = False
    """Whether a bot moves for this seat, as its own or after taking it over."""
    left: bool = False
    missed: int = 0
    """The number of time-outs in a row."""
    prompted: int = 0
    """The version at which a move or a return last began the seat's turn anew within a wait."""
    declined_by: str | None = None
    """The guest who has declined the seat, unless the creator has reserved it again since."""

    @property
    def absent_guest(self) -> str | None:
        """The player for whom the seat is kept, while the seat is empty or a built-in bot's."""
        return self.reserved_for if self.player is None or is_bot(self.player) else None

    @property
    def is_expected(self) -> bool:
        """Whether a person could take the seat from its bot."""
        return bool(self.absent_guest) or not (self.left or is_bot(self.player or ""))

    @property
    def abandoned(self) -> bool:
        """Whether a bot is due to take over."""
        return not self.automated and (self.left or self.missed >= _MISSES_BEFORE_TAKEOVER)


class Table(Struct, frozen=True, gc=False):
    """A game as it stands after one record: its seats, its clocks and the ruleset's state."""

    id: str
    ruleset: AnyRuleset
    setup: GameCreated
    options: Options
    created_at: Instant
    chairs: tuple[Chair, ...]
    version: int
    hash: str
    at: Instant
    waiting_since: Instant
    wait_version: int = 1
    """The version of the record at which the current wait began."""
    notes: Notes = NO_NOTES
    status: Status = "waiting"
    joins: tuple[str, ...] = ()
    """The ids of the players who have sat down, once for each join."""
    reservations: int = 0
    """The number of times that the creator has changed a reservation."""
    started: int = 0
    """The version of `GameStarted`, or 0 until the game has started."""
    entropy: tuple[str, ...] = ()
    state: Any = None
    """The ruleset's own state. It is None until the game has started, except in a fork."""
    inherited_state: Any = None
    """In a fork that has started: the ruleset's state at the start."""
    timed_out: tuple[int, ...] = ()
    """The seats that timed out in the current wait, whose turns a bot finishes."""
    abandoned: int | None = None
    """The seat that a bot is due to take over."""
    deserted_at: Instant | None = None
    """The time since which bots have had every seat, though a person could still come."""
    resumed_at: Instant = ""
    """The time at which a person last came back after bots had waited over half a turn."""
    outcome: Outcome | None = None

    @property
    def ended(self) -> bool:
        return self.outcome is not None

    @property
    def turn(self) -> tuple[int, ...]:
        """The seats that the game is waiting for: none while an automatic event is due."""
        if self.status != "playing" or self.abandoned is not None:
            return ()
        return self.ruleset.turn(self.state)

    @property
    def dice_version(self) -> int:
        """The number that picks a bot's dice. A fork counts on from its origin, so bots repeat."""
        origin = self.notes.origin
        return self.version - self.started + origin.dice_at_start if origin else self.version

    def seat_of(self, player: str | None) -> int | None:
        if player is not None:
            for seat, chair in enumerate(self.chairs):
                if chair.player == player:
                    return seat
        return None

    def bot_moves_for(self, seat: int) -> bool:
        return self.chairs[seat].automated or seat in self.timed_out


def initial(game_id: str, ruleset: AnyRuleset, first: Record, notes: Notes = NO_NOTES) -> Table:
    """Return the table as it stands after its first record."""
    setup = first.event
    if not isinstance(setup, GameCreated):
        raise TypeError("a game begins with GameCreated")
    table = Table(
        id=game_id,
        ruleset=ruleset,
        setup=setup,
        options=ruleset.settle_options(setup.options, setup.seats),
        created_at=first.at,
        chairs=tuple(Chair(reserved_for=player) for player in setup.reserved),
        notes=notes,
        version=first.version,
        hash=first.hash,
        at=first.at,
        waiting_since=first.at,
    )
    return _ready_to_deal(table, setup.fork.entropy) if setup.fork else table


def _ready_to_deal(table: Table, entropy: tuple[str, ...]) -> Table:
    state = table.ruleset.initial(table.options, table.setup.seats)
    return replace(table, entropy=entropy, state=state)


def evolve(table: Table, record: Record) -> Table:
    return fold(table, (record,))


def fold(table: Table, records: Iterable[Record]) -> Table:
    """Apply records to a table, without copying the table for every card, which is costly."""
    ruleset, state, last = table.ruleset, table.state, None
    since, began, timed_out = table.waiting_since, table.wait_version, table.timed_out
    for last in records:
        event = last.event
        if type(event) in _TABLE_EVENTS:
            table = replace(table, state=state, waiting_since=since, timed_out=timed_out)
            table = _note_desertion(_seating(table, last), last.at)
            state, since, timed_out = table.state, table.waiting_since, table.timed_out
            continue
        if isinstance(event, Move) and table.chairs[event.seat].missed:
            table = _note_presence(replace(table, timed_out=timed_out), event.seat)
        before, state = state, ruleset.evolve(state, event)
        if not ruleset.same_wait(before, state):
            since, began, timed_out = last.at, last.version, ()
        elif isinstance(event, Move):
            table = _reseat(table, event.seat, prompted=last.version)
    if last is None:
        return table
    return replace(
        table,
        version=last.version,
        hash=last.hash,
        at=last.at,
        state=state,
        waiting_since=since,
        wait_version=began,
        timed_out=timed_out,
    )


def _note_presence(table: Table, seat: int) -> Table:
    """End the seat's run of time-outs if the move was the player's own."""
    return table if table.bot_moves_for(seat) else _reseat(table, seat, missed=0)


def _reseat(table: Table, seat: int, **changes: object) -> Table:
    chair = replace(table.chairs[seat], **changes)
    abandoned = seat if chair.abandoned else None
    return replace(table, chairs=put(table.chairs, seat, chair), abandoned=abandoned)


def _note_desertion(table: Table, at: Instant) -> Table:
    if table.status == "playing" and all(chair.automated for chair in table.chairs):
        expected = any(chair.is_expected for chair in table.chairs)
        return replace(table, deserted_at=table.deserted_at or at if expected else None)
    if table.deserted_at is None:
        return table
    was_held = table.waiting_since <= table.deserted_at
    if was_held and at > later(table.waiting_since, table.setup.turn_seconds / 2):
        table = replace(table, resumed_at=at)
    return replace(table, deserted_at=None)


def _seating(table: Table, record: Record) -> Table:
    match record.event:
        case PlayerJoined(seat, player, entropy):
            table = replace(table, joins=(*table.joins, player))
            return _reseat(table, seat, player=player, entropy=entropy, automated=is_bot(player))
        case PlayerLeft(seat) if table.status == "waiting":
            return _reseat(table, seat, player=None, entropy="")
        case PlayerLeft(seat):
            return _reseat(table, seat, left=True)
        case SeatReserved(seat, player):
            table = replace(table, reservations=table.reservations + 1)
            return _reseat(table, seat, reserved_for=player, declined_by=None)
        case InvitationDeclined(seat, player):
            return _reseat(table, seat, reserved_for=None, declined_by=player)
        case PlayerTookOver(seat, player):
            return _reseat(table, seat, player=player, automated=False, prompted=record.version)
        case GameStarted():
            if table.setup.fork:
                table = replace(table, inherited_state=table.state)
            else:
                given = tuple(chair.entropy for chair in table.chairs)
                table = _ready_to_deal(table, () if table.setup.practice else given)
            return replace(table, status="playing", started=record.version, waiting_since=record.at)
        case TurnTimedOut(seat):
            table = replace(table, timed_out=(*table.timed_out, seat))
            return _reseat(table, seat, missed=table.chairs[seat].missed + 1)
        case BotTookOver(seat):
            return _reseat(table, seat, automated=True)
        case PlayerReturned(seat):
            return _reseat(table, seat, automated=False, missed=0, prompted=record.version)
        case GameEnded(winners, reason):
            status = "cancelled" if reason in CALLED_OFF else "finished"
            return replace(table, status=status, outcome=Outcome(winners, reason))
    raise TypeError("GameCreated comes first, and only once")
