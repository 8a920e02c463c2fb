"""What happens at a table, whatever is played there."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from tailcut_domain.messages import Event, Reason
from tailcut_domain.seats import Seat

Visibility = Annotated[
    Literal["public", "unlisted"],
    Meta(description="An unlisted game is in no statistic, and in no list but its own players'."),
]
PlayerId = Annotated[
    str,
    Meta(
        description="A player's id. A built-in bot's is `bot:` and its name.",
        examples=["p_vq3k7d2mxa5nhe4t"],
    ),
]
ID_PATTERN = "^[A-Za-z0-9_:-]{1,64}$"
AnyId = Annotated[str, Meta(pattern=ID_PATTERN)]
"""A game's or a player's id, as a client may give it."""
Commitment = Annotated[str, Meta(description="The hex SHA-256 of the game's secret seed.")]
OptionValues = Annotated[
    dict[str, Any],
    Meta(
        description="Every option, defaults filled in.",
        extra_json_schema={"$ref": "#/components/schemas/Options"},
    ),
]


class Fork(Struct, frozen=True, gc=False):
    """What a fork takes from the game that it plays on from, beside the seed and the records."""

    version: Annotated[int, Meta(ge=1, description="The original's record after which it stands.")]
    entropy: Annotated[
        tuple[str, ...], Meta(description="What went into the original's shuffles, by seat.")
    ]


class GameCreated(Event, frozen=True):
    """A table was set. Always the first event."""

    ruleset: str
    rules_version: int
    options: OptionValues
    seats: Annotated[int, Meta(description="How many.")]
    practice: Annotated[bool, Meta(description="Whether the creator chose the seed.")]
    commitment: Commitment
    creator: PlayerId
    reserved: Annotated[tuple[PlayerId | None, ...], Meta(description="Per seat, who it is for.")]
    turn_seconds: int
    visibility: Visibility
    fork: (
        Annotated[
            Fork,
            Meta(
                description="Present in a fork. The events of play before its `GameStarted` are "
                "inherited, and none of its players made those moves."
            ),
        ]
        | UnsetType
    ) = UNSET


class PlayerJoined(Event, frozen=True):
    """A player or a bot took a seat."""

    seat: Seat
    player: PlayerId
    entropy: Annotated[str, Meta(description="Mixed into every shuffle. Empty for a bot.")]


class PlayerLeft(Event, frozen=True):
    """A player freed a seat before the start, or gave it up for good in play."""

    seat: Seat
    player: PlayerId


class SeatReserved(Event, frozen=True):
    """The creator chose whom a seat is kept for."""

    seat: Seat
    player: Annotated[PlayerId | None, Meta(description="Null opens the seat to anybody.")]


class InvitationDeclined(Event, frozen=True):
    """A player gave up a reserved seat, which is now open."""

    seat: Seat
    player: PlayerId


class PlayerTookOver(Event, frozen=True):
    """A player who came late took the seat that was kept for them from its built-in bot."""

    seat: Seat
    player: PlayerId


class GameStarted(Event, frozen=True):
    """The last seat was filled."""


class TurnTimedOut(Event, frozen=True):
    """A seat's deadline passed, so a bot finishes this turn for it."""

    seat: Seat


class BotTookOver(Event, frozen=True):
    """A bot now plays the seat, after its player left or missed two turns in a row."""

    seat: Seat


class PlayerReturned(Event, frozen=True):
    """A player took the seat back from the bot."""

    seat: Seat


class GameEnded(Event, frozen=True):
    """The game is over and its seed is revealed. Always the last event."""

    winners: Annotated[tuple[Seat, ...], Meta(description="Empty if cancelled or aborted.")]
    reason: Reason
    seed: Annotated[str, Meta(description="32 bytes in hex.")]


TABLE_EVENTS: tuple[type[Event], ...] = (
    GameCreated,
    PlayerJoined,
    PlayerLeft,
    SeatReserved,
    InvitationDeclined,
    PlayerTookOver,
    GameStarted,
    TurnTimedOut,
    BotTookOver,
    PlayerReturned,
    GameEnded,
)


def event_names(of_ruleset: Iterable[type[Event]]) -> set[str]:
    """Return the stored names of a ruleset's events and of the table's events."""
    return {kind.__name__ for kind in (*TABLE_EVENTS, *of_ruleset)}


def any_event(of_ruleset: Iterable[type[Event]]) -> Any:
    """Return the union type of a ruleset's events and the table's events."""
    return reduce(or_, (*TABLE_EVENTS, *of_ruleset))
