"""A game as server-sent events."""

import re
from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from litestar.response.base import ASGIResponse
from litestar.types import Receive, Scope, Send
from msgspec import Meta

from tailcut_domain.refusal import Refusal, invalid
from tailcut_projections.game import record_for
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.queries import Query
from tailcut_service.api.v1.history import After
from tailcut_service.api.v1.viewing import ViewerName, shown, viewer_of
from tailcut_service.live.bells import Bell
from tailcut_service.store.errors import StoreError

LAST_EVENT_ID_PATTERN = "^[0-9]{0,9}$"

_PAGE = 200
_RETRY_SECONDS = 0.5
_OPENING = b"retry: 1000\n\n"
_HEARTBEAT = b": heartbeat\n\n"
_MESSAGE = b"event: %b\nid: %d\ndata: %b\n\n"
_encode = msgspec.json.Encoder().encode


class StreamQuery(Query, kw_only=True):
    after: After = 0
    only: Annotated[Literal["record", "game"], Meta(description="One kind of message.")] | None = (
        None
    )
    viewer: ViewerName | None = None


class _Stream(ASGIResponse):
    """Sends from its own place in the game, so a slow reader holds nothing but that number."""

    _should_set_content_length = False

    def __init__(self, call: Call, query: StreamQuery, after: int) -> None:
        headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
        super().__init__(media_type="text/event-stream", headers=headers)
        self._call = call
        self._query = query
        self._after = after
        self._shown_version = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._call.listening(self._call.path_id, "stream") as bell:
            await self.start_response(send)
            # A revoked token or a lost seat ends the stream, and reconnecting says why.
            with suppress(Refusal):
                await self._follow(bell, send)
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    async def _follow(self, bell: Bell, send: Send) -> None:
        heartbeat = self._call.service.settings.heartbeat_seconds
        bell.set_alarm(heartbeat)
        await send({"type": "http.response.body", "body": _OPENING, "more_body": True})
        while not bell.closed:
            try:
                chunk, state = await self._news()
            except StoreError:
                chunk, state = _HEARTBEAT, "current"
                bell.set_alarm(_RETRY_SECONDS)
            if bell.overdue:
                chunk = chunk or _HEARTBEAT
                bell.set_alarm(heartbeat)
            if chunk:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                del chunk  # A whole backlog, perhaps, which an idle stream would keep.
            if state == "ended":
                return
            if state == "current":
                await bell.wait()

    async def _news(self) -> tuple[bytes, Literal["behind", "current", "ended"]]:
        call, only, service = self._call, self._query.only, self._call.service
        await call.check_token()
        game = await service.cache.get(call.path_id)
        table = game.table
        # Seats change hands while a game is waiting, so each batch finds its viewer anew.
        viewer = viewer_of(call, table, self._query.viewer)
        records = () if only == "game" else await service.history.records(game, self._after, _PAGE)
        messages = [
            _MESSAGE % (b"record", record.version, _encode(record_for(table, record, viewer)))
            for record in records
        ]
        behind = records and records[-1].version < table.version
        # The game comes after its records, so that resuming from its id skips none of them.
        if only != "record" and not behind and self._shown_version != table.version:
            seen = await shown(call, table, viewer)
            messages.append(_MESSAGE % (b"game", table.version, _encode(seen)))
            self._shown_version = table.version
        if records:
            self._after = records[-1].version
        return b"".join(messages), "behind" if behind else "ended" if table.ended else "current"


@operation(
    "GET",
    "/v1/games/{id}/stream",
    tag="History",
    headers=("Last-Event-ID",),
    refusals=("not_found", "hidden"),
    other_media={"text/event-stream": "`record` messages hold a Record, and `game` ones a Game."},
)
async def stream_game(call: Call, query: StreamQuery) -> ASGIResponse:
    """Follow a game as server-sent events.

    Records arrive as `record` messages. Whenever the stream has caught up, a `game` message
    follows. Each `id` is a version, and a comment is sent as a heartbeat. The stream resumes from
    `Last-Event-ID` or else `after`. It closes after `GameEnded`; resuming past that gets a 204.
    """
    resumed = call.header("last-event-id") or ""
    if not re.fullmatch(LAST_EVENT_ID_PATTERN, resumed):
        raise invalid("Last-Event-ID takes the id of the last message, which is a version.")
    after = int(resumed) if resumed else query.after
    table = (await call.service.cache.get(call.path_id)).table
    viewer_of(call, table, query.viewer)
    if table.ended and after >= table.version:
        return ASGIResponse(status_code=204, headers={"cache-control": "no-store"})
    return _Stream(call, query, after)


ROUTES = [stream_game]
