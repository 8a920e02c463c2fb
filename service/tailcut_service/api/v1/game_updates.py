"""What every write to a game has in common. Each answers only once its events are on disk."""

import re
from collections.abc import Callable, Sequence

from tailcut_domain.messages import Event
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import Registry
from tailcut_domain.table import seating
from tailcut_domain.table.clock import awaited_players
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.disconnects import until_disconnect
from tailcut_service.api.http.problems import Stale
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.game_views import GameViews
from tailcut_service.games.cache import CachedGame
from tailcut_service.games.commands import Commands
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError

IF_MATCH_PATTERN = r'^([0-9]{1,10}|(W/)?"[0-9]{1,10}(-[0-9a-f]{1,64})?"|\*)$'
_MINIMAL = "return=minimal"
_is_version_tag = re.compile(IF_MATCH_PATTERN).fullmatch


class GameUpdates:
    """Carries out a request that changes a game, with its If-Match, its key and its reply."""

    def __init__(self, commands: Commands, views: GameViews, rulesets: Registry) -> None:
        self.rulesets = rulesets
        self._commands = commands
        self._views = views

    async def apply(
        self,
        request: RequestContext,
        game_id: str,
        asked: tuple[object, ...],
        decide: Callable[[Table, bytes], Sequence[Event]],
        *,
        needs_seat: bool = False,
        wait: float = 0,
    ) -> EncodedGame:
        """Store the events that `decide` gives. A repeat with the same key must equal `asked`.

        The reply is held for up to `wait` seconds, until the caller's next turn.
        """
        expected = _expected_version(request.header("if-match"))

        def check_and_decide(draft: Draft) -> None:
            if expected not in (None, draft.table.version):
                if needs_seat:
                    seating.require_seated(draft.table, request.player.id)
                raise Stale(draft.table.version)
            draft.append(decide(draft.table, draft.seed))

        key = request.idempotency_key("game", *asked)
        version = request.auth.game_version
        table = await self._commands.change(game_id, version, check_and_decide, key)
        if wait:
            table = await self._at_next_turn(request, table, wait)
        if _MINIMAL in (preferences := request.preferences) and "receipt" not in preferences:
            return EncodedGame(table.id, table.version, b"", _MINIMAL)
        return await self._views.acknowledge(request, table)

    async def _at_next_turn(self, request: RequestContext, moved: Table, seconds: float) -> Table:
        """Return the game at the caller's next turn. The move stands, so no failure is an error."""

        def is_my_turn(game: CachedGame) -> bool:
            table = game.table
            return table.ended or table.seat_of(request.player.id) in awaited_players(table)

        request.auth.game_version = max(request.auth.game_version, moved.version)
        try:
            async with until_disconnect(request.scope, request.receive):
                game = await self._views.current(request, moved.id)
                return (await self._views.wait_for(request, game, seconds, is_my_turn)).table
        except Refusal:  # Too many open waits, or a revoked token. The next request is told.
            return moved
        except StoreError as error:
            log.warning("The wait after a move was cut short. %s", error)
        return moved


def _expected_version(if_match: str | None) -> int | None:
    if if_match is None or if_match == "*":
        return None
    if not _is_version_tag(if_match):
        raise invalid('If-Match takes the version that you saw, as "17", W/"17" or 17.')
    return int(if_match.strip('W/"').partition("-")[0])
