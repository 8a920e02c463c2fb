"""The notices that have yet to reach a webhook, and which server is sending them.

A webhook is `due` when it has something to send, and is `held_until` the end of a server's claim
or of a pause after a failure. Both are in milliseconds from 1970. Every change takes
WEBHOOKS_LOCK, so that no webhook is left idle with deliveries waiting.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tailcut_domain.table.records import Instant, later
from tailcut_projections.notices import Notice
from tailcut_service.store.database import Database
from tailcut_service.store.notices import Notices
from tailcut_service.store.players import WEBHOOKS_LOCK
from tailcut_service.store.sql import Row, Sql, marks
from tailcut_service.store.writes import milliseconds

_RETRY_SECONDS = 86_400
"""A delivery is given up when it fails this long after it was queued."""
_CLAIMED_AT_ONCE = 200
_IDS_AT_ONCE = 5_000
_NOTICE = "notice, type, game, version, at, details"
_WANTED = """stopped = 0 AND 2 * position + 1 < notice
    AND (types IS NULL OR REPLACE(types, ' ' || type || ' ', '') <> types)"""
# Of the prompt webhooks and then of the slow, those that have waited longest. URLs take turns.
_DUE = " UNION ALL ".join(
    f"""SELECT * FROM (
        SELECT id, url, slow FROM (
            SELECT id, url, slow, due FROM webhooks WHERE slow = {slow} AND due <= ?
            ORDER BY due LIMIT {10 * _CLAIMED_AT_ONCE}
        ) AS oldest
        ORDER BY ROW_NUMBER() OVER (PARTITION BY url ORDER BY due), due LIMIT {_CLAIMED_AT_ONCE}
    ) AS chosen"""
    for slow in (0, 1)
)
_FIRST_DUE = f"""SELECT * FROM (
    SELECT webhook, id, attempts, due, type = 'your_turn' AND NOT EXISTS (
        SELECT 1 FROM turns
        WHERE game = deliveries.game AND player = ? AND since = deliveries.version
    ) AS is_stale, {_NOTICE}
    FROM deliveries WHERE webhook = ? AND due <= ? ORDER BY due, notice LIMIT 50
) AS first"""


class Delivery(NamedTuple):
    """A notice that is waiting to be sent to a webhook."""

    id: str
    """The `webhook-id`, which is the same at every attempt."""
    attempts: int
    notice: Notice
    is_stale: bool
    """Whether the notice tells of a turn that has passed."""


class Claim(NamedTuple):
    """A webhook that one server may send to until a time, with its deliveries that are due."""

    webhook: str
    player: str
    url: str
    secret: str
    failures: int
    until: int
    deliveries: Sequence[Delivery]


class Failure(NamedTuple):
    """A failed attempt, and what is to follow from it."""

    delivery: str
    error: str
    retry_at: int
    paused_until: int
    failures: int
    """How many notices in a row have failed at their first attempt."""
    stops: bool


@dataclass
class Report:
    """The outcome so far of sending the deliveries that this server has claimed for a webhook."""

    claim: Claim
    done: list[str] = field(default_factory=list)
    """The ids of the deliveries that have arrived or were stale."""
    was_slow: bool | None = None
    """Whether the receiver failed or took its time, or None if nothing was sent."""
    failure: Failure | None = None


class Deliveries:
    """The table of deliveries, which the feed fills and any server's dispatcher empties."""

    def __init__(self, database: Database, notices: Notices) -> None:
        self._database = database
        self._notices = notices
        position = database.dialect.position
        # CROSS JOIN keeps SQLite to this order, in which only the new rows are read.
        self._arising = f"""
            SELECT webhooks.id, {_NOTICE} FROM (
                SELECT id AS notice, type, game, version, at, details, player AS told
                FROM notices WHERE id > 2 * CAST(? AS BIGINT) AND id <= 2 * CAST(? AS BIGINT)
                UNION ALL
                SELECT 2 * stored_events.{position} + 1, 'your_turn', game, since, at, NULL, player
                FROM stored_events CROSS JOIN turns
                WHERE stored_events.{position} > ? AND stored_events.{position} <= ?
                AND game = originator_id AND since = originator_version
            ) AS arisen CROSS JOIN webhooks WHERE player = told AND {_WANTED}
        """

    def arising(self, after: int, upto: int) -> list[Row]:
        """Return a row for `queue` for each webhook that wants a notice of these log positions."""
        return self._database.query(self._arising, [after, upto] * 2)

    def exchange(
        self,
        reports: Sequence[Report],
        admits: Callable[[str, bool], bool],
        now: Instant,
        until: int,
    ) -> list[Claim]:
        """Store the reports on earlier claims, and claim the webhooks that are due.

        `admits` is asked with each one's URL and whether it was slow, the prompt ones first.
        """
        now_ms = milliseconds(now)
        due = self._database.query(_DUE, [now_ms] * 2)  # Read before moves are locked out.
        if not (ids := [id_ for id_, url, slow in due if admits(url, bool(slow))]) and not reports:
            return []
        with self._database.transaction(lock=WEBHOOKS_LOCK) as sql:
            for id_, url, slow, due_at in _settle(sql, reports, now):
                if due_at is not None and due_at <= now_ms and admits(url, bool(slow)):
                    ids.append(id_)
            if not ids:
                return []
            claimed = sql.run(
                f"UPDATE webhooks SET due = ?, held_until = ? WHERE id IN ({marks(ids)}) "
                "AND due <= ? RETURNING id, player, url, secret, failures",
                [until, until, *ids, now_ms],
            )
        deliveries: dict[str, list[Delivery]] = defaultdict(list)
        for start in range(0, len(claimed), _CLAIMED_AT_ONCE):
            for webhook, delivery in self._first_due(claimed[start:][:_CLAIMED_AT_ONCE], now_ms):
                deliveries[webhook].append(delivery)
        return [Claim._make((*row, until, deliveries[row[0]])) for row in claimed]

    def _first_due(self, claimed: Sequence[Row], now: int) -> Iterator[tuple[str, Delivery]]:
        """Yield each webhook's first deliveries that are due: new ones in order, then retries."""
        parameters = [it for webhook, player, *_ in claimed for it in (player, webhook, now)]
        statement = f"{' UNION ALL '.join([_FIRST_DUE] * len(claimed))} ORDER BY due, notice"
        rows = self._database.query(statement, parameters)
        for row, notice in zip(rows, self._notices.read([it[5:] for it in rows]), strict=True):
            webhook, id_, attempts, _, is_stale = row[:5]
            yield webhook, Delivery(id_, attempts, notice, bool(is_stale))


def queue(arising: Sequence[Row], now: Instant, sql: Sql) -> None:
    """Store deliveries for the webhooks that still take any. The caller holds WEBHOOKS_LOCK."""
    for start in range(0, len(arising), _IDS_AT_ONCE):
        rows = arising[start : start + _IDS_AT_ONCE]
        ids = list({row[0] for row in rows})
        woken = sql.run(
            "UPDATE webhooks SET due = CASE WHEN held_until > ? THEN held_until WHEN due < ? "
            f"THEN due ELSE ? END WHERE id IN ({marks(ids)}) AND stopped = 0 RETURNING id",
            [*[milliseconds(now)] * 3, *ids],
        )
        live = {id_ for (id_,) in woken}
        new = [(f"msg_{it[0][2:]}_{it[1]}", *it, now, 0, 0) for it in rows if it[0] in live]
        sql.insert("deliveries", new, "ON CONFLICT DO NOTHING")


def _settle(sql: Sql, reports: Sequence[Report], now: Instant) -> list[Row]:
    """Store the reports, and return what `_release` gives for the claims that went well."""
    done = [id_ for report in reports for id_ in report.done]
    for start in range(0, len(done), _IDS_AT_ONCE):
        some = done[start : start + _IDS_AT_ONCE]
        sql.run(f"DELETE FROM deliveries WHERE id IN ({marks(some)})", some)
    # Reports that change the same columns alike share a statement.
    alike: dict[tuple[int, bool | None], list[str]] = defaultdict(list)
    for report in reports:
        if report.failure:
            _settle_failure(sql, report.claim, report.failure, now)
        else:
            alike[report.claim.until, report.was_slow].append(report.claim.webhook)
    released = []
    for (until, was_slow), ids in alike.items():
        arrived = {"failures": 0, "slow": int(bool(was_slow)), "last_delivered_at": now}
        released += _release(
            sql, ids, until, milliseconds(now), {} if was_slow is None else arrived
        )
    return released


def _settle_failure(sql: Sql, claim: Claim, failure: Failure, now: Instant) -> None:
    retry = "UPDATE deliveries SET attempts = attempts + 1, due = ? WHERE id = ? RETURNING queued"
    for (queued,) in sql.run(retry, [failure.retry_at, failure.delivery]):
        if queued < later(now, -_RETRY_SECONDS):
            sql.run("DELETE FROM deliveries WHERE id = ?", [failure.delivery])
    changes = {"failures": failure.failures, "slow": 1, "stopped": int(failure.stops)}
    if failure.stops:
        sql.run("DELETE FROM deliveries WHERE webhook = ?", [claim.webhook])
    error = {"last_error": failure.error, "last_error_at": now}
    _release(sql, [claim.webhook], claim.until, failure.paused_until, changes | error)


def _release(
    sql: Sql, webhooks: Sequence[str], until: int, free_at: int, changes: Mapping[str, object]
) -> list[Row]:
    """End the claims that no other server has taken over, and return id, url, slow and due."""
    return sql.run(
        f"UPDATE webhooks SET {''.join(f'{name} = ?, ' for name in changes)}held_until = ?, due = ("
        "SELECT CASE WHEN deliveries.due > ? THEN deliveries.due ELSE ? END FROM deliveries "
        "WHERE webhook = webhooks.id ORDER BY deliveries.due LIMIT 1"
        f") WHERE id IN ({marks(webhooks)}) AND held_until = ? RETURNING id, url, slow, due",
        [*changes.values(), free_at, free_at, free_at, *webhooks, until],
    )
