"""Server-sent events: a reply that stays open, and sends whatever is new each time it is woken."""

import asyncio
import re
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, suppress
from typing import Literal

from litestar.response.streaming import ASGIStreamingResponse
from litestar.types import Receive, Scope, Send

from tailcut_domain.refusal import Refusal, invalid
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.observation import body_sender
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.delivery.channel import Channel, Subscription
from tailcut_service.runtime import damage
from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import Damaged, StoreError, UnreadableGame

LAST_EVENT_ID_PATTERN = "^[0-9]{0,18}$"
MEDIA_TYPE = "text/event-stream"
MESSAGE = b"event: %b\nid: %d\ndata: %b\n\n"

Progress = Literal["behind", "current", "ended"]

_RETRY_SECONDS = 0.5
_OPENING = b"retry: 1000\n\n"
_HEARTBEAT = b": heartbeat\n\n"


def last_event_id(request: RequestContext) -> int | None:
    given = request.header("last-event-id") or ""
    if not re.fullmatch(LAST_EVENT_ID_PATTERN, given):
        raise invalid("Last-Event-ID takes the id of the last message, which is a number.")
    return int(given) if given else None


class EventStream(ASGIStreamingResponse, ABC):
    """A reply that sends server-sent events each time that its subscription is woken.

    A route returns a subclass, whose `_news` reads what the client lacks. The stream keeps only its
    own position and no queue, so a slow reader holds nothing else.
    """

    def __init__(
        self,
        request: RequestContext,
        subscribing: AbstractContextManager[Subscription],
        heartbeat: float,
    ) -> None:
        headers = NO_STORE | {"x-accel-buffering": "no"}
        super().__init__(iterator=(), media_type=MEDIA_TYPE, headers=headers)
        self._request = request
        self._subscribing = subscribing
        self._heartbeat = heartbeat

    @abstractmethod
    async def _news(self, channel: Channel) -> tuple[bytes, Progress]: ...

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._subscribing as subscription:
            # Read before the reply begins, so that the reply can still be a 429 or a 503.
            opening = [await self._news(subscription.channel)]
            await self.start_response(send)
            # A revoked token or a lost seat ends the stream, and reconnecting says why.
            with suppress(Refusal, UnreadableGame):
                if self._request.method == "GET":
                    # Use a task and a direct send, or each message passes every layer twice.
                    direct = body_sender(scope)
                    await asyncio.create_task(self._follow(subscription, direct, opening))
            await send({"type": "http.response.body", "body": b"", "more_body": False})

    async def _follow(
        self, subscription: Subscription, send: Send, opening: list[tuple[bytes, Progress]]
    ) -> None:
        subscription.set_alarm(self._heartbeat)
        admission = self._request.auth
        chunk, progress = opening.pop()
        chunk, failing = _OPENING + chunk, False
        if admission.in_doubt:  # The doubt arose before a subscription could be woken.
            subscription.wake()
        while True:
            if chunk:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
                del chunk  # An idle stream would otherwise keep what may be a whole backlog.
            if progress == "current":
                await subscription.wait()
            if progress == "ended" or subscription.closed:
                return
            try:
                if admission.in_doubt:
                    await admission.account()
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
