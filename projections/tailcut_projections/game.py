"""A game as one viewer sees it: the hand view that the API calls a game."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from tailcut_domain.messages import Action, Outcome, View
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.seats import Seat, Viewer
from tailcut_domain.table.clock import bots_at, deadline, expires_at, held_until
from tailcut_domain.table.events import Commitment, OptionValues, PlayerId, Visibility
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import Hash, Instant, Record, Version
from tailcut_domain.table.seating import is_closed
from tailcut_domain.table.state import BOT_PREFIX, Status, Table, is_bot
from tailcut_projections.rated import rated_table
from tailcut_projections.story.lines import StoryLine

GameId = Annotated[
    str,
    Meta(description="A game's id, which cannot be guessed.", examples=["g_x4tq7hk2m5zdw3rb6nfa"]),
]
GameStatus = Annotated[Status, Meta(description="An aborted game counts as `cancelled`.")]
Names = Mapping[str, str | None]
"""Players' names by id. An erased name is None."""
FORMER_PLAYER = "Former player"
_NICKNAMES = ("Lark", "Wren", "Kite", "Jay", "Owl", "Tern", "Dove", "Rook", "Emu", "Ibis")
IsProgram = Annotated[
    bool, Meta(description="A built-in bot, or an account that says that it is a program.")
]
GameTag = Annotated[str | None, Meta(description="The creator's label, if there is one.")]
IsRated = Annotated[bool, Meta(description="Whether a game at this table can move ratings.")]
IsVoided = Annotated[
    bool, Meta(description="Whether the operator has taken it out of statistics and ratings.")
]
TournamentId = Annotated[
    str,
    Meta(
        description="A tournament's id, which cannot be guessed.",
        examples=["tn_b5w2hz7kq3ya6dnsx4mc"],
    ),
]
ExpiresAt = Annotated[
    Instant | None, Meta(description="While it waits for players: when it will be called off.")
]


class Profile(Struct, frozen=True, gc=False):
    """What a game shows of a player: the name, and whether the player is a program."""

    name: str | None = None
    bot: bool = False


Profiles = Mapping[str, Profile]
"""Players' profiles by player id."""


class Occupant(Struct, frozen=True, gc=False):
    """The player or bot in a seat at a game's table."""

    player: Annotated[PlayerId | None, Meta(description="Null while the seat is free.")]
    name: Annotated[str | None, Meta(description="Null if the seat is free or the name is erased.")]
    control: Annotated[
        Literal["player", "bot"] | None,
        Meta(description="Who moves for the seat. Null while it is free."),
    ]
    reserved_for: PlayerId | None
    left: Annotated[bool, Meta(description="Whether the player gave the seat to a bot for good.")]
    bot: IsProgram
    closed: (
        Annotated[bool, Meta(description="Present if the seat is kept for nobody, but not open.")]
        | UnsetType
    ) = UNSET
    nickname: (
        Annotated[
            str,
            Meta(
                description="Present for a built-in bot: its own short name at this table, "
                "which stories use too.",
                examples=["Wren"],
            ),
        ]
        | UnsetType
    ) = UNSET


class ForkedFrom(Struct, frozen=True, gc=False):
    """The ended game that a fork plays on from."""

    game: Annotated[
        GameId | None,
        Meta(
            description="Null if that game is unlisted. Reading the fork itself then gives the id "
            "to the fork's creator, and to the original's creator and players."
        ),
    ]
    version: Annotated[int, Meta(description="That game's record after which the fork stands.")]


class Game(Struct, frozen=True, gc=False):
    """A game as one viewer sees it."""

    id: GameId
    ruleset: str
    options: OptionValues
    practice: Annotated[bool, Meta(description="The creator chose the seed, and knows the deals.")]
    visibility: Visibility
    turn_seconds: int
    creator: PlayerId
    created_at: Instant
    status: GameStatus
    version: Version
    hash: Hash
    commitment: Commitment
    seats: list[Occupant]
    you: Annotated[Seat | None, Meta(description="The viewer's seat.")]
    turn: Annotated[tuple[Seat, ...], Meta(description="The seats that the game is waiting for.")]
    deadline: Annotated[Instant | None, Meta(description="When a bot moves for those in `turn`.")]
    legal_actions: Annotated[
        Sequence[Action],
        Meta(
            description="What `you` may post, unchanged, unless a bot controls the seat. "
            "Empty when `you` is not in `turn`."
        ),
    ]
    anytime_actions: Annotated[
        Sequence[Action], Meta(description="Allowed in or out of turn, such as a surrender.")
    ]
    view: Annotated[View | None, Meta(description="Null until the game starts.")]
    outcome: Annotated[Outcome | None, Meta(description="Null until the game ends.")]
    tag: GameTag
    rated: IsRated
    expires_at: ExpiresAt
    held_until: Annotated[
        Instant | None,
        Meta(description="With no person left at the table: until when the bots wait for one."),
    ]
    matchmade: Annotated[bool, Meta(description="Whether matchmaking set the table.")]
    bots_at: Annotated[
        Instant | None, Meta(description="While it waits: when bots will get the empty seats.")
    ]
    voided: IsVoided
    tournament: TournamentId | UnsetType = UNSET
    forked_from: ForkedFrom | UnsetType = UNSET
    receipt: (
        Annotated[str, Meta(description="After a write with `Prefer: receipt`: a signed receipt.")]
        | UnsetType
    ) = UNSET


class Frame(Struct):
    """A step in a game's replay: a record, and the game as it stood after that record."""

    record: Record
    game: Annotated[Game, Meta(description="As it stood after the record.")]
    story: Annotated[list[StoryLine], Meta(description="With `story=true`.")] | UnsetType = UNSET


def bot_name(player: str) -> str:
    return f"{player.removeprefix(BOT_PREFIX).capitalize()} bot"


def nickname(seat: int) -> str:
    """Return the short name that tells the built-in bot in a seat from the others at its table."""
    return _NICKNAMES[seat % len(_NICKNAMES)]


def occupants(table: Table, profiles: Profiles) -> list[Occupant]:
    seats = []
    for seat, chair in enumerate(table.chairs):
        is_built_in = is_bot(chair.player or "")
        profile = profiles.get(chair.player or "") or Profile(bot=is_built_in)
        seats.append(
            Occupant(
                player=chair.player,
                name=profile.name,
                control=("bot" if chair.automated else "player") if chair.player else None,
                reserved_for=chair.reserved_for,
                left=chair.left,
                bot=profile.bot,
                closed=is_closed(table, chair) or UNSET,
                nickname=nickname(seat) if is_built_in else UNSET,
            )
        )
    return seats


def game_for(table: Table, viewer: Viewer, profiles: Profiles) -> Game:
    """Return a game as one viewer sees it."""
    rated = rated_table(table) is not None
    common = common_part(table, occupants(table, profiles), rated, table.notes)
    return with_own_part(common, table, viewer)


def with_own_part(common: Game, table: Table, viewer: Viewer) -> Game:
    """Return the common part of a game with one viewer's seat, actions and cards added."""
    ruleset, state = table.ruleset, table.state
    you = viewer if isinstance(viewer, int) else None
    legal: Sequence[Action] = ()
    anytime: Sequence[Action] = ()
    if you is not None and common.turn:
        legal = ruleset.legal(state, you) if you in common.turn else ()
        anytime = () if table.bot_moves_for(you) else ruleset.anytime(state, you)
    view = ruleset.view(state, viewer) if table.started else None
    return replace(common, you=you, legal_actions=legal, anytime_actions=anytime, view=view)


def common_part(table: Table, seats: list[Occupant], rated: bool, notes: Notes) -> Game:
    """Return what all viewers of a table see alike, with no cards and no actions."""
    ruleset, setup, turn = table.ruleset, table.setup, table.turn
    return Game(
        id=table.id,
        ruleset=ruleset.name,
        options=setup.options,
        practice=setup.practice,
        visibility=setup.visibility,
        turn_seconds=setup.turn_seconds,
        creator=setup.creator,
        created_at=table.created_at,
        status=table.status,
        version=table.version,
        hash=table.hash,
        commitment=setup.commitment,
        seats=seats,
        you=None,
        turn=turn,
        deadline=deadline(table),
        legal_actions=(),
        anytime_actions=(),
        view=None,
        outcome=table.outcome,
        tag=notes.tag,
        rated=rated,
        expires_at=None if turn else expires_at(table),
        held_until=table.deserted_at and held_until(table),
        matchmade=notes.matchmade,
        bots_at=None if turn else bots_at(table),
        voided=notes.voided,
        tournament=notes.tournament or UNSET,
        forked_from=forked_from(table) if setup.fork else UNSET,
    )


def forked_from(table: Table, player: str | None = None) -> ForkedFrom | UnsetType:
    """Return a fork's origin as a player, or anybody, may know it. Another game has none."""
    if not (fork := table.setup.fork):
        return UNSET
    origin = table.notes.origin
    if origin and (not origin.known_to or player in origin.known_to):
        return ForkedFrom(origin.game, fork.version)
    return ForkedFrom(None, fork.version)


def card_viewer(table: Table, viewer: Viewer) -> Viewer:
    """Return whose cards a viewer gets to see in the records. Pass the current `table`.

    A fork's cards are dealt before its seats are filled. They stay face down until it starts, or
    one could look at every hand by changing seats.
    """
    return "spectator" if table.status == "waiting" else viewer


def record_for(table: Table, record: Record, viewer: Viewer) -> Record:
    """Return a record of the table with `??` for the cards that the viewer may not see."""
    event = table.ruleset.redact(record.event, viewer)
    return (
        record if event is record.event else Record(record.version, record.at, event, record.hash)
    )


def viewer_for(table: Table, player: str | None, wanted: Viewer | None = None) -> Viewer:
    """Return the viewer that a caller may be, or raise a Refusal. Pass the current `table`."""
    own = table.seat_of(player)
    if wanted is None:
        return "spectator" if own is None else own
    if isinstance(wanted, int) and wanted not in range(table.setup.seats):
        raise invalid(f"The viewer is a seat from 0 to {table.setup.seats - 1}, spectator or all.")
    if wanted not in ("spectator", own) and not table.ended:
        raise Refusal("hidden", "Until the game has ended, view it from your seat or as spectator.")
    return wanted
