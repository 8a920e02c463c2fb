"""One change to one game: its new rows, and what the game then waits for."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Self

from eventsourcing.persistence import StoredEvent

from tailcut_domain.table import clock, play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import Table
from tailcut_service.store import rows
from tailcut_service.store.rows import IdempotencyKey

LEASE_MS = 2_000
"""For how long a game is left to the process that wrote it or claimed it."""

WaitsFor = Literal["players", "turn", "bot", "bots_alone"]
"""To fill the table; for a person to move; for a bot, beside people or with none left."""


class LiveGame(NamedTuple):
    """A row of `live_games`, which has every unfinished game."""

    game: str
    version: int
    creator: str
    turn_seconds: int
    waits_for: WaitsFor
    due: int
    """When any server may step in, to run the clock or to move a bot. In milliseconds from 1970."""


class Turn(NamedTuple):
    """A row of `turns`, which has every person whom a game is waiting for."""

    game: str
    player: str
    deadline: Instant
    version: int


class Write(NamedTuple):
    """It is stored whole or not at all."""

    game: str
    rows: Sequence[StoredEvent]
    live: LiveGame | None
    turns: Sequence[Turn]

    @classmethod
    def of(cls, draft: Draft, key: IdempotencyKey | None = None, now: Instant = "") -> Self:
        """`now` is the wall clock, if that may be behind the game's own records."""
        table = draft.table
        stored = rows.encode(table.id, draft.records, draft.seed, key)
        return cls(table.id, stored, live_game(table, now or draft.now), turns(table))


def milliseconds(at: Instant) -> int:
    return round(datetime.fromisoformat(at).timestamp() * 1000)


def waits_for(table: Table) -> WaitsFor:
    if play.bot_in_turn(table) is None:
        return "players" if table.status == "waiting" else "turn"
    return "bots_alone" if all(chair.automated for chair in table.chairs) else "bot"


def live_game(table: Table, now: Instant) -> LiveGame | None:
    if (expiry := clock.expiry(table)) is None:
        return None
    setup, awaited = table.setup, waits_for(table)
    if awaited in ("bot", "bots_alone"):
        due = milliseconds(now) + LEASE_MS
    elif now < table.at:  # The wall clock has stepped back, which must make no wait longer.
        length = setup.turn_seconds if awaited == "turn" else clock.LOBBY_SECONDS
        due = min(milliseconds(expiry), milliseconds(now) + 1000 * length)
    else:
        due = milliseconds(expiry)
    return LiveGame(table.id, table.version, setup.creator, setup.turn_seconds, awaited, due)


def turns(table: Table) -> list[Turn]:
    return [
        Turn(table.id, table.chairs[seat].player or "", clock.deadline(table) or "", table.version)
        for seat in clock.awaited_players(table)
    ]
