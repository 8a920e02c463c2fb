"""The follower that packs each game some time after its end."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate

from eventsourcing.persistence import Notification

from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.records import Instant
from tailcut_service.followers.follower import Batch, Effect, Follower, after_delay
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.runtime.logs import log
from tailcut_service.store import rows
from tailcut_service.store.archive import move_to_archive
from tailcut_service.store.errors import NewerRelease
from tailcut_service.store.packing import MALFORMED, pack_exactly
from tailcut_service.store.sql import Sql
from tailcut_service.store.store import Store

REST_SECONDS = 0.05
"""The pause before each batch beside a server, since on SQLite a batch's commit holds up moves."""

_RECORDS_PER_BATCH = 800


class Packer(Follower):
    """Packs ended games, and leaves as it is any that is unreadable or would not come back."""

    name = "archive"
    subject = "Moves to the archive"
    topics = (GameEnded.__name__,)
    batch_size = 20

    def __init__(self, delay_seconds: float) -> None:
        self._delay_seconds = delay_seconds

    def fitting(
        self, store: Store, notifications: Sequence[Notification]
    ) -> Sequence[Notification]:
        packed = store.archive.among([str(it.originator_id) for it in notifications])
        sizes = (it.originator_version * (it.originator_id not in packed) for it in notifications)
        return notifications[: max(1, sum(it <= _RECORDS_PER_BATCH for it in accumulate(sizes)))]

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        try:
            return after_delay(rows.parse([notification.state])[0].at, self._delay_seconds, now)
        except (*MALFORMED, TypeError):  # The game is damaged, which packing will report.
            return now

    async def act(self, batch: Batch) -> None:
        await asyncio.sleep(REST_SECONDS)

    def is_light(self, batch: Batch, is_far_behind: bool) -> bool:
        return False

    def effect(self, store: Store, batch: Batch) -> Effect:
        game_ids = [str(it.originator_id) for it in batch.notifications]
        packed = {}
        for game_id in sorted(set(game_ids) - store.archive.among(game_ids)):
            with setting_aside():
                if its := _packed(store, game_id):
                    packed[game_id] = its
        return partial(_move_all, packed)


def _packed(store: Store, game_id: str) -> bytes | None:
    try:
        stored = store.log.read(game_id)
        is_over = store.log.decode(game_id, stored).folded().ended
    except NewerRelease as newer:
        log.warning("A game stays unpacked. %s", newer)
        return None
    if (packed := pack_exactly(stored) if is_over else None) is None:
        log.warning("The game %s stays unpacked: its rows would not come back exactly.", game_id)
    return packed


def _move_all(packed: Mapping[str, bytes], sql: Sql) -> None:
    for game_id, its in packed.items():
        move_to_archive(sql, game_id, its)
