"""What an online bot does each time that it looks at one of its games."""

import secrets
import threading
from collections.abc import Callable
from typing import Literal, NamedTuple

from msgspec import Struct

from tailcut_domain import Match, Refusal
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_service.remote.client import Refused, Remote
from tailcut_service.simulation.own_bots import BotError, Json, OwnBot

Involvement = Literal["invited", "waiting", "playing", "finished", "gone"]

_OF_THE_TABLE = {kind.__name__ for kind in TABLE_EVENTS}
_ENTROPY_BYTES = 16


class Visit(NamedTuple):
    game: str
    involvement: Involvement
    won: bool = False
    moved: bool = False


class _Record(Struct):
    version: int
    event: Json


class _Records(Struct):
    items: list[_Record]


def built_in(name: str | None) -> OwnBot:
    def choose(game: Json, events: list[Json]) -> Json:
        match = Match.sample(game, events, seed=game["hash"])
        return match.bot_action(game["you"], name)

    return OwnBot(choose, wants_events=True)


class Visitor:
    """Any number of threads may use it, but each game is visited by one at a time."""

    def __init__(
        self, remote: Remote, me: str, bot: OwnBot, complain: Callable[[BotError], None]
    ) -> None:
        self._remote = remote
        self._me = me
        self._bot = bot
        self._complain = complain
        self._thinking = threading.Lock()  # Nobody's function should have to be thread-safe.
        self._seen: dict[str, tuple[int, list[Json]]] = {}
        """Per game, a version and the events up to it."""

    def visit(self, game_id: str, *, accept: bool) -> Visit:
        """Do all that the game is waiting for."""
        path = f"/games/{game_id}"
        game: Json | None = None
        moved = False
        while True:
            try:
                game = game or self._remote.get(path, Json)
                involvement = self._involvement(game)
                if involvement == "invited" and accept:
                    game = self._join(path)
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
        won = involvement == "finished" and game["you"] in game["outcome"]["winners"]
        return Visit(game_id, involvement, won, moved)

    def _involvement(self, game: Json) -> Involvement:
        if game["you"] is None:
            invited = any(seat["reserved_for"] == self._me for seat in game["seats"])
            return "invited" if invited and not game["outcome"] else "gone"
        if game["status"] == "cancelled" or game["seats"][game["you"]]["left"]:
            return "gone"
        involvement: Involvement = game["status"]
        return involvement

    def _join(self, path: str) -> Json:
        entropy = secrets.token_hex(_ENTROPY_BYTES)
        return self._remote.post(f"{path}/join", Json, {"entropy": entropy})

    def _move(self, game: Json) -> Json:
        """Others are waiting, so if the bot fails, the default one moves for it this once."""
        try:
            return self._move_by(self._bot, game)
        except BotError as error:
            where = f"in {game['id']}, at version {game['version']},"
            self._complain(BotError(f"{where} {error.what}", error.trace))
            return self._move_by(built_in(None), game)

    def _move_by(self, bot: OwnBot, game: Json) -> Json:
        path, version = f"/games/{game['id']}/actions", game["version"]
        events = self._events(game["id"], version) if bot.wants_events else []
        with self._thinking:
            chosen = bot.choose(game, events)
        try:
            RULESETS.find(game["ruleset"]).read_action(chosen)
            return self._remote.post(path, Json, chosen, if_match=version)
        except (Refusal, Refused) as refusal:
            if refusal.code not in ("invalid_request", "illegal_action"):
                raise
            raise BotError(f"chose {chosen!r:.200}. {refusal.detail}") from None

    def _events(self, game_id: str, version: int) -> list[Json]:
        """As a Match gives them."""
        reached, events = self._seen.get(game_id, (0, []))
        while reached < version:
            query = {"after": reached, "limit": min(version - reached, 1_000)}
            records = self._remote.get(f"/games/{game_id}/events", _Records, query).items
            events += [it.event for it in records if it.event["type"] not in _OF_THE_TABLE]
            reached = records[-1].version
            self._seen[game_id] = reached, events
        return events
