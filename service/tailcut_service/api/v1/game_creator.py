"""The requests that lead to a new game."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.chance import practice_seed
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import Registry
from tailcut_domain.table.clock import DEFAULT_TURN_SECONDS, MOST_TURN_SECONDS
from tailcut_domain.table.events import AnyId, Visibility
from tailcut_domain.table.notes import Notes, Tag, tidy_tag
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.games.commands import Commands
from tailcut_service.games.factory import GameFactory, GamePlan
from tailcut_service.store.ids import derived_game_id, new_game_id
from tailcut_service.store.log import not_over
from tailcut_service.store.rows import IdempotencyKey

TurnSeconds = Annotated[
    int, Meta(ge=1, le=MOST_TURN_SECONDS, description="After this long, a bot moves instead.")
]

Seats = Annotated[
    list[AnyId],
    Meta(
        description="Each is `me`, `open`, `bot` (the default), `bot:NAME`, or a player's id, "
        "which reserves the seat until that player joins. Nobody may hold two.",
        examples=[["me", "open", "bot", "bot:random"]],
    ),
]

_LATEST_FORK = 5_000
"""The highest version at which a game can be forked, since a fork is stored in one write."""
_LATER_DEFAULTS = (("tag", None), ("declined_seats", "open"))
"""What a request's digest leaves out, so that it is the same as before these fields existed."""


class NewGame(Struct, forbid_unknown_fields=True):
    """A game to create."""

    ruleset: str
    seats: Seats
    options: dict[str, Any] = {}
    turn_seconds: TurnSeconds = DEFAULT_TURN_SECONDS
    visibility: Visibility = "public"
    seed: Annotated[
        str | None,
        Meta(description="Any text makes a practice game: the same text gives the same deals."),
    ] = None
    tag: Tag | None = None
    declined_seats: Annotated[
        Literal["open", "closed"],
        Meta(description="`closed` keeps strangers out of a seat that its guest has declined."),
    ] = "open"

    def __post_init__(self) -> None:
        if tidy_tag(self.tag) == "null":
            raise invalid("In statistics the tag null picks games that have none. Choose another.")


class NewFork(Struct, forbid_unknown_fields=True):
    """A moment of an ended game to play on from, and who is to play."""

    version: Annotated[
        int,
        Meta(
            ge=1,
            le=_LATEST_FORK,
            description="The record after which to stand. 1 plays the same deals again.",
            examples=[1],
        ),
    ]
    seats: Seats
    turn_seconds: TurnSeconds = DEFAULT_TURN_SECONDS


class GameCreator:
    """Carries out a request for a new game or a fork, whose id follows from any Idempotency-Key."""

    def __init__(
        self,
        commands: Commands,
        factory: GameFactory,
        views: GameViews,
        rulesets: Registry,
        secret: bytes,
    ) -> None:
        self._commands = commands
        self._factory = factory
        self._views = views
        self._rulesets = rulesets
        self._secret = secret

    async def create(self, request: RequestContext, new: NewGame) -> EncodedGame:
        ruleset = self._rulesets.find(new.ruleset)
        ruleset.settle_options(new.options, len(new.seats))
        asked = {name: it for name, it in asdict(new).items() if (name, it) not in _LATER_DEFAULTS}
        plan = GamePlan(
            creator=request.player.id,
            ruleset=ruleset,
            seats=new.seats,
            options=new.options,
            turn_seconds=new.turn_seconds,
            visibility=new.visibility,
            practice=new.seed is not None,
            seed=None if new.seed is None else practice_seed(new.seed),
            notes=Notes(tag=tidy_tag(new.tag), closes_declined=new.declined_seats == "closed"),
        )
        return await self._store(request, plan, request.idempotency_key("new game", asked))

    async def fork(self, request: RequestContext, game_id: str, new: NewFork) -> EncodedGame:
        ended = await self._views.current(request, game_id)
        table, me = ended.table, request.player.id
        if not table.ended:
            raise not_over()
        if new.version > table.version:
            raise Refusal("not_found", f"This game ended at version {table.version}.")
        if len(new.seats) != table.setup.seats:
            raise invalid(f"This game has {table.setup.seats} seats, so its fork must too.")
        request.auth.quotas.require_fork_allowance(me)  # Before the original is read.
        inherited = await self._views.history.inheritance(ended, new.version, me)
        plan = GamePlan(
            creator=me,
            ruleset=table.ruleset,
            seats=new.seats,
            options=table.setup.options,
            turn_seconds=new.turn_seconds,
            visibility="unlisted",
            practice=True,
            seed=ended.seed,
            notes=Notes(origin=inherited.origin),
            inherited=inherited,
        )
        return await self._store(request, plan, request.idempotency_key("fork", game_id, new))

    async def _store(
        self, request: RequestContext, plan: GamePlan, key: IdempotencyKey | None
    ) -> EncodedGame:
        game_id = derived_game_id(self._secret, key.key) if key else new_game_id()
        with self._factory.prepare(game_id, plan) as new_draft:
            table = await self._commands.create(game_id, new_draft, key)
        return await self._views.acknowledge(request, table)
