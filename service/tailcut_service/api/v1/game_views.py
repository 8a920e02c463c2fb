"""Showing a game to whoever asks, now or when there is news of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal, cast

import msgspec
from litestar.response.base import ASGIResponse
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from tailcut_domain.seats import VIEWER_PATTERN, Viewer, read_viewer
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.state import Table
from tailcut_projections.game import (
    Game,
    Occupant,
    common_part,
    forked_from,
    occupants,
    viewer_for,
    with_own_part,
)
from tailcut_projections.rated import rated_table
from tailcut_projections.rulings import tag_digest
from tailcut_projections.transparency.signed_notes import Signer
from tailcut_projections.transparency.statements import Receipt, concealed
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.etags import digest, known_tags, tagged_reply
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.http.waits import Waits, hold
from tailcut_service.delivery.channel import Subscription
from tailcut_service.delivery.notifier import Notifier
from tailcut_service.games.cache import CachedGame
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.games.history import History
from tailcut_service.games.repository import GameRepository
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.database import Topic
from tailcut_service.store.store import Store

ViewerName = Annotated[
    str,
    Meta(
        pattern=VIEWER_PATTERN,
        description="Whose eyes to use: a seat's number, `spectator` or `all`. By default the "
        "caller's seat, or else spectator. Other seats and `all` open when the game has ended.",
        examples=["spectator"],
    ),
]

_COMMON_PARTS = 4_096
_encode = msgspec.json.Encoder().encode


class _Common(Struct, frozen=True, gc=False):
    """What all the viewers of a table see alike, as of a revision of the players and rulings."""

    table: Table
    revision: int
    notes: Notes
    game: Game


def viewer_of(request: RequestContext, table: Table, name: str | None = None) -> Viewer:
    return viewer_for(table, request.player_id, None if name is None else read_viewer(name))


def _may_have_changed(store: Store, table: Table) -> bool:
    """Return whether one version of a game may have been shown with other names or rulings."""
    subjects = [table.id, concealed(table.id), tag_digest(table.notes.tag or "")]
    seated = [chair.player or "" for chair in table.chairs]
    return store.players.any_revised(seated) or any(
        store.sanctions.rulings(0, 1, subject) for subject in subjects
    )


class GameViews:
    """Finds a request's game, waits for news of it, and encodes it for its viewer.

    It is one dependency because Litestar resolves two or more in a task group, at a cost.
    """

    def __init__(
        self,
        games: GameRepository,
        history: History,
        players: PlayerCache,
        heads: HeadWatcher,
        lookups: FairQueue,
        notifier: Notifier,
        waits: Waits,
        signer: Signer,
    ) -> None:
        self.signer = signer
        self.history = history
        self._games = games
        self._players = players
        self._heads = heads
        self._lookups = lookups
        self._notifier = notifier
        self._waits = waits
        self._common: dict[str, _Common] = {}

    async def current(self, request: RequestContext, game_id: str) -> CachedGame:
        return await self._games.get(game_id, request.auth.game_version)

    async def show(self, table: Table, viewer: Viewer, player: str | None) -> EncodedGame:
        """Return a table as a viewer sees it, for a caller who may be a player.

        A watched game's views are each encoded once.
        """
        if (origin := table.notes.origin) and player in origin.known_to:
            # Not shared, since whoever asks for the same viewer may be a stranger to the origin.
            game = (await self._common_part(table, 0, None)).game
            game = replace(game, forked_from=forked_from(table, player))
            return EncodedGame(table.id, table.version, _encode(with_own_part(game, table, viewer)))
        channel = self._notifier.channel(Topic("game", table.id))
        views = channel.views if channel and channel.game and channel.game.table is table else {}
        revision, encoded = self._players.revision + self._heads.last_ruling, views.get(viewer)
        if encoded is None or encoded[0] != revision:
            common = self._common.get(table.id)
            if not (common and common.table is table and common.revision == revision):
                common = self._common[table.id] = await self._common_part(table, revision, common)
            encoded = views[viewer] = revision, _encode(with_own_part(common.game, table, viewer))
        return EncodedGame(table.id, table.version, encoded[1])

    async def unless_known(
        self, request: RequestContext, table: Table, viewer: Viewer
    ) -> EncodedGame | ASGIResponse:
        """Return a table as a viewer sees it, or a 304 if If-None-Match names that very view."""
        game = await self.show(table, viewer, request.player_id)
        if not (known := known_tags(request)):
            return game
        tag = str(table.version)
        if tag not in known or await self._lookups.run(_may_have_changed, table):
            tag += f"-{digest(game.json)}"
        return tagged_reply(game.json, tag, known)

    async def acknowledge(self, request: RequestContext, table: Table) -> EncodedGame:
        """Return the reply to a write that has been committed, with a receipt if one is wanted."""
        game = await self.show(table, viewer_of(request, table), request.player_id)
        if "receipt" not in request.preferences:
            return game
        receipt = _encode(Receipt(table.id, table.version, table.hash).signed(self.signer))
        json = b'%b,"receipt":%b}' % (game.json[:-1], receipt)
        return EncodedGame(table.id, table.version, json, "receipt")

    async def _common_part(self, table: Table, revision: int, earlier: _Common | None) -> _Common:
        """An earlier state's seats and notes serve again, until a chair or the revision changes."""
        if len(self._common) > _COMMON_PARTS:
            self._common.clear()
        if earlier and earlier.table.chairs is table.chairs and earlier.revision == revision:
            seats, rated, notes = earlier.game.seats, earlier.game.rated, earlier.notes
        else:
            profiles = await self._players.profiles([chair.player for chair in table.chairs])
            seats = cast(list[Occupant], Raw(_encode(occupants(table, profiles))))
            rated, notes = rated_table(table) is not None, table.notes
            if self._heads.last_ruling:
                notes = await self._lookups.run(lambda it: it.sanctions.applied_to(table).notes)
        return _Common(table, revision, notes, common_part(table, seats, rated, notes))

    @contextmanager
    def watching(
        self, game: CachedGame, kind: Literal["stream", "long_poll"]
    ) -> Iterator[Subscription]:
        """Subscribe to a game. The subscription's channel always has the game's newest state."""
        with self._waits.open(Topic("game", game.table.id), kind) as subscription:
            self._notifier.publish(self._games.put(game))
            yield subscription

    async def wait_for(
        self,
        request: RequestContext,
        game: CachedGame,
        seconds: float,
        enough: Callable[[CachedGame], bool],
    ) -> CachedGame:
        """Return the game once `enough` holds for it, or as it stands after this many seconds."""
        if enough(game) or not seconds:
            return game
        with self.watching(game, "long_poll") as subscription:

            async def look() -> CachedGame:
                return cast(CachedGame, subscription.channel.game)

            return await hold(request, subscription, seconds, look, enough)
