"""What has happened in all of a player's games."""

from typing import Annotated

import msgspec
from litestar.di import NamedDependency
from litestar.response.base import ASGIResponse
from msgspec import Meta

from tailcut_projections.notices import Notice
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Page, Paged, page_of, read_cursor
from tailcut_service.api.http.queries import Query, Wait
from tailcut_service.api.http.streams import (
    MEDIA_TYPE,
    MESSAGE,
    EventStream,
    Progress,
    last_event_id,
)
from tailcut_service.api.http.waits import Waits, hold
from tailcut_service.delivery.channel import Channel
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.settings import Settings
from tailcut_service.store.database import Topic
from tailcut_service.store.store import Store

_PAGE = 1_000

AfterNotice = Annotated[int, Meta(ge=0, le=2**53, description="The id of my last notice.")]


class NoticesQuery(Paged, kw_only=True):
    after: AfterNotice = 0
    wait: Wait = 0


class NoticeStreamQuery(Query, kw_only=True):
    after: AfterNotice = 0


@operation("GET", "/me/notices", tag="Players", needs_token=True)
async def list_my_notices(
    request: RequestContext,
    query: NoticesQuery,
    readers: NamedDependency[Readers],
    waits: NamedDependency[Waits],
) -> Page[Notice]:
    """List my notices, oldest first.

    They are kept for 30 days, but a `your_turn` only for as long as it is true. `wait` holds an
    empty reply until there is one.
    """
    me, after = request.player.id, read_cursor(query.cursor, CursorNumber) or query.after

    async def look() -> list[Notice]:
        return await readers.small.run(_after, me, after, query.limit + 1)

    if query.wait:
        with waits.open(Topic("player", me), "long_poll") as subscription:
            found = await hold(request, subscription, query.wait, look, bool)
    else:
        found = await look()
    return page_of(found, query.limit, lambda notice: notice.id)


class _Stream(EventStream):
    def __init__(
        self, request: RequestContext, after: int, readers: Readers, waits: Waits, heartbeat: float
    ) -> None:
        super().__init__(
            request, waits.open(Topic("player", request.player.id), "stream"), heartbeat
        )
        self._after = after
        self._readers = readers

    async def _news(self, channel: Channel) -> tuple[bytes, Progress]:
        found = await self._readers.small.run(_after, self._request.player.id, self._after, _PAGE)
        self._after = found[-1].id if found else self._after
        messages = [MESSAGE % (b"notice", it.id, msgspec.json.encode(it)) for it in found]
        return b"".join(messages), "behind" if len(found) == _PAGE else "current"


@operation(
    "GET",
    "/me/stream",
    tag="Players",
    needs_token=True,
    headers=("Last-Event-ID",),
    other_media={MEDIA_TYPE: "Each `notice` message holds a Notice."},
)
async def stream_my_notices(
    request: RequestContext,
    query: NoticeStreamQuery,
    readers: NamedDependency[Readers],
    waits: NamedDependency[Waits],
    settings: NamedDependency[Settings],
) -> ASGIResponse:
    """Follow my notices as server-sent events.

    The stream resumes from `Last-Event-ID` or else `after`, at any server.
    """
    resumed = last_event_id(request)
    after = query.after if resumed is None else resumed
    return _Stream(request, after, readers, waits, settings.heartbeat_seconds)


def _after(store: Store, player: str, notice_id: int, limit: int) -> list[Notice]:
    return store.notices.after(player, notice_id, limit)


ROUTES = [list_my_notices, stream_my_notices]
