"""Bots playing each other, on as many cores as there are."""

import atexit
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from functools import partial
from typing import NamedTuple, cast

from tailcut_domain.messages import Action, Outcome, Side, as_json
from tailcut_domain.refusal import Refusal
from tailcut_domain.table import play
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import ruleset_events
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import game_for
from tailcut_service.runtime.parallel import in_parallel
from tailcut_service.simulation.own_bots import BotError, Json, OwnBot, Report
from tailcut_service.simulation.plan import Plan
from tailcut_service.simulation.stored_games import StoredGame, game_id, with_own_players
from tailcut_service.store.writes import Write

_GAMES_PER_TASK = 10

_loaded: dict[str, OwnBot] = {}
"""The users' bots that this process has started, by name. Each lasts for all of its tasks."""


class Played(NamedTuple):
    """How one game went."""

    outcome: Outcome
    sides: Sequence[Side]
    bots: Sequence[str]
    """The bot in each seat."""
    moves: int
    events: Counter[str]
    stored: StoredGame | None
    """The game's rows, or None if the game is not to be stored."""


class Arena(NamedTuple):
    """A plan, and how long to wait for users' bots while playing it.

    A copy goes to each worker, which starts those bots for itself.
    """

    plan: Plan
    move_seconds: float
    """The time after which a user's bot that has not moved stops the run."""
    on_slow: Report

    def bot(self, name: str) -> OwnBot:
        """Return a user's bot, which is started at the first call. Raise a Refusal if it cannot."""
        if name not in _loaded:
            _loaded[name] = OwnBot(name, self.on_slow)
        return _loaded[name]


@atexit.register
def close_bots() -> None:
    """End the users' bots that this process has started."""
    while _loaded:
        _loaded.popitem()[1].close()


def simulate(
    arena: Arena, games: int, jobs: int, secret: bytes | None
) -> Generator[Played, None, None]:
    """Yield the games in order. Given a database's secret, they come with rows for it."""
    starts = range(0, games, _GAMES_PER_TASK)
    tasks = (range(start, min(start + _GAMES_PER_TASK, games)) for start in starts)
    if (jobs := min(jobs, len(starts))) > 1:
        close_bots()  # The workers load their own.
    for finished in in_parallel(partial(_play_all, arena, secret), tasks, jobs):
        yield from finished


def _play_all(arena: Arena, secret: bytes | None, numbers: range) -> list[Played]:
    return [_play(arena, number, secret) for number in numbers]


def _play(arena: Arena, number: int, secret: bytes | None) -> Played:
    plan = arena.plan
    bots = plan.seating(number)
    is_built_in = all(map(is_bot, bots))
    draft = plan.deal(
        number,
        [bot if is_bot(bot) else "bot" for bot in bots],
        game_id(secret, plan, number) if secret and is_built_in else "",
    )
    game = _Game(arena, number, draft)
    while turn := draft.table.turn:
        try:
            game.move(turn[0], bots[turn[0]])
        except BotError as error:
            place = f"at move {len(game.moves) + 1} of game {number + 1} with --seed {plan.seed!r}"
            what = f"{bots[turn[0]]} in seat {turn[0]}, {place}, {error.what}"
            raise BotError(what, error.trace) from None
    stored = None
    if secret and is_built_in:
        stored = StoredGame(Write.of(draft).as_packed(), {})
    elif secret:
        stored = with_own_players(secret, plan, number, game.moves)
    table = draft.table
    return Played(
        outcome=cast(Outcome, table.outcome),
        sides=table.ruleset.sides(table.state),
        bots=bots,
        moves=len(game.moves),
        events=Counter(type(event).__name__ for event in game.events),
        stored=stored,
    )


class _Game:
    def __init__(self, arena: Arena, number: int, draft: Draft) -> None:
        self._arena = arena
        self._draft = draft
        self._shown: defaultdict[int, list[Json]] = defaultdict(list)
        # Each of the users' bots gets its own seed with its first move, so that its games repeat.
        self._seeds = {
            bot: f"{arena.plan.seed}/{number}" + "'" * place
            for place, bot in enumerate(arena.plan.own_bots)
        }
        self.events = ruleset_events(draft.records)
        self.moves: list[tuple[int, Action]] = []

    def move(self, seat: int, bot: str) -> None:
        draft, before = self._draft, len(self._draft.records)
        table = draft.table
        if is_bot(bot):
            events = self.events if play.must_search(table, seat) else ()
            self._make(seat, play.bot_action(table, seat, draft.seed, events))
        else:
            chosen = self._ask(seat, bot)
            try:
                self._make(seat, table.ruleset.read_action(chosen))
            except Refusal as refusal:
                raise BotError(f"chose {chosen!r:.200}. {refusal}") from None
        self.events += ruleset_events(draft.records[before:])

    def _make(self, seat: int, action: Action) -> None:
        self._draft.append(play.bot_move(self._draft.table, seat, self._draft.seed, action))
        self.moves.append((seat, action))

    def _ask(self, seat: int, name: str) -> object:
        table, shown, bot = self._draft.table, self._shown[seat], self._arena.bot(name)
        if bot.wants_events:
            shown += as_json([table.ruleset.redact(it, seat) for it in self.events[len(shown) :]])
        return bot.choose(
            game_for(table, seat, {}),
            shown,
            lambda seconds: seconds > self._arena.move_seconds,
            self._seeds.pop(name, None),
        )
