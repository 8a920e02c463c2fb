"""Showing a game to whoever asks, now or when there is news of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal, cast

import msgspec
from msgspec import Meta, Raw

from tailcut_domain.seats import VIEWER_PATTERN, Viewer, read_viewer
from tailcut_domain.table.state import Table
from tailcut_projections.game import Occupant, game_for, game_with_seats, occupants, viewer_for
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.http.waiting import Waits, hold
from tailcut_service.delivery.channel import Subscription
from tailcut_service.delivery.notifier import Notifier
from tailcut_service.games.cache import CachedGame
from tailcut_service.games.history import History
from tailcut_service.games.repository import GameRepository
from tailcut_service.players.cache import PlayerCache
from tailcut_service.store.database import Topic

ViewerName = Annotated[
    str,
    Meta(
        pattern=VIEWER_PATTERN,
        description="Whose eyes to use: a seat's number, `spectator` or `all`. By default the "
        "caller's seat, or else spectator. Other seats and `all` open when the game has ended.",
        examples=["spectator"],
    ),
]

_encode = msgspec.json.Encoder().encode


def viewer_of(request: RequestContext, table: Table, name: str | None = None) -> Viewer:
    return viewer_for(table, request.player_id, None if name is None else read_viewer(name))


class Viewing:
    """All that reading one game takes. It is one dependency because two would cost a task group."""

    def __init__(
        self,
        games: GameRepository,
        history: History,
        players: PlayerCache,
        notifier: Notifier,
        waits: Waits,
    ) -> None:
        self.history = history
        self._games = games
        self._players = players
        self._notifier = notifier
        self._waits = waits

    async def current(self, request: RequestContext, game_id: str) -> CachedGame:
        return await self._games.get(game_id, request.auth.game_version)

    async def show(self, table: Table, viewer: Viewer) -> EncodedGame:
        """While anybody is watching, each view of a game's newest state is encoded once."""
        channel = self._notifier.channel(Topic("game", table.id))
        if not (channel and channel.game and channel.game.table is table):
            seated = await self._players.profiles([chair.player for chair in table.chairs])
            return EncodedGame(table.id, table.version, _encode(game_for(table, viewer, seated)))
        views, seats, revision = channel.views, channel.seats, self._players.revision
        encoded_at, json = views.get(viewer, (None, b""))
        if encoded_at != revision:
            if not seats or seats[0] != revision:
                seated = await self._players.profiles([chair.player for chair in table.chairs])
                seats = revision, Raw(_encode(occupants(table, seated)))
                if channel.game.table is table:
                    channel.seats = seats
            game = game_with_seats(table, viewer, cast(list[Occupant], seats[1]))
            views[viewer] = revision, (json := _encode(game))
        return EncodedGame(table.id, table.version, json)

    @contextmanager
    def watching(
        self, game: CachedGame, kind: Literal["stream", "long_poll"]
    ) -> Iterator[Subscription]:
        """The subscription's channel has the game's newest state."""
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
        if enough(game) or not seconds:
            return game
        with self.watching(game, "long_poll") as subscription:

            async def look() -> CachedGame:
                return cast(CachedGame, subscription.channel.game)

            return await hold(request, subscription, seconds, look, enough)
