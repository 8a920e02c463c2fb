"""Turns a game's new records into the rows to store in the log and in the tables beside it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Self

from eventsourcing.persistence import StoredEvent

from tailcut_domain.table import clock, play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import (
    TABLE_EVENTS,
    GameCreated,
    InvitationDeclined,
    PlayerJoined,
    PlayerTookOver,
    SeatReserved,
)
from tailcut_domain.table.records import Instant, Record, later
from tailcut_domain.table.state import Table, is_bot
from tailcut_projections.notices import NewNotice, notices_of
from tailcut_service.store import rows
from tailcut_service.store.packing import KEPT_TOPICS, pack_exactly
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.store.sql import Sql, marks

LEASE_MS = 2_000
"""The milliseconds for which a game is left to the process that wrote or claimed it."""

WaitsFor = Literal["players", "turn", "filling", "return", "bot", "bots_alone"]
"""What an unfinished game waits for.

In order: people to fill the table; a person's move; the time at which bots fill the table;
somebody's return; a bot's move beside people; a bot's move with no person left.
"""


class LiveGame(NamedTuple):
    """A row of `live_games`, which has every unfinished game."""

    game: str
    version: int
    creator: str
    turn_seconds: int
    waits_for: WaitsFor
    due: int
    """The time, in milliseconds from 1970, when any server may run the clock or move a bot."""


class Turn(NamedTuple):
    """A row of `turns`, which has every person whom a game is waiting for."""

    game: str
    player: str
    deadline: Instant
    version: int
    since: int
    """The version at which the turn began."""
    at: Instant


class Member(NamedTuple):
    """A row of `members`, which has every person who sits or is invited at an unfinished game."""

    game: str
    player: str
    invited: int


class InvitationFate(NamedTuple):
    """A row of `invitations`, which has each invitation and each answer of the last day."""

    creator: str
    guest: str
    fate: Literal["sent", "accepted", "declined"]
    at: Instant


class Write(NamedTuple):
    """All that a change to a game stores: its new log rows, and its rows in other tables.

    A Write is stored in one transaction, so either all of it is kept or none.
    """

    game: str
    rows: Sequence[StoredEvent]
    live: LiveGame | None = None
    """The game's row of `live_games`, or None if the game has ended."""
    turns: Sequence[Turn] = ()
    members: Sequence[Member] | None = ()
    """The game's rows of `members`, or None if they are as before."""
    notices: Sequence[NewNotice] = ()
    invitations: Sequence[InvitationFate] = ()
    packed: bytes | None = None
    """The game's row of the archive, if it is stored packed from the start."""

    @classmethod
    def of(cls, draft: Draft, key: IdempotencyKey | None = None, now: Instant = "") -> Self:
        """Return the write that stores a draft. `now` is the wall clock, which may lag the game."""
        table = draft.table
        stored = rows.encode(table.id, draft.records, draft.seed, key, table.notes)
        live = live_game(table, now or draft.now)
        if at_the_table := [it for it in draft.records if isinstance(it.event, TABLE_EVENTS)]:
            told, fates = notices_of(table, at_the_table), [*_fates(table, at_the_table)]
            return cls(table.id, stored, live, turns(table), members(table), told, fates)
        return cls(table.id, stored, live, turns(table), None)

    @classmethod
    def restating(cls, table: Table, now: Instant) -> Self:
        """Return a write with no new rows, which gives the game's entries afresh."""
        return cls(table.id, (), live_game(table, now), turns(table), members(table))

    def as_packed(self) -> Self:
        """Return this write of a whole ended game with its rows packed, if they can be."""
        if (packed := pack_exactly([row.state for row in self.rows])) is None:
            return self
        kept = [row for row in self.rows if row.topic in KEPT_TOPICS]
        return type(self)(self.game, kept, packed=packed)

    @property
    def players(self) -> list[str]:
        """The players who get a turn or a notice by this write."""
        return [it.player for it in self.turns] + [it.player for it in self.notices]


def keep_entries(sql: Sql, writes: Sequence[Write]) -> None:
    """Replace the games' rows of `live_games`, `turns` and `members` by those of the writes."""

    def delete(table: str, games: Sequence[str]) -> None:
        if games:
            sql.run(f"DELETE FROM {table} WHERE game IN ({marks(games)})", games)

    changed = "version = excluded.version, waits_for = excluded.waits_for, due = excluded.due"
    live = [write.live for write in writes if write.live]
    delete("live_games", [write.game for write in writes if not write.live])
    sql.insert("live_games", live, f"ON CONFLICT (game) DO UPDATE SET {changed}")
    delete("turns", [write.game for write in writes])
    sql.insert("turns", [turn for write in writes for turn in write.turns])
    delete("members", [write.game for write in writes if write.members is not None])
    sql.insert("members", [member for write in writes for member in write.members or ()])


def milliseconds(at: Instant) -> int:
    return round(datetime.fromisoformat(at).timestamp() * 1000)


def waits_for(table: Table) -> WaitsFor:
    if table.status == "waiting":
        return "players" if table.notes.bots_after is None else "filling"
    if play.bot_in_turn(table) is None:
        return "turn"
    if clock.held_until(table):
        return "return"
    return "bots_alone" if all(chair.automated for chair in table.chairs) else "bot"


def live_game(table: Table, now: Instant) -> LiveGame | None:
    if (expiry := clock.expiry(table)) is None:
        return None
    setup, awaited = table.setup, waits_for(table)
    if awaited in ("bot", "bots_alone"):
        due = milliseconds(now) + LEASE_MS
    elif now < table.at:  # The wall clock has stepped back, which must make no wait longer.
        due = milliseconds(now) + milliseconds(expiry) - milliseconds(table.at)
    else:
        due = milliseconds(expiry)
    return LiveGame(table.id, table.version, setup.creator, setup.turn_seconds, awaited, due)


def turns(table: Table) -> list[Turn]:
    at = clock.turn_began(table)
    deadline, found = later(at, table.setup.turn_seconds), []
    for seat in clock.awaited_players(table):
        chair = table.chairs[seat]
        since = max(table.wait_version, chair.prompted)
        found.append(Turn(table.id, chair.player or "", deadline, table.version, since, at))
    return found


def members(table: Table) -> list[Member]:
    return [
        Member(table.id, player, int(player == chair.absent_guest))
        for chair in (() if table.ended else table.chairs)
        if (player := chair.absent_guest or chair.player) and not (chair.left or is_bot(player))
    ]


def _fates(table: Table, records: Sequence[Record]) -> Iterator[InvitationFate]:
    creator, guests = table.setup.creator, [chair.reserved_for for chair in table.chairs]
    for record in () if table.notes.tournament else records:  # Its entrants have agreed to them.
        match record.event:
            case GameCreated(reserved=reserved):
                invited = filter(None, reserved)
                yield from (InvitationFate(creator, it, "sent", record.at) for it in invited)
            case SeatReserved(_, str(guest)):
                yield InvitationFate(creator, guest, "sent", record.at)
            case PlayerJoined(_, guest) | PlayerTookOver(_, guest) if guest in guests:
                yield InvitationFate(creator, guest, "accepted", record.at)
            case InvitationDeclined(_, guest):
                yield InvitationFate(creator, guest, "declined", record.at)
