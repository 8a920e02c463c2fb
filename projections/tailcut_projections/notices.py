"""Who is to be told of what happens at a table."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from tailcut_domain.messages import Event
from tailcut_domain.table import events
from tailcut_domain.table.records import Instant, Record, Version
from tailcut_domain.table.state import Table, is_bot
from tailcut_projections.game import GameId


class Notice(Struct, frozen=True, gc=False):
    """Something that has happened in one of my games."""

    id: Annotated[int, Meta(description="Later notices have higher ids.", examples=[2041])]
    type: Annotated[
        str,
        Meta(
            description="`invited`, `declined`, `game_started`, `your_turn`, `timed_out`, "
            "`bot_took_over` or `game_ended`. New types may appear.",
            examples=["your_turn"],
        ),
    ]
    game: GameId
    version: Version
    at: Instant


class NewNotice(NamedTuple):
    """A notice that has no id yet. The id comes with its record's position in the log."""

    game: str
    version: int
    player: str
    type: str
    at: Instant


def notices_of(table: Table, records: Iterable[Record]) -> list[NewNotice]:
    """Return the notices, other than turns, for one change's records and the table after them."""
    return [
        NewNotice(table.id, record.version, player, kind, record.at)
        for record in records
        for kind, told in [_told(table, record.event)]
        for player in dict.fromkeys(told)
        if player and not is_bot(player)
    ]


def _told(table: Table, event: Event) -> tuple[str, Iterable[str | None]]:
    creator = table.setup.creator
    match event:
        case events.GameCreated():
            return "invited", [guest for guest in event.reserved if guest != creator]
        case events.SeatReserved(_, guest) if guest != creator:
            return "invited", [guest]
        case events.InvitationDeclined():
            return "declined", [creator]
        case events.GameStarted():
            return "game_started", _everybody(table)
        case events.TurnTimedOut(seat):
            return "timed_out", [table.chairs[seat].player]
        case events.BotTookOver(seat):
            return "bot_took_over", [table.chairs[seat].player]
        case events.GameEnded():
            return "game_ended", _everybody(table)
    return "", ()


def _everybody(table: Table) -> list[str | None]:
    at_seats = [it for chair in table.chairs for it in (chair.player, chair.reserved_for)]
    return [table.setup.creator, *at_seats]
