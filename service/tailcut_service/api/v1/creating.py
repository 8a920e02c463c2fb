"""From a request for a game to its first records."""

import secrets
from contextlib import ExitStack
from typing import Annotated, Any

from msgspec import Meta, Struct

from tailcut_domain.chance import SEED_BYTES, practice_seed
from tailcut_domain.refusal import invalid
from tailcut_domain.registry import Registry
from tailcut_domain.table.clock import DEFAULT_TURN_SECONDS, MOST_TURN_SECONDS
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.events import AnyId, Visibility
from tailcut_domain.table.records import Instant
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.viewing import Viewing, viewer_of
from tailcut_service.games.commands import Commands
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id, derived_game_id, new_game_id
from tailcut_service.store.store import Store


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


class Creating:
    def __init__(
        self,
        commands: Commands,
        viewing: Viewing,
        players: PlayerCache,
        quotas: Quotas,
        lookups: FairQueue,
        rulesets: Registry,
        secret: bytes,
    ) -> None:
        self._commands = commands
        self._viewing = viewing
        self._players = players
        self._quotas = quotas
        self._lookups = lookups
        self._rulesets = rulesets
        self._secret = secret

    async def create(self, request: RequestContext, new: NewGame) -> EncodedGame:
        creator, ruleset = request.player.id, self._rulesets.find(new.ruleset)
        ruleset.settle_options(new.options, len(new.seats))
        key = request.idempotency_key("new game", new)
        game_id = derived_game_id(self._secret, key.key) if key else new_game_id()

        async def draw_up(now: Instant) -> Draft:
            await self._require_invited(new.seats)
            draft = Draft.new_game(
                game_id,
                ruleset,
                new.seats,
                creator=creator,
                seed=secrets.token_bytes(SEED_BYTES)
                if new.seed is None
                else practice_seed(new.seed),
                now=now,
                options=new.options,
                practice=new.seed is not None,
                turn_seconds=new.turn_seconds,
                visibility=new.visibility,
            )
            if self._quotas.enforced:
                under_way = until_stored.enter_context(self._quotas.creating(creator))
                stored = await self._lookups.run(_unfinished, creator)
                self._quotas.unfinished_games(stored + under_way)
                if all(chair.automated for chair in draft.table.chairs):
                    self._quotas.table_of_bots(creator)
            return draft

        # A repeat is answered without drawing up, and so whatever the quotas say.
        with ExitStack() as until_stored:
            table = await self._commands.create(game_id, draw_up, key)
        return await self._viewing.show(table, viewer_of(request, table))

    async def _require_invited(self, seats: list[str]) -> None:
        invited = [seat for seat in seats if reserves(seat)]
        names = await self._players.names(seat for seat in invited if could_be_id(seat))
        for seat in invited:
            if names.get(seat) is None:
                raise invalid(f"The seat {seat!r} is not me, open, bot, bot:NAME or a player's id.")


def _unfinished(store: Store, creator: str) -> int:
    return store.live_games.created_by(creator)
