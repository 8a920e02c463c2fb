"""The followers that carry rulings out."""

from collections.abc import Sequence
from functools import partial

from eventsourcing.persistence import Notification

from tailcut_domain.table.records import Instant, instant
from tailcut_projections.rulings import LIFTS, RulingType
from tailcut_service.followers.follower import Batch, Effect, Follower, after_delay
from tailcut_service.games.commands import Commands
from tailcut_service.games.withdrawal import withdraw
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.generations import ReadModel, add_generation, generations
from tailcut_service.readmodels.models import READ_MODELS, STATISTICS
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.players import PLAYERS_LOCK, revise
from tailcut_service.store.rulings import Case, Cases
from tailcut_service.store.sql import Sql, marks
from tailcut_service.store.store import Store

_SETTLING_SECONDS = 1
_RECOUNTED: dict[RulingType, Sequence[ReadModel]] = {
    "unranked": [RATINGS],
    "voided": [*STATISTICS, RATINGS],
    "hidden": [GAME_INDEX, *STATISTICS],
}
"""The read models that must be built anew when a sanction begins or is lifted."""


class Enforcer(Follower):
    """Lists each ruling, puts it in force, and begins to rebuild the read models it changes."""

    name = "rulings"
    subject = "Rulings"
    topics = (Case.Ruled.TOPIC,)
    batch_size = 1_000

    def __init__(self, cases: Cases) -> None:
        self._cases = cases

    def effect(self, store: Store, batch: Batch) -> Effect:
        rulings = {it.id: self._cases.ruling(it) for it in batch.notifications}
        return partial(_enforce, rulings, afresh=batch.start.notification_id == 0)


class Unseater(Follower):
    """Takes suspended players out of their games, once any join that was under way is over."""

    name = "suspensions"
    subject = "Withdrawals of suspended players"
    topics = (Case.Ruled.TOPIC,)
    batch_size = 100

    def __init__(self, cases: Cases, commands: Commands, lookups: FairQueue) -> None:
        self._cases = cases
        self._commands = commands
        self._lookups = lookups

    def due_at(self, notification: Notification, now: Instant) -> Instant:
        at = instant(self._cases.ruling(notification).timestamp)
        return after_delay(at, _SETTLING_SECONDS, now)

    async def act(self, batch: Batch) -> None:
        for ruling in map(self._cases.ruling, batch.notifications):
            if ruling.type == "suspended" and await self._lookups.run(self._holds, ruling):
                await withdraw(ruling.subject, self._commands, self._lookups)

    def effect(self, store: Store, batch: Batch) -> Effect:
        return lambda sql: None

    def _holds(self, store: Store, ruling: Case.Ruled) -> bool:
        return ruling.type in self._cases.repository.get(ruling.originator_id).in_force


def _enforce(rulings: dict[int, Case.Ruled], sql: Sql, *, afresh: bool) -> None:
    sql.lock(PLAYERS_LOCK)
    if afresh:  # After a rewind, the same rulings may come at other positions.
        sql.run("DELETE FROM rulings")
    changed: list[RulingType] = []
    for position, ruling in rulings.items():
        listed = position, ruling.type, ruling.public_subject, ruling.reason
        sql.insert("rulings", [(*listed, instant(ruling.timestamp))], "ON CONFLICT DO NOTHING")
        types = LIFTS.get(ruling.type, [ruling.type])
        where = f"subject = ? AND type IN ({marks(types)})"
        lifted = sql.run(
            f"DELETE FROM sanctions WHERE {where} RETURNING type", [ruling.subject, *types]
        )
        if ruling.type in LIFTS:
            changed += [kind for (kind,) in lifted]
        else:
            sql.insert("sanctions", [(ruling.subject, ruling.type, ruling.reason)])
            changed.append(ruling.type)
        revise(sql, ruling.subject)
    stale = {model.name for kind in changed for model in _RECOUNTED.get(kind, ())}
    for model in READ_MODELS:
        sql.lock(model.series)
        if model.name in stale and generations(sql, model):
            add_generation(sql, model)
