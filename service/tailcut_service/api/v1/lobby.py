"""Creating games and finding them."""

import secrets
from contextlib import ExitStack
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.chance import SEED_BYTES, practice_seed
from tailcut_domain.refusal import invalid
from tailcut_domain.table.clock import DEFAULT_TURN_SECONDS, MOST_TURN_SECONDS
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.events import AnyId, Visibility
from tailcut_domain.table.state import Status
from tailcut_projections.game import Game
from tailcut_projections.summary import GameSummary
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.paging import Key, Page, Paged, Position, page_of, read_cursor
from tailcut_service.api.queries import Moment, RulesetName, read_moment
from tailcut_service.api.v1.viewing import shown
from tailcut_service.clock import now
from tailcut_service.readmodels.game_index import GAME_INDEX
from tailcut_service.readmodels.game_search import Search, find_games
from tailcut_service.store.ids import could_be_id, derived_game_id, new_game_id


class NewGame(Struct, forbid_unknown_fields=True):
    """A game to create."""

    ruleset: str
    seats: Annotated[
        list[AnyId],
        Meta(
            description="Each is `me`, `open`, `bot` (the best one), `bot:NAME`, or a player's id, "
            "which reserves the seat until that player joins. Nobody may hold two.",
            examples=[["me", "open", "bot", "bot:random"]],
        ),
    ]
    options: dict[str, Any] = {}
    turn_seconds: Annotated[
        int, Meta(ge=1, le=MOST_TURN_SECONDS, description="After this long, a bot moves instead.")
    ] = DEFAULT_TURN_SECONDS
    visibility: Visibility = "public"
    seed: Annotated[
        str | None,
        Meta(description="Any text makes a practice game: the same text gives the same deals."),
    ] = None


class GameFilter(Paged, kw_only=True):
    ruleset: RulesetName | None = None
    status: Status | None = None
    player: Annotated[AnyId, Meta(description="Seated, or invited to a waiting game.")] | None = (
        None
    )
    winner: Annotated[AnyId, Meta(description="A player among the winners.")] | None = None
    seats: Annotated[int, Meta(ge=1, le=100, description="How many seats.")] | None = None
    since: Annotated[Moment, Meta(description="Created at or after this.")] | None = None
    until: Annotated[Moment, Meta(description="Created before this.")] | None = None


@operation(
    "POST",
    "/v1/games",
    tag="Games",
    status=201,
    needs_token=True,
    headers=("Idempotency-Key",),
    refusals=("idempotency_key_reused",),
)
async def create_game(call: Call, body: NewGame) -> Game:
    """Create a game.

    It starts as soon as every seat is filled, which may be at once. The creator need not sit.
    """
    service, creator = call.service, call.player.id
    ruleset = service.store.registry.find(body.ruleset)
    ruleset.settle_options(body.options, len(body.seats))
    invited = [seat for seat in body.seats if reserves(seat)]
    names = await service.roster.names(seat for seat in invited if could_be_id(seat))
    retry = call.retry("new game", body)
    game_id = derived_game_id(service.store.secret, retry.key) if retry else new_game_id()

    def draw_up(quota: ExitStack) -> Draft:
        for seat in invited:
            if names.get(seat) is None:
                raise invalid(f"The seat {seat!r} is not me, open, bot, bot:NAME or a player's id.")
        quota.enter_context(service.quotas.new_game(creator, service.agenda.unfinished_by(creator)))
        return Draft.new_game(
            game_id,
            ruleset,
            body.seats,
            creator=creator,
            seed=secrets.token_bytes(SEED_BYTES) if body.seed is None else practice_seed(body.seed),
            now=now(),
            options=body.options,
            practice=body.seed is not None,
            turn_seconds=body.turn_seconds,
            visibility=body.visibility,
        )

    # A repeat is answered without drawing up, and so whatever the quota says.
    with ExitStack() as until_stored:
        table = await service.games.create(game_id, lambda: draw_up(until_stored), retry)
    return await shown(call, table)


@operation("GET", "/v1/games", tag="Games")
async def list_games(call: Call, query: GameFilter) -> Page[GameSummary]:
    """Search games, newest first.

    An unlisted game appears only to its creator and its players.
    """
    service = call.service
    search = Search(
        caller=call.player_id,
        ruleset=None if query.ruleset is None else service.store.registry.find(query.ruleset).name,
        status=query.status,
        player=query.player,
        winner=query.winner,
        seats=query.seats,
        since=read_moment("since", query.since),
        until=read_moment("until", query.until),
    )
    before = read_cursor(query.cursor, tuple[Key, Position])
    await service.caught_up(GAME_INDEX)
    found = await service.slow.run(
        find_games, service.store.database, search, before, query.limit + 1
    )
    page = page_of(found, query.limit, lambda entry: entry[0])
    games = [game for _, game in page.items]
    names = await service.roster.names(seat.player for game in games for seat in game.seats)
    for game in games:
        game.seats[:] = [replace(seat, name=names.get(seat.player or "")) for seat in game.seats]
    return Page(games, page.next)


ROUTES = [create_game, list_games]
