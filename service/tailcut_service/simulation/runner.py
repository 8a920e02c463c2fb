"""Bots playing each other, on as many cores as there are."""

import multiprocessing
import signal
from collections import Counter, deque
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from typing import Any, NamedTuple, Self, cast

import msgspec
from msgspec import Struct

from tailcut_domain.chance import practice_seed
from tailcut_domain.messages import Move, Outcome, Side
from tailcut_domain.refusal import invalid
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import canonical
from tailcut_domain.table.seating import bot_id
from tailcut_domain.table.state import BOT_PREFIX
from tailcut_service.runtime.clock import now
from tailcut_service.store import ids
from tailcut_service.store.writes import Write

_GAMES_PER_TASK = 10


class Plan(Struct, frozen=True):
    """All that decides how each game of a simulation goes."""

    ruleset: str
    options: dict[str, Any]
    seed: str
    by_seat: tuple[str, ...]
    by_role: dict[str, str]
    """Bots' ids. One named for a role takes that role's seats from those in `by_seat`."""

    @classmethod
    def settle(
        cls, name: str, seats: int, options: Mapping[str, object], bots: Sequence[str], seed: str
    ) -> Self:
        """Each of `bots` is a name, and they repeat round the table; or each is `ROLE=NAME`."""
        ruleset = RULESETS.find(name)
        settled = msgspec.to_builtins(ruleset.settle_options(options, seats))
        if len(bots) > seats:
            raise invalid(f"That is {len(bots)} bots for {seats} seats.")
        pairs = [bot.rpartition("=") for bot in bots]
        chosen = [bot_id(ruleset, bot.removeprefix(BOT_PREFIX)) for _, _, bot in pairs]
        roles = [role for role, equals, _ in pairs if equals]
        names = chosen if chosen and not roles else [bot_id(ruleset)]
        by_role = dict(zip(roles, chosen, strict=False))
        plan = cls(name, settled, seed, tuple(islice(cycle(names), seats)), by_role)
        if roles and len(by_role) < len(bots):
            raise invalid("Name the bots by seat or by role, not both, and each role once.")
        known = ruleset.roles
        for role in by_role.keys() - known:
            choices = f"Its roles: {', '.join(known)}." if known else "Name its bots by seat."
            raise invalid(f"{ruleset.title} has no role {role[:40]!r}. {choices}")
        return plan

    def deal(self, number: int, bots: Sequence[str], game_id: str = "") -> Draft:
        """A game, ready for its first move. Its cards depend on no other game and on no bot."""
        return Draft.new_game(
            game_id,
            RULESETS.find(self.ruleset),
            bots,
            creator=bots[0],
            seed=practice_seed(f"simulate/{self.seed}/{number}"),
            now=now(),
            options=self.options,
            notes=Notes(imported=True),
        )

    def bots(self, number: int) -> Sequence[str]:
        if not self.by_role:
            return self.by_seat
        # Roles are drawn, so a trial deal shows where each role's bot must sit.
        sides = _sides(self.deal(number, self.by_seat))
        role_of = {seat: side.role or "" for side in sides for seat in side.seats}
        return [self.by_role.get(role_of[seat], bot) for seat, bot in enumerate(self.by_seat)]


class Played(NamedTuple):
    """How one game went."""

    outcome: Outcome
    sides: Sequence[Side]
    moves: int
    events: Counter[str]
    write: Write | None
    """None unless the game is to be stored."""


def simulate(
    plan: Plan, games: int, jobs: int, secret: bytes | None
) -> Generator[Played, None, None]:
    """The games in order. Given a database's secret, they come with rows for that database."""
    starts = range(0, games, _GAMES_PER_TASK)
    tasks = (range(start, min(start + _GAMES_PER_TASK, games)) for start in starts)
    if (jobs := min(jobs, len(starts))) == 1:
        yield from (_play(plan, number, secret) for number in range(games))
        return
    # A forked worker would share the database's connections. Ctrl-C is the parent's to handle.
    workers = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        # Only a few tasks run ahead, so that a slow database cannot fill the memory.
        started = (pool.submit(_play_all, plan, task, secret) for task in tasks)
        running = deque(islice(started, 3 * jobs))
        try:
            while running:
                finished = running.popleft().result()
                running.extend(islice(started, 1))
                yield from finished
        finally:
            pool.shutdown(cancel_futures=True)


def _play_all(plan: Plan, numbers: range, secret: bytes | None) -> list[Played]:
    return [_play(plan, number, secret) for number in numbers]


def _play(plan: Plan, number: int, secret: bytes | None) -> Played:
    # One database gives a game one id, so a second run adds nothing. Two databases give it two,
    # since their copies differ in their times, and one may be imported into the other.
    key = f"simulate/{canonical(plan).decode()}/{number}"
    game_id = ids.derived_game_id(secret, key) if secret else ""
    draft = plan.deal(number, plan.bots(number), game_id)
    draft.move_bots()
    kinds = Counter(type(record.event) for record in draft.records)
    return Played(
        outcome=cast(Outcome, draft.table.outcome),
        sides=_sides(draft),
        moves=sum(count for kind, count in kinds.items() if issubclass(kind, Move)),
        events=Counter({kind.__name__: n for kind, n in kinds.items() if kind not in TABLE_EVENTS}),
        write=Write.of(draft) if secret else None,
    )


def _sides(draft: Draft) -> Sequence[Side]:
    return draft.table.ruleset.sides(draft.table.state)
