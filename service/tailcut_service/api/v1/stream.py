"""A game as server-sent events."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated, Literal, cast

from litestar.di import NamedDependency
from litestar.params import FromPath
from litestar.response.base import ASGIResponse
from litestar.response.streaming import ASGIStreamingResponse
from litestar.types import Receive, Scope, Send
from msgspec import Meta

from tailcut_domain.refusal import Refusal, invalid
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.observation import body_sender
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import Query
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.api.v1.history import After
from tailcut_service.api.v1.viewing import ViewerName, Viewing, viewer_of
from tailcut_service.delivery.channel import Channel, Subscription
from tailcut_service.games.cache import CachedGame
from tailcut_service.runtime import damage
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.quotas import OverQuota
from tailcut_service.settings import Settings
from tailcut_service.store.errors import Damaged, StoreError, UnreadableGame

LAST_EVENT_ID_PATTERN = "^[0-9]{0,9}$"

_PAGE = 1_000
_RETRY_SECONDS = 0.5
_OPENING = b"retry: 1000\n\n"
_HEARTBEAT = b": heartbeat\n\n"
_MESSAGE = b"event: %b\nid: %d\ndata: %b\n\n"

_Progress = Literal["behind", "current", "ended"]


class StreamQuery(Query, kw_only=True):
    after: After = 0
    only: Annotated[Literal["record", "game"], Meta(description="One kind of message.")] | None = (
        None
    )
    viewer: ViewerName | None = None


class _Stream(ASGIStreamingResponse):
    """Sends from its own place in the game, so a slow reader holds nothing but that number."""

    def __init__(
        self,
        request: RequestContext,
        query: StreamQuery,
        game: CachedGame,
        viewing: Viewing,
        heartbeat: float,
    ) -> None:
        headers = NO_STORE | {"x-accel-buffering": "no"}
        super().__init__(iterator=(), media_type="text/event-stream", headers=headers)
        self._request = request
        self._query = query
        self._viewing = viewing
        self._watching = viewing.watching(game, "stream")
        self._heartbeat = heartbeat
        self._after = query.after
        self._shown_version = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._watching as subscription:
            # Before the reply begins, so that it can still be a 429 or a 503.
            opening = [await self._news(subscription.channel)]
            await self.start_response(send)
            # A revoked token or a lost seat ends the stream, and reconnecting says why.
            with suppress(Refusal, UnreadableGame):
                if self._request.method == "GET":
                    # Its own task and send, or each message would pass through every layer twice.
                    direct = body_sender(scope)
                    await asyncio.create_task(self._follow(subscription, direct, opening))
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    async def _follow(
        self, subscription: Subscription, send: Send, opening: list[tuple[bytes, _Progress]]
    ) -> None:
        subscription.set_alarm(self._heartbeat)
        chunk, progress = opening.pop()
        chunk, failing = _OPENING + chunk, False
        while True:
            if chunk:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                del chunk  # A whole backlog, perhaps, which an idle stream would keep.
            if progress == "current":
                await subscription.wait()
            if progress == "ended" or subscription.closed:
                return
            try:
                (chunk, progress), failing = await self._news(subscription.channel), False
            except Damaged as found:
                damage.report(found)
                return
            except OverQuota as busy:
                chunk, progress = _HEARTBEAT, "current"
                subscription.set_alarm(min(busy.retry_after, self._heartbeat))
            except StoreError as error:
                if not failing:
                    log.warning("A stream is held up. %s", error)
                chunk, progress, failing = _HEARTBEAT, "current", True
                subscription.set_alarm(_RETRY_SECONDS)
            if subscription.overdue:
                chunk = chunk or _HEARTBEAT
                subscription.set_alarm(self._heartbeat)

    async def _news(self, channel: Channel) -> tuple[bytes, _Progress]:
        game, only, after = cast(CachedGame, channel.game), self._query.only, self._after
        table = game.table
        if self._request.auth.in_doubt:
            await self._request.auth.account()
        # Seats change hands while a game is waiting, so each batch finds its viewer anew.
        viewer, messages = viewer_of(self._request, table, self._query.viewer), []
        if only != "game":
            if (records := channel.records(game, viewer, after)) is None:
                records = await self._viewing.history.records(game, viewer, after, _PAGE)
            messages = [_MESSAGE % (b"record", *it) for it in enumerate(records, after + 1)]
            after += len(records)
        behind = only != "game" and after < table.version
        # The game comes after its records, so that resuming from its id skips none of them.
        if only != "record" and not behind and self._shown_version != table.version:
            seen = await self._viewing.show(table, viewer)
            message_id = table.version + (table.ended and only is None)
            messages.append(_MESSAGE % (b"game", message_id, seen.json))
            self._shown_version = table.version
        self._after = after
        return b"".join(messages), "behind" if behind else "ended" if table.ended else "current"


@operation(
    "GET",
    "/games/{game_id:str}/stream",
    tag="History",
    headers=("Last-Event-ID",),
    refusals=("not_found", "hidden", "game_damaged"),
    other_media={"text/event-stream": "`record` messages hold a Record, and `game` ones a Game."},
)
async def stream_game(
    request: RequestContext,
    game_id: FromPath[str],
    query: StreamQuery,
    viewing: NamedDependency[Viewing],
    settings: NamedDependency[Settings],
) -> ASGIResponse:
    """Follow a game as server-sent events.

    Records arrive as `record` messages. Whenever the stream has caught up, a `game` message
    follows. Each `id` is a version, except that the `game` after the last `record` has one more.
    A comment is sent as a heartbeat. The stream resumes from `Last-Event-ID` or else `after`. It
    closes after the end of the game; resuming past that gets a 204.
    """
    resumed = request.header("last-event-id") or ""
    if not re.fullmatch(LAST_EVENT_ID_PATTERN, resumed):
        raise invalid("Last-Event-ID takes the id of the last message, which is a version.")
    query.after = int(resumed) if resumed else query.after
    game = await viewing.current(request, game_id)
    viewer_of(request, game.table, query.viewer)
    last_id = game.table.version + bool(resumed and query.only is None)
    if game.table.ended and query.after >= last_id:
        return ASGIResponse(status_code=204, headers=NO_STORE)
    return _Stream(request, query, game, viewing, settings.heartbeat_seconds)


ROUTES = [stream_game]
