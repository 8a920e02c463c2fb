"""The requests that lead to a new game."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.chance import practice_seed
from tailcut_domain.refusal import invalid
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

TurnSeconds = Annotated[
    int, Meta(ge=1, le=MOST_TURN_SECONDS, description="After this long, a bot moves instead.")
]

_LATER_DEFAULTS = (("tag", None), ("declined_seats", "open"))
"""What a request's digest leaves out, so that it is the same as before these fields existed."""


class NewGame(Struct, forbid_unknown_fields=True):
    """A game to create."""

    ruleset: str
    seats: Annotated[
        list[AnyId],
        Meta(
            description="Each is `me`, `open`, `bot` (the default), `bot:NAME`, or a player's id, "
            "which reserves the seat until that player joins. Nobody may hold two.",
            examples=[["me", "open", "bot", "bot:random"]],
        ),
    ]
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


class GameCreator:
    """Carries out a request for a new game, whose id follows from any Idempotency-Key."""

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
        key = request.idempotency_key("new game", asked)
        game_id = derived_game_id(self._secret, key.key) if key else new_game_id()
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
        with self._factory.prepare(game_id, plan) as new_draft:
            table = await self._commands.create(game_id, new_draft, key)
        return await self._views.acknowledge(request, table)
