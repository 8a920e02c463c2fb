"""Sending the queued deliveries, so that no receiver delays a move or another receiver."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus

from tailcut_service.followers.runner import Followers
from tailcut_service.runtime import metrics
from tailcut_service.runtime.alarms import Alarm
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.deliveries import Claim, Delivery, Failure, Report
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.webhooks.feed import WebhookFeed
from tailcut_service.webhooks.messages import NoticeMessage
from tailcut_service.webhooks.sender import TIMEOUT_SECONDS, Reply, Sender

_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.03, 0.15
"""Between rounds. All that has happened meanwhile shares two commits."""
_GAP_IN_ROUNDS = 4
"""A gap lasts this many times as long as the last round, so a busy server puts moves first."""
_SWEEP_SECONDS = 1
"""Between looks for retries, and for what other servers have queued."""
_REST_SECONDS = 5
"""The pause between looks for a first webhook that another server has added."""
_FRESH_SECONDS = 0.25
"""How long a claimed `your_turn` counts as true. A delivery not begun by then is claimed anew."""
_CLAIM_MS = 1_000 * (TIMEOUT_SECONDS + 5)
_SLOW_SECONDS = 1
_LONGEST_RETRY_SECONDS = 3_600
_LONGEST_PAUSE_SECONDS = 30

_CONNECTIONS = 1_024
_CONNECTIONS_FOR_THE_SLOW = 256
_CONNECTIONS_PER_URL = 64


class Connections:
    """Counts the requests under way. Receivers that were slow or failed get only a part of them."""

    def __init__(self, urls: list[str]) -> None:
        self._total = len(urls)
        self._by_url = Counter(urls)

    def admit(self, url: str, was_slow: bool) -> bool:
        """Count one more request and return True, unless that would pass a limit."""
        most = _CONNECTIONS_FOR_THE_SLOW if was_slow else _CONNECTIONS
        if self._total >= most or self._by_url[url] >= _CONNECTIONS_PER_URL:
            return False
        self._total += 1
        self._by_url[url] += 1
        return True


class Dispatcher:
    """Claims the webhooks that are due, and sends each its deliveries one at a time.

    A delivery is deleted only once it has arrived, and a claim runs out, so after a crash any
    server sends it again. Moves do nothing for this class: it polls the log's position.
    """

    def __init__(
        self,
        store: Store,
        followers: Followers,
        sender: Sender,
        clock: Clock,
        written: Callable[[], int],
    ) -> None:
        """`written` gives the last log position that this server has stored."""
        self._store = store
        self._followers = followers
        self._sender = sender
        self._clock = clock
        self._written = written
        self._thread = ThreadPool("webhooks", threads=1, timeout_seconds=None)
        self._under_way: dict[asyncio.Task[None], Report] = {}
        self._reports: list[Report] = []
        self._is_needed = False
        self._fed = 0
        self._swept_at = float("-inf")

    def expect_deliveries(self) -> None:
        """Begin the rounds, which rest for as long as the database has no webhook."""
        self._is_needed = True

    async def run(self) -> None:
        alarm = Alarm("deliveries", "Deliveries to webhooks")
        time = asyncio.get_running_loop().time
        began = time()
        while True:
            gap = _GAP_IN_ROUNDS * (time() - began)
            gap = min(max(gap, _SHORTEST_GAP_SECONDS), _LONGEST_GAP_SECONDS)
            await asyncio.sleep(gap if self._is_needed and not alarm.is_raised else _SWEEP_SECONDS)
            began = time()
            try:
                await self._round()
            except Exception as error:
                alarm.fail(error)
            else:
                alarm.clear()

    async def close(self) -> None:
        """Give up the claims, so that another server need not wait for them to run out."""
        for task in (tasks := list(self._under_way)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        try:
            if self._reports:
                await asyncio.wait_for(self._exchange(lambda url, was_slow: False), 1)
        except (StoreError, TimeoutError) as error:
            log.warning("Some deliveries to webhooks will be repeated. %s", error)
        self._thread.close()
        await self._sender.close()

    async def _round(self) -> None:
        now = asyncio.get_running_loop().time()
        if is_sweep := now - self._swept_at >= (
            _SWEEP_SECONDS if self._is_needed else _REST_SECONDS
        ):
            self._swept_at = now
            self._is_needed = await self._thread.run(self._store.webhooks.exist)
        if is_news := self._is_needed and self._fed < self._written():
            self._fed = self._written()
            await self._followers.catch_up(WebhookFeed.name)
        if self._reports or is_news or (is_sweep and self._is_needed):
            connections = Connections([it.claim.url for it in self._under_way.values()])
            for claim in await self._exchange(connections.admit):
                task = asyncio.create_task(self._send(report := Report(claim)))
                self._under_way[task] = report
                task.add_done_callback(self._finish)

    async def _exchange(self, admits: Callable[[str, bool], bool]) -> list[Claim]:
        """Store the delivery reports and claim more. On failure those deliveries are sent again."""
        reports, self._reports = self._reports, []
        now, until = self._clock.now(), self._clock.milliseconds() + _CLAIM_MS
        return await self._thread.run(self._store.deliveries.exchange, reports, admits, now, until)

    def _finish(self, task: asyncio.Task[None]) -> None:
        report = self._under_way.pop(task)
        if not task.cancelled() and (error := task.exception()):  # Its claim is left to run out.
            log.error("A delivery to a webhook failed.", exc_info=error)
        else:
            self._reports.append(report)

    async def _send(self, report: Report) -> None:
        claim, time = report.claim, asyncio.get_running_loop().time
        report.done += [it.id for it in claim.deliveries if it.is_stale]
        began = time()
        for delivery in (it for it in claim.deliveries if not it.is_stale):
            message = NoticeMessage.of(delivery.notice, claim.player)
            reply = await self._sender.post(claim.url, claim.secret, delivery.id, message)
            metrics.DELIVERIES.labels("failed" if reply.error else "delivered").inc()
            if reply.error:
                report.failure = _failure(claim, delivery, reply, self._clock.milliseconds())
                return
            report.done.append(delivery.id)
            report.was_slow = time() - began > _SLOW_SECONDS
            if time() - began > _FRESH_SECONDS:
                return


def _failure(claim: Claim, delivery: Delivery, reply: Reply, now: int) -> Failure:
    """Put off the delivery by its own attempts, and the whole webhook for a short while.

    Only first attempts lengthen that pause, so one notice that always fails holds up no other.
    """
    failures = claim.failures + (delivery.attempts == 0)
    asked = min(reply.retry_seconds, _LONGEST_RETRY_SECONDS)
    retry = min(2 ** (delivery.attempts + 1), _LONGEST_RETRY_SECONDS) * random.uniform(0.5, 1)
    pause = min(2 ** min(failures - 1, 10), _LONGEST_PAUSE_SECONDS)
    return Failure(
        delivery.id,
        reply.error or "",
        retry_at=now + int(1_000 * max(retry, asked)),
        paused_until=now + int(1_000 * max(pause, asked)),
        failures=failures,
        stops=reply.status == HTTPStatus.GONE,
    )
