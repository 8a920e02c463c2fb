"""Finding opponents: strangers, or the same ones again."""

from typing import Annotated, Any

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import UNSET, Meta, Struct, UnsetType

from tailcut_domain.registry import Registry
from tailcut_domain.seats import Seat
from tailcut_domain.table.clock import DEFAULT_TURN_SECONDS, LOBBY_SECONDS
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.seating import ENTROPY_PATTERN
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import GameId, GameStatus
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import RulesetName
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.game_creator import TurnSeconds
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.games.factory import GamePlan
from tailcut_service.games.inviter import Inviter
from tailcut_service.matchmaking.queues import Matchmaker, Seeker
from tailcut_service.matchmaking.rematches import Rematches

_Entropy = Annotated[
    str,
    Meta(
        pattern=ENTROPY_PATTERN,
        description="Random text for my seat to add to every shuffle. It counts only in the "
        "request that seats me, and plays no part in who meets whom.",
        examples=["k3Jx9_q"],
    ),
]
_KeepSeconds = Annotated[
    int,
    Meta(
        ge=1,
        le=LOBBY_SECONDS,
        description="From 1 to 86,400. While the table waits, my seat is freed unless I ask again "
        "within this time. It plays no part in who meets whom.",
        examples=[20],
    ),
]


class Seeking(Struct, forbid_unknown_fields=True):
    """The table that I am looking for. Only those who ask for the same are seated with me."""

    ruleset: RulesetName
    seats: Annotated[int, Meta(ge=1, le=100, description="How many.", examples=[4])]
    options: dict[str, Any] = {}
    turn_seconds: TurnSeconds = DEFAULT_TURN_SECONDS
    bots_after: (
        Annotated[
            int,
            Meta(
                ge=0,
                le=LOBBY_SECONDS,
                description="Seconds from the table's creation until bots get its empty seats.",
            ),
        ]
        | None
    ) = None
    entropy: _Entropy | UnsetType = UNSET
    keep_seconds: _KeepSeconds | UnsetType = UNSET


class RematchRequest(Struct, forbid_unknown_fields=True):
    """What I add to the rematch's shuffles."""

    entropy: _Entropy = ""


class Rematch(Struct):
    """The successor of an ended game."""

    game: Annotated[GameId | None, Meta(description="Null until somebody asks.")]
    status: GameStatus | None
    asked: Annotated[
        list[Seat], Meta(description="The ended game's seats whose players sit at it.")
    ]


@operation(
    "POST",
    "/matchmaking",
    tag="Games",
    needs_token=True,
    stores=200,
    headers=("Idempotency-Key", "Prefer"),
    refusals=("idempotency_key_reused", "too_many_joins"),
)
async def find_game(
    request: RequestContext,
    body: Seeking,
    matchmaker: NamedDependency[Matchmaker],
    inviter: NamedDependency[Inviter],
    rulesets: NamedDependency[Registry],
    views: NamedDependency[GameViews],
) -> EncodedGame:
    """Sit down at a table of the kind that I ask for, which is created if none is waiting.

    Asking again while it waits gives the same table. To stop looking, `leave` it. To renew
    `keep_seconds`, repeat the request with its `Idempotency-Key`, which never gives another table.
    """
    plan = GamePlan(
        creator=request.player.id,
        ruleset=rulesets.find(body.ruleset),
        seats=["me", *["open"] * (body.seats - 1)],
        options=body.options,
        turn_seconds=body.turn_seconds,
        notes=Notes(matchmade=True, bots_after=body.bots_after),
        entropy=body.entropy or "",
    )
    key, admission = request.idempotency_key("matchmaking", body), request.auth
    apart = await inviter.kept_apart_from(plan.creator)
    keep_seconds = body.keep_seconds or None
    seeker = Seeker(plan, key, admission.address, apart, admission.confirm, keep_seconds)
    return await views.acknowledge(request, await matchmaker.seat(seeker))


@operation(
    "POST",
    "/games/{game_id:str}/rematch",
    tag="Games",
    needs_token=True,
    headers=("Prefer",),
    refusals=(
        *("not_found", "not_seated", "game_not_over", "game_damaged"),
        *("game_over", "game_started", "seat_taken", "too_many_joins", "not_invitable"),
    ),
)
async def rematch(
    request: RequestContext,
    game_id: FromPath[str],
    body: RematchRequest,
    rematches: NamedDependency[Rematches],
    views: NamedDependency[GameViews],
) -> EncodedGame:
    """Sit down at the one successor of an ended game in which I had a seat.

    The first to ask creates it, with the same settings and seats and new deals, and the others are
    invited. The seat of one who left, was erased, is suspended or is blocked either way is open.
    Asking again gives the same table.
    """
    ended = await views.current(request, game_id)
    table = await rematches.seat(ended.table, request.player.id, body.entropy)
    return await views.acknowledge(request, table)


@operation(
    "GET",
    "/games/{game_id:str}/rematch",
    tag="Games",
    needs_token=True,
    refusals=("not_found", "not_seated", "game_not_over", "game_damaged"),
)
async def get_rematch(
    request: RequestContext,
    game_id: FromPath[str],
    rematches: NamedDependency[Rematches],
    views: NamedDependency[GameViews],
) -> Rematch:
    """See who has asked to play an ended game of mine again, without sitting down."""
    ended = (await views.current(request, game_id)).table
    if (table := await rematches.find(ended, request.player.id)) is None:
        return Rematch(None, None, [])
    seated = {chair.player for chair in table.chairs if not is_bot(chair.player or "")} - {None}
    asked = [seat for seat, chair in enumerate(ended.chairs) if chair.player in seated]
    return Rematch(table.id, table.status, asked)


ROUTES = [find_game, rematch, get_rematch]
