"""The notices that have yet to reach a webhook, and which server is sending them.

A webhook is `due` when it has something to send, and is `held_until` the end of a server's claim
or of a pause after a failure. Both are in milliseconds from 1970. Every change takes
WEBHOOKS_LOCK, so that no webhook is left idle with deliveries waiting.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tailcut_domain.table.records import Instant
from tailcut_projections.notices import Notice
from tailcut_service.store.database import Database
from tailcut_service.store.notices import Notices
from tailcut_service.store.players import WEBHOOKS_LOCK
from tailcut_service.store.sql import Row, Sql, marks
from tailcut_service.store.writes import milliseconds

RETRY_MS = 86_400_000
"""A delivery is given up at its webhook's first failure this long after it was queued."""

_CLAIMED_AT_ONCE = 500
_PER_CLAIM = 50
_IDS_AT_ONCE = 5_000
_NOTICE = "notice, type, game, version, at, details"
_WANTED = """stopped = 0 AND 2 * position + 1 < notice
    AND (types IS NULL OR REPLACE(types, ' ' || type || ' ', '') <> types)"""


class Delivery(NamedTuple):
    """One notice for one webhook."""

    id: str
    """The `webhook-id`, which is the same at every attempt."""
    attempts: int
    notice: Notice
    is_stale: bool
    """Whether it tells of a turn that has passed."""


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
    """What has become of a claim's deliveries so far."""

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

        `admits` is asked with each one's URL and whether it was slow. The prompt come first, and
        URLs take turns.
        """
        any_due = "SELECT 1 FROM webhooks WHERE due <= ? LIMIT 1"
        if not (reports or self._database.query(any_due, [milliseconds(now)])):
            return []
        with self._database.transaction(lock=WEBHOOKS_LOCK) as sql:
            _settle(sql, reports, now)
            due = sql.run(
                "SELECT id, url, slow, ROW_NUMBER() OVER (PARTITION BY url ORDER BY due) AS place "
                "FROM webhooks WHERE due <= ? ORDER BY slow, place, due LIMIT ?",
                [milliseconds(now), _CLAIMED_AT_ONCE],
            )
            if not (ids := [id_ for id_, url, slow, _ in due if admits(url, bool(slow))]):
                return []
            claimed = sql.run(
                f"UPDATE webhooks SET due = ?, held_until = ? WHERE id IN ({marks(ids)}) "
                "RETURNING id, player, url, secret, failures",
                [until, until, *ids],
            )
        deliveries = self._due_of(ids, milliseconds(now))
        return [Claim._make((*row, until, deliveries[row[0]])) for row in claimed]

    def _due_of(self, webhooks: Sequence[str], now: int) -> dict[str, list[Delivery]]:
        """Return each webhook's first deliveries that are due: new ones in order, then retries."""
        rows = self._database.query(
            f"""SELECT webhook, id, attempts, type = 'your_turn' AND NOT EXISTS (
                SELECT 1 FROM turns WHERE turns.game = queued.game AND since = queued.version
                AND player = (SELECT player FROM webhooks WHERE id = webhook)
            ), {_NOTICE} FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY webhook ORDER BY attempts, notice)
                AS place FROM deliveries WHERE webhook IN ({marks(webhooks)}) AND due <= ?
            ) AS queued WHERE place <= ? ORDER BY place""",
            [*webhooks, now, _PER_CLAIM],
        )
        found = defaultdict(list)
        for row, notice in zip(rows, self._notices.read([it[4:] for it in rows]), strict=True):
            found[row[0]].append(Delivery(row[1], row[2], notice, bool(row[3])))
        return found


def queue(arising: Sequence[Row], now: int, sql: Sql) -> None:
    """Store deliveries for the webhooks that still take any. The caller holds WEBHOOKS_LOCK."""
    for start in range(0, len(arising), _IDS_AT_ONCE):
        rows = arising[start : start + _IDS_AT_ONCE]
        ids = list({row[0] for row in rows})
        woken = sql.run(
            "UPDATE webhooks SET due = CASE WHEN held_until > ? THEN held_until WHEN due < ? "
            f"THEN due ELSE ? END WHERE id IN ({marks(ids)}) AND stopped = 0 RETURNING id",
            [now, now, now, *ids],
        )
        live = {id_ for (id_,) in woken}
        new = [(f"msg_{it[0][2:]}_{it[1]}", *it, now, 0, 0) for it in rows if it[0] in live]
        sql.insert("deliveries", new, "ON CONFLICT DO NOTHING")


def _settle(sql: Sql, reports: Sequence[Report], now: Instant) -> None:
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
    for (until, was_slow), ids in alike.items():
        arrived = {"failures": 0, "slow": int(bool(was_slow)), "last_delivered_at": now}
        _release(sql, ids, until, milliseconds(now), {} if was_slow is None else arrived)


def _settle_failure(sql: Sql, claim: Claim, failure: Failure, now: Instant) -> None:
    retry = "UPDATE deliveries SET attempts = attempts + 1, due = ? WHERE id = ?"
    sql.run(retry, [failure.retry_at, failure.delivery])
    given_up = 2**62 if failure.stops else milliseconds(now) - RETRY_MS
    sql.run("DELETE FROM deliveries WHERE webhook = ? AND queued < ?", [claim.webhook, given_up])
    changes = {"failures": failure.failures, "slow": 1, "stopped": int(failure.stops)}
    error = {"last_error": failure.error, "last_error_at": now}
    _release(sql, [claim.webhook], claim.until, failure.paused_until, changes | error)


def _release(
    sql: Sql, webhooks: Sequence[str], until: int, free_at: int, changes: Mapping[str, object]
) -> None:
    """End a claim, unless it has run out and another server has made one since."""
    sql.run(
        f"UPDATE webhooks SET {''.join(f'{name} = ?, ' for name in changes)}held_until = ?, due = ("
        "SELECT MIN(CASE WHEN deliveries.due > ? THEN deliveries.due ELSE ? END) "
        f"FROM deliveries WHERE webhook = webhooks.id) WHERE id IN ({marks(webhooks)}) "
        "AND held_until = ?",
        [*changes.values(), free_at, free_at, free_at, *webhooks, until],
    )
