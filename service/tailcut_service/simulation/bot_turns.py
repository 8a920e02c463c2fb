"""What an online bot does each time that it looks at one of its games."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct

from tailcut_domain import Match, Refusal
from tailcut_domain.messages import as_json
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_projections.player_record import LEAVE
from tailcut_service.remote.client import Refused, Remote
from tailcut_service.simulation.bot_records import Queued, RecordKeeper
from tailcut_service.simulation.own_bots import BotError, IsOverdue, Json, OwnBot, Report

Involvement = Literal["invited", "waiting", "playing", "finished", "gone"]

_OF_THE_TABLE = {kind.__name__ for kind in TABLE_EVENTS}
_SHARE_OF_A_TURN = 0.9
"""How much of its own turn a call may take. The rest is for the heuristic bot's move."""
_HURRIED_SECONDS = 10
"""The least time that a call is left by another game's clock, which a stranger may have set."""


class Visit(NamedTuple):
    """Where a game stood once the bot had done all that the game was waiting for."""

    game: str
    involvement: Involvement
    won: bool = False
    moved: bool = False


class _Record(Struct):
    version: int
    event: Json


class _Records(Struct):
    items: list[_Record]


class BuiltInBot:
    """A built-in bot that plays from a client's seat. With no name, it is the default bot."""

    wants_events = True

    def __init__(self, name: str | None = None) -> None:
        self._name = name

    def choose(self, game: Json, events: Sequence[Json], is_overdue: IsOverdue) -> object:
        """Return the bot's action. The work is bounded, so the call is never cut off."""
        return Match.sample(game, events, seed=game["hash"]).bot_action(game["you"], self._name)


Bot = OwnBot | BuiltInBot


class Visitor:
    """The part of an online bot that joins tables, moves at them and leaves them.

    Any number of threads may share a visitor, but only one at a time may visit each game. The
    bot gets one call at a time, and a call that would cost a turn is cut off.
    """

    def __init__(
        self,
        remote: Remote,
        me: str,
        bot: Bot,
        complain: Report,
        keeper: RecordKeeper,
        tournament: str | None = None,
    ) -> None:
        """Set up the visitor. With `tournament`, it takes no invitation but that tournament's."""
        self._tournament = tournament
        self._keeper = keeper
        self._remote = remote
        self._me = me
        self._bot = bot
        self._complain = complain
        self._thinking = threading.Lock()  # Nobody's function should have to be thread-safe.
        self._turn_seconds: dict[str, int] = {}
        """The length of a turn in each game that is waiting for the bot's move."""
        self._seating = threading.Lock()
        self._is_leaving = False
        self._seen: dict[str, tuple[int, list[Json]]] = {}
        """For each game, the last version that was read and the events up to that version."""

    def visit(self, game_id: str, *, accept: bool) -> Visit:
        """Do all that a game is waiting for from the bot. `accept` allows joining it if invited."""
        path = f"/games/{game_id}"
        game: Json | None = None
        moved = False
        while True:
            try:
                game = game or self._remote.get(path, Json)
                involvement = self._involvement(game)
                if involvement in ("waiting", "playing"):
                    self._keeper.see(game)
                if involvement == "playing":
                    self._keeper.check_start(game)
                if involvement == "invited" and accept:
                    with self._seating:
                        if self._is_leaving:
                            break
                        game = self._keeper.join(game)
                elif involvement == "playing" and game["seats"][game["you"]]["control"] == "bot":
                    game = self._remote.post(f"{path}/join", Json, {})
                elif involvement == "playing" and game["legal_actions"]:
                    game, moved = self._move(game), True
                else:
                    break
            except Refused as refused:
                if refused.code in ("stale_version", "game_over"):
                    game = None
                    continue
                if refused.status == 401:
                    raise
                self._complain(BotError(f"has left {game_id} alone. {refused}"))
                return Visit(game_id, "gone")
        if involvement in ("finished", "gone"):
            self._seen.pop(game_id, None)
            self._keeper.close(game)
        won = involvement == "finished" and game["you"] in game["outcome"]["winners"]
        return Visit(game_id, involvement, won, moved)

    def queue(self, table: Json) -> Queued:
        """Sit down at a matchmade table of this kind."""
        return self._keeper.queue(table)

    def stop_joining(self) -> None:
        """Accept no more invitations, and wait for a join that is under way."""
        with self._seating:
            self._is_leaving = True

    def leave_if_waiting(self, game_id: str, *, is_queue: bool) -> None:
        """Free the bot's seat at a table that has not started, if a later run can get it back.

        That holds for a matchmaking queue, and for a seat that is reserved for the bot.
        """
        while True:
            game = self._remote.get(f"/games/{game_id}", Json)
            if self._involvement(game) != "waiting":
                return
            if not (is_queue or game["seats"][game["you"]]["reserved_for"] == self._me):
                return
            try:
                # Without the version, this could give up a game that has just started.
                leave = partial(
                    self._remote.post, f"/games/{game_id}/leave", Json, {}, game["version"]
                )
                self._keeper.send(game, {"type": LEAVE}, leave)
                return
            except Refused as refused:
                if refused.code not in ("stale_version", "game_over"):
                    raise

    def _involvement(self, game: Json) -> Involvement:
        if game["you"] is None:
            invited = any(seat["reserved_for"] == self._me for seat in game["seats"])
            is_wanted = self._tournament in (None, game.get("tournament"))
            return "invited" if invited and is_wanted and not game["outcome"] else "gone"
        if game["status"] == "cancelled" or game["seats"][game["you"]]["left"]:
            return "gone"
        involvement: Involvement = game["status"]
        return involvement

    def _move(self, game: Json) -> Json:
        """Make one move. Others are waiting, so if the bot fails, the default bot makes it."""
        try:
            return self._move_by(self._bot, game)
        except BotError as error:
            where = f"in {game['id']}, at version {game['version']},"
            self._complain(BotError(f"{where} {error.what}", error.trace))
            return self._move_by(BuiltInBot(), game)

    def _move_by(self, bot: Bot, game: Json) -> Json:
        path, version = f"/games/{game['id']}/actions", game["version"]
        events = self._events(game["id"], version) if bot.wants_events else []
        self._turn_seconds[game["id"]] = game["turn_seconds"]
        try:
            with self._thinking if bot is self._bot else nullcontext():
                chosen = bot.choose(game, events, partial(self._is_overdue, game["id"]))
        finally:
            del self._turn_seconds[game["id"]]
        try:
            action = as_json(RULESETS.find(game["ruleset"]).read_action(chosen))
            post = partial(self._remote.post, path, Json, chosen, if_match=version)
            return self._keeper.send(game, action, post)
        except (Refusal, Refused) as refusal:
            if refusal.code not in ("invalid_request", "illegal_action"):
                raise
            raise BotError(f"chose {chosen!r:.200}. {refusal.detail}") from None

    def _is_overdue(self, game_id: str, seconds: float) -> bool:
        """Return whether a call has used up its turn, or half a turn while other games wait."""
        others = self._turn_seconds.copy()
        own = others.pop(game_id)
        shared = (min(own / 2, max(it / 2, _HURRIED_SECONDS)) for it in others.values())
        return seconds > min(shared, default=own * _SHARE_OF_A_TURN)

    def _events(self, game_id: str, version: int) -> list[Json]:
        """Return the ruleset's events up to a version, in the form in which a Match gives them."""
        reached, events = self._seen.get(game_id, (0, []))
        while reached < version:
            query = {"after": reached, "limit": min(version - reached, 1_000)}
            records = self._remote.get(f"/games/{game_id}/events", _Records, query).items
            events += [it.event for it in records if it.event["type"] not in _OF_THE_TABLE]
            reached = records[-1].version
            self._seen[game_id] = reached, events
        return events
