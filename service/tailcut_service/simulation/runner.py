"""Bots playing each other, on as many cores as there are."""

import random
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from functools import partial
from typing import NamedTuple, cast

from tailcut_domain.messages import Event, Outcome, Side, as_json
from tailcut_domain.refusal import Refusal
from tailcut_domain.table import play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_domain.table.records import Record, canonical
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import game_for
from tailcut_service.runtime.parallel import in_parallel
from tailcut_service.simulation.own_bots import BotError, Json, OwnBot, load
from tailcut_service.simulation.plan import Plan
from tailcut_service.store import ids
from tailcut_service.store.writes import Write

_GAMES_PER_TASK = 10


class Played(NamedTuple):
    """How one game went."""

    outcome: Outcome
    sides: Sequence[Side]
    bots: Sequence[str]
    """Per seat."""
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
    for finished in in_parallel(partial(_play_all, plan, secret), tasks, min(jobs, len(starts))):
        yield from finished


def _play_all(plan: Plan, secret: bytes | None, numbers: range) -> list[Played]:
    return [_play(plan, number, secret) for number in numbers]


def _play(plan: Plan, number: int, secret: bytes | None) -> Played:
    # One database gives a game one id, so a second run adds nothing. Two databases give it two,
    # since their copies differ in their times, and one may be imported into the other.
    key = f"simulate/{canonical(plan).decode()}/{number}"
    bots = plan.seating(number)
    draft = plan.deal(number, bots, ids.derived_game_id(secret, key) if secret else "")
    random.seed(f"{plan.seed}/{number}")  # For users' bots, so that their games repeat too.
    game = _Game(draft)
    while turn := draft.table.turn:
        try:
            game.move(turn[0], bots[turn[0]])
        except BotError as error:
            place = f"at move {game.moves + 1} of game {number + 1} with --seed {plan.seed!r}"
            what = f"{bots[turn[0]]} in seat {turn[0]}, {place}, {error.what}"
            raise BotError(what, error.trace) from None
    table = draft.table
    return Played(
        outcome=cast(Outcome, table.outcome),
        sides=table.ruleset.sides(table.state),
        bots=bots,
        moves=game.moves,
        events=Counter(type(event).__name__ for event in game.events),
        write=Write.of(draft) if secret else None,
    )


class _Game:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._shown: defaultdict[int, list[Json]] = defaultdict(list)
        self.events = _of_the_game(draft.records)
        self.moves = 0

    def move(self, seat: int, bot: str) -> None:
        draft, before = self._draft, len(self._draft.records)
        table = draft.table
        if is_bot(bot):
            events = self.events if play.must_search(table, seat) else ()
            action = play.bot_action(table, seat, draft.seed, events)
            draft.append(play.bot_move(table, seat, draft.seed, action))
        else:
            draft.append(self._own_move(seat, load(bot)))
        self.events += _of_the_game(draft.records[before:])
        self.moves += 1

    def _own_move(self, seat: int, bot: OwnBot) -> Sequence[Event]:
        table, shown = self._draft.table, self._shown[seat]
        if bot.wants_events:
            shown += as_json([table.ruleset.redact(it, seat) for it in self.events[len(shown) :]])
        chosen = bot.choose(as_json(game_for(table, seat, {})), shown)
        try:
            return play.bot_move(table, seat, self._draft.seed, table.ruleset.read_action(chosen))
        except Refusal as refusal:
            raise BotError(f"chose {chosen!r:.200}. {refusal}") from None


def _of_the_game(records: Sequence[Record]) -> list[Event]:
    return [record.event for record in records if type(record.event) not in TABLE_EVENTS]
