"""Who is to be told of what happens at a table."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from tailcut_domain.messages import Event, Reason
from tailcut_domain.table import events
from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant, Record, Version
from tailcut_domain.table.state import Table, is_bot
from tailcut_projections.game import Names, TournamentId

NO_GAME = "none"
"""The `game` of a notice about something else. A client that reads it anyway gets a plain 404."""
NOTICE_TYPES = (
    "invited",
    "declined",
    "game_started",
    "your_turn",
    "timed_out",
    "bot_took_over",
    "game_ended",
    "recovery_reset",
    "round_started",
    "tournament_ended",
)


class Mention(Struct, frozen=True, gc=False):
    """A player whom a notice names."""

    id: PlayerId
    name: Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]


class Notice(Struct, frozen=True, gc=False):
    """Something that has happened in one of my games or tournaments, or to my account."""

    id: Annotated[int, Meta(description="Later notices have higher ids.", examples=[2041])]
    type: Annotated[
        str,
        Meta(
            description=f"One of `{'`, `'.join(NOTICE_TYPES)}`. New types may appear.",
            examples=["your_turn"],
        ),
    ]
    game: Annotated[
        str,
        Meta(
            description=f"The game's id, or `{NO_GAME}` if the notice is not about a game.",
            examples=["g_x4tq7hk2m5zdw3rb6nfa"],
        ),
    ]
    version: Version
    at: Instant
    ruleset: Annotated[str, Meta(description="With `invited`.")] | UnsetType = UNSET
    by: Annotated[Mention, Meta(description="Who has `invited` or `declined`.")] | UnsetType = UNSET
    winners: (
        Annotated[list[Mention], Meta(description="With `game_ended`: by seat, who has won.")]
        | UnsetType
    ) = UNSET
    reason: Reason | UnsetType = UNSET
    tournament: TournamentId | UnsetType = UNSET
    round: Annotated[int, Meta(description="With `round_started`, from 1.")] | UnsetType = UNSET

    @property
    def mentioned(self) -> list[str]:
        """The ids of the players whom this notice names."""
        return [it.id for it in (self.by, *(self.winners or ())) if it]

    def with_names(self, names: Names) -> "Notice":
        """Return the notice with its players' present names, which are never stored with it."""

        def named(mention: Mention) -> Mention:
            return Mention(mention.id, names.get(mention.id))

        winners = self.winners and list(map(named, self.winners))
        return replace(self, by=self.by and named(self.by), winners=winners)


class NewNotice(NamedTuple):
    """A notice that has no id yet. The id comes with its record's position in the log."""

    game: str
    """The id of the record's stream, which is a game's or another aggregate's."""
    version: int
    player: str
    type: str
    at: Instant
    details: str | None = None
    """The notice's optional fields, as a JSON object."""


def notices_of(table: Table, records: Iterable[Record]) -> list[NewNotice]:
    """Return the notices, other than turns, for one change's records and the table after them."""
    return [
        NewNotice(table.id, record.version, player, kind, record.at, _details(table, record.event))
        for record in records
        for kind, told in [_told(table, record.event)]
        for player in dict.fromkeys(told)
        if player and not is_bot(player)
    ]


def _told(table: Table, event: Event) -> tuple[str, Iterable[str | None]]:
    creator = table.setup.creator
    inviter = None if table.notes.tournament else creator  # A host may be drawn at a table too.
    match event:
        case events.GameCreated():
            return "invited", [guest for guest in event.reserved if guest != inviter]
        case events.SeatReserved(_, guest) if guest != inviter:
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


def _details(table: Table, event: Event) -> str | None:
    details: dict[str, object]
    match event:
        case events.GameCreated() | events.SeatReserved():
            details = {"by": Mention(table.setup.creator, None), "ruleset": table.ruleset.name}
            details |= {"tournament": table.notes.tournament} if table.notes.tournament else {}
        case events.InvitationDeclined(_, guest):
            details = {"by": Mention(guest, None)}
        case events.GameEnded(seats, reason):
            winners = [Mention(table.chairs[seat].player or "", None) for seat in seats]
            details = {"winners": winners, "reason": reason}
        case _:
            return None
    return msgspec.json.encode(details).decode()


def _everybody(table: Table) -> list[str | None]:
    at_seats = [it for chair in table.chairs for it in (chair.player, chair.reserved_for)]
    return at_seats if table.notes.tournament else [table.setup.creator, *at_seats]
