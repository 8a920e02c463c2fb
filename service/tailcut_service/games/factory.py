"""From what a player asks for to a new game's first records, within that player's quotas."""

import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.events import Visibility
from tailcut_domain.table.forks import Inheritance
from tailcut_domain.table.notes import NO_NOTES, Notes
from tailcut_domain.table.records import Instant
from tailcut_service.games.inviter import Inviter
from tailcut_service.runtime.fair_queue import FairQueue, Readers
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.store import Store


class GamePlan(NamedTuple):
    """The game that a player has asked for, before it has an id, a seed or any record."""

    creator: str
    ruleset: AnyRuleset
    seats: Sequence[str]
    options: Mapping[str, object]
    turn_seconds: int
    visibility: Visibility = "public"
    practice: bool = False
    seed: bytes | None = None
    notes: Notes = NO_NOTES
    entropy: str = ""
    """What the creator adds to the shuffles, if the creator sits."""
    inherited: Inheritance | None = None


class GameFactory:
    """Turns a plan into a new game's first records, after checking its guests and quotas."""

    def __init__(
        self, inviter: Inviter, quotas: Quotas, lookups: FairQueue, readers: Readers
    ) -> None:
        self._inviter = inviter
        self._quotas = quotas
        self._lookups = lookups
        self._readers = readers

    @contextmanager
    def prepare(
        self, game_id: str, plan: GamePlan
    ) -> Iterator[Callable[[Instant], Awaitable[Draft]]]:
        """Give the function that drafts the game. Stay inside until the game is stored.

        Quotas are touched only if the function is called, so a repeated request costs none.
        """

        async def new_draft(now: Instant) -> Draft:
            if plan.inherited:  # Chaining many records is too much work for the event loop.
                self._quotas.fork(plan.creator, records := len(plan.inherited.events))
                draft = await self._readers.sized(records).run_admitted(
                    _draft_fork, game_id, plan, now
                )
            else:
                draft = _draft(game_id, plan, now)
            await self._inviter.invite(
                plan.creator, [it for it in plan.seats if reserves(it)], until_stored
            )
            if self._quotas.enforced:
                self._quotas.require_room(plan.creator)
                under_way = until_stored.enter_context(self._quotas.creating(plan.creator))
                stored = await self._lookups.run(_unfinished, plan.creator)
                self._quotas.unfinished_games(stored + under_way)
                if all(chair.automated for chair in draft.table.chairs):
                    self._quotas.table_of_bots(plan.creator)
            return draft

        with ExitStack() as until_stored:
            yield new_draft


def _draft(game_id: str, plan: GamePlan, now: Instant) -> Draft:
    return Draft.new_game(
        game_id,
        plan.ruleset,
        plan.seats,
        creator=plan.creator,
        seed=plan.seed or secrets.token_bytes(SEED_BYTES),
        now=now,
        options=plan.options,
        practice=plan.practice,
        turn_seconds=plan.turn_seconds,
        visibility=plan.visibility,
        notes=plan.notes,
        entropy=plan.entropy,
        inherited=plan.inherited,
    )


def _draft_fork(_store: Store, game_id: str, plan: GamePlan, now: Instant) -> Draft:
    return _draft(game_id, plan, now)


def _unfinished(store: Store, creator: str) -> int:
    return store.live_games.created_by(creator)
