"""Making and replacing the recovery code, with or without the current one."""

from datetime import datetime

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant, later
from tailcut_projections.notices import NewNotice
from tailcut_service.players.codes import RECOVERY_GROUPS, code_hash, new_code
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store import ids
from tailcut_service.store.recorder import Aggregate, LogApplication
from tailcut_service.store.store import Store
from tailcut_service.store.tokens import Caller, RecoveryReset

_NOTICE_SECONDS = 7 * 86_400


class ResetWarning(Aggregate):
    """The warning that a recovery code is to be replaced. As an event it gives a notice its id."""

    TOPIC = "ResetWarning"

    class Created(Aggregate.Created):
        TOPIC = "RecoveryResetAsked"


class Recovery:
    """Issues recovery codes for the API, and runs the week's notice for replacing a lost one."""

    def __init__(self, queue: FairQueue, clock: Clock, secret: bytes) -> None:
        self._queue = queue
        self._clock = clock
        self._secret = secret

    async def has_code(self, caller: Caller) -> bool:
        return await self._queue.run(lambda store: store.tokens.has_recovery_code(caller.id))

    async def new_code(self, caller: Caller, current: str | None) -> str:
        """Issue a recovery code. Its 150 bits are beyond guessing, so tries are not counted."""
        code, now = new_code(RECOVERY_GROUPS), self._clock.now()
        new, old = code_hash(self._secret, code), current and code_hash(self._secret, current)
        if await self._queue.run(lambda it: it.tokens.set_recovery_code(caller, new, old, now)):
            return code
        advice = "If it is lost, POST /v1/me/recovery/reset."
        if reset := caller.own_reset:
            advice = f"This token needs none from {reset.allowed_at}."
        detail = f"This account has a recovery code. To replace it, send it as `code`. {advice}"
        raise Refusal("invalid_code", detail)

    async def ask_for_reset(self, caller: Caller) -> RecoveryReset:
        return caller.own_reset or await self._queue.run(_give_notice, caller, self._clock.now())

    async def withdraw_reset(self, caller: Caller) -> None:
        await self._queue.run(lambda store: store.tokens.withdraw_reset(caller))


def _give_notice(store: Store, caller: Caller, now: Instant) -> RecoveryReset:
    """Warn the player first, so that no crash can leave a reset running of which nobody heard."""
    if not store.tokens.has_recovery_code(caller.id):
        raise Refusal("no_recovery_code", "There is none to replace. POST /v1/me/recovery.")
    stream, at = f"reset/{ids.new_token_id()}", datetime.fromisoformat(now)
    LogApplication(store.recorder).save(
        ResetWarning._create(ResetWarning.Created, id=stream, timestamp=at),
        notices=[NewNotice(stream, 1, caller.id, "recovery_reset", now)],
    )
    return store.tokens.begin_reset(caller, later(now, _NOTICE_SECONDS))
