"""A bot's many games on a server: which to begin, which need a look, and when to stop."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

from msgspec import Struct

from tailcut_projections.notices import NO_GAME, Notice
from tailcut_service.remote.client import Remote
from tailcut_service.simulation.bot_records import KEEP_SECONDS, Queued
from tailcut_service.simulation.bot_turns import Involvement, Visit, Visitor
from tailcut_service.simulation.own_bots import Json

_THREADS = 8
_PAGE = 1_000
_ASK_AGAIN_SECONDS = KEEP_SECONDS / 4
_QUIET_SECONDS = 120.0
"""The silence after which a game takes up no room, so that a stranger's idle tables block none."""
_FAREWELL_SECONDS = 5
"""How long a bot that is stopping keeps trying a server that is away."""


class Appetite(NamedTuple):
    """How many games an online bot wants, and of what kind."""

    games: int | None
    """The number of games to finish, or None to play without end."""
    at_once: int
    match: Json | None
    """The request to send to matchmaking, or None to wait for invitations only."""
    tournament: str | None = None
    """The id of a tournament to enter, at whose end the bot wants no more games."""
    partner: str | None = None


class _Notices(Struct):
    items: list[Notice]


class OnlineBot:
    """A player's games on one server, which `tailcut bot` plays through a Visitor.

    The thread that calls `play` keeps the books. Other threads follow the player's notices and
    visit the games, and report to it. However play ends, the bot leaves the tables that have not
    started, so that nobody is given a game against an absent player.
    """

    def __init__(self, remote: Remote, visitor: Visitor, appetite: Appetite) -> None:
        self._remote = remote
        self._visitor = visitor
        self._appetite = appetite
        self._work: SimpleQueue[Callable[[], Visit]] = SimpleQueue()
        self._news: SimpleQueue[Visit | Notice | BaseException] = SimpleQueue()
        self._games: dict[str, Involvement] = {}
        self._visiting: dict[str, bool] = {}
        """For each game that is being visited, whether news has come since the visit began."""
        self._heard: dict[str, float] = {}
        self._queued: Queued | None = None
        self._asked_at = 0.0
        self._finished = 0
        self._is_out = False
        """Whether the bot's tournament is over, at least for the bot."""

    def play(self) -> Generator[Visit | Notice, None, None]:
        """Yield each game as it finishes, and the notice of each missed turn."""
        try:
            yield from self._play()
        finally:
            self._leave_waiting_tables()

    def stop(self) -> None:
        """Make `play` raise KeyboardInterrupt between requests. A signal handler may call this.

        Interrupted within a request, the bot could be queued at a table that it does not know of.
        """
        self._remote.timeout_seconds = _FAREWELL_SECONDS
        self._news.put(KeyboardInterrupt())

    def _leave_waiting_tables(self) -> None:
        self._remote.timeout_seconds = _FAREWELL_SECONDS
        self._visitor.stop_joining()
        for game, involvement in self._games.items():
            if involvement == "waiting":
                self._visitor.leave_if_waiting(game, is_queue=game == self._queued_at)

    def _play(self) -> Iterator[Visit | Notice]:
        after = self._resume()
        if tournament := self._appetite.tournament:  # Only now, so that its end cannot be missed.
            self._remote.post(
                f"/tournaments/{tournament}/join", Json, {"partner": self._appetite.partner}
            )
        for loop in (partial(self._follow, after), *[self._run_visits] * _THREADS):
            threading.Thread(target=self._reporting, args=(loop,), daemon=True).start()
        while self._begin_games() or self._visiting or "playing" in self._games.values():
            self._keep_seat()
            try:
                news = self._news.get(timeout=1)
            except Empty:
                continue
            match news:
                case BaseException():
                    raise news
                case Notice() if news.game == NO_GAME:
                    is_ours = news.tournament == self._appetite.tournament
                    self._is_out |= is_ours and news.type == "tournament_ended"
                case Notice() if news.type == "timed_out":
                    self._visit(news.game)
                    yield news
                case Notice() if news.type != "game_ended" or self._knows(news.game):
                    self._visit(news.game)
                case Visit() if self._note(news):
                    yield news

    @property
    def _seated(self) -> int:
        lately = time.monotonic() - _QUIET_SECONDS
        return sum(
            involvement != "invited" and self._heard[game] > lately
            for game, involvement in self._games.items()
        )

    @property
    def _queued_at(self) -> str | None:
        """The matchmade table at which the bot is waiting, if there is one."""
        game = self._queued and self._queued.game
        return game if self._games.get(game or "") == "waiting" else None

    def _keep_seat(self) -> None:
        """Ask again in time for the seat in the queue, and look whether the bot still has it."""
        is_due = time.monotonic() - self._asked_at >= _ASK_AGAIN_SECONDS
        if is_due and self._queued and self._queued_at:
            self._asked_at = time.monotonic()
            self._queued.ask_again()
            self._visit(self._queued.game)

    def _knows(self, game: str) -> bool:
        return game in self._games or game in self._visiting

    def _resume(self) -> int:
        """Visit the games that an earlier run left unfinished, and return the last notice's id."""
        unfinished: dict[str, None] = {}
        after = 0
        while notices := self._notices(after, wait=0):
            for notice in notices:
                unfinished[notice.game] = None
                if notice.type == "game_ended":
                    del unfinished[notice.game]
            after = notices[-1].id
        unfinished.pop(NO_GAME, None)
        for game in unfinished:
            self._visit(game)
        return after

    def _begin_games(self) -> bool:
        """Accept invitations and queue while there is room. Return whether more are wanted."""
        if self._is_out:
            return False
        games, at_once, match, *_ = self._appetite
        wanted = at_once if games is None else min(at_once, games - self._finished)
        if any(game not in self._games for game in self._visiting):
            return wanted > 0  # How much room there is depends on them.
        invitations = [it for it, involvement in self._games.items() if involvement == "invited"]
        for game in [it for it in invitations if it not in self._visiting][
            : max(0, wanted - self._seated)
        ]:
            self._games[game] = "waiting"
            self._visit(game, accept=True)
        if match and self._seated < wanted and not self._queued_at:
            self._queued, self._asked_at = self._visitor.queue(match), time.monotonic()
            self._games[self._queued.game] = "waiting"
            self._visit(self._queued.game)
        return wanted > 0

    def _visit(self, game: str, *, accept: bool = False) -> None:
        self._heard[game] = time.monotonic()
        is_under_way = game in self._visiting
        self._visiting[game] = is_under_way
        if not is_under_way:
            self._work.put(partial(self._visitor.visit, game, accept=accept))

    def _note(self, visit: Visit) -> bool:
        """Record a visit's result, and return whether one more game has finished."""
        has_news = self._visiting.pop(visit.game)
        if visit.involvement not in ("finished", "gone"):
            self._games[visit.game] = visit.involvement
            if has_news:
                self._visit(visit.game)
            return False
        del self._heard[visit.game]
        is_known = self._games.pop(visit.game, None) is not None
        counts = visit.involvement == "finished" and (is_known or visit.moved)
        self._finished += counts
        return counts

    def _reporting(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except (Exception, KeyboardInterrupt) as error:
            self._news.put(error)

    def _run_visits(self) -> None:
        while True:
            self._news.put(self._work.get()())

    def _follow(self, after: int) -> None:
        while True:
            for notice in self._notices(after, wait=30):
                self._news.put(notice)
                after = notice.id

    def _notices(self, after: int, wait: int) -> list[Notice]:
        query = {"after": after, "wait": wait, "limit": _PAGE}
        return self._remote.get("/me/notices", _Notices, query).items
