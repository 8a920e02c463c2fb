"""Offline play in the JSON shapes of the HTTP API. docs/self-play.md is the manual."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import as_json
from tailcut_domain.playout import Playout
from tailcut_domain.refusal import Refusal, invalid, require_turn
from tailcut_domain.registry import RULESETS
from tailcut_domain.resuming import resumed, sampled
from tailcut_domain.seats import Viewer

Json = dict[str, Any]


class Match:
    """A game of Snoozer or Dragon's Tail that is played in Python, with no server.

    A new match has been dealt and waits for its first move. The seed is any text, and gives the
    same deals as a server's practice game with that seed.
    """

    def __init__(
        self, ruleset: str, seats: int, *, seed: str, options: Mapping[str, object] | None = None
    ) -> None:
        if type(seats) is not int:
            raise invalid("Give the seats as a number, such as 4.")
        self._playout = Playout(RULESETS.find(ruleset), seats, options or {}, _chance("", seed))

    @classmethod
    def sample(cls, game: Mapping[str, Any], events: Sequence[Json] | Json, *, seed: str) -> Self:
        """Return a match that looks the same to the game's viewer, with all else redrawn."""
        # The prefix keeps even the real game's seed from giving the real game's shuffles.
        return cls._of(sampled(game, events, _chance("sample/", seed)))

    @classmethod
    def from_export(cls, export: Mapping[str, Any], version: int | None = None) -> Self:
        """Resume a real game at the first decision after record `version`, or at its end."""
        return cls._of(resumed(export, version))

    @classmethod
    def _of(cls, playout: Playout) -> Self:
        match = cls.__new__(cls)
        match._playout = playout
        return match

    @property
    def turn(self) -> list[int]:
        """The seats that the game is waiting for: empty exactly when the game has ended."""
        return list(self._playout.turn)

    @property
    def outcome(self) -> Json | None:
        """The game's `winners` and `reason`, or None until the game has ended."""
        outcome: Json | None = as_json(self._playout.outcome)
        return outcome

    def game(self, viewer: Viewer = "spectator") -> Json:
        """Return the game as a seat, `"spectator"` or `"all"` sees it."""
        self._require_viewer(viewer)
        playout = self._playout
        rules, state, turn = playout.ruleset, playout.state, playout.turn
        you = viewer if isinstance(viewer, int) else None
        game: Json = as_json(
            {
                "ruleset": rules.name,
                "options": playout.options,
                "status": "playing" if turn else "finished",
                "you": you,
                "turn": turn,
                "legal_actions": () if you is None else rules.legal(state, you),
                "anytime_actions": () if you is None else rules.anytime(state, you),
                "view": rules.view(state, viewer),
                "outcome": playout.outcome,
            }
        )
        return game

    def events(self, viewer: Viewer = "spectator", *, after: int = 0) -> list[Json]:
        """Return the game's events as the viewer sees them, skipping the first `after`."""
        self._require_viewer(viewer)
        if type(after) is not int:
            raise invalid("Give `after` as a number of events.")
        redact = self._playout.ruleset.redact
        events: list[Json] = as_json(
            [redact(event, viewer) for event in self._playout.events[after:]]
        )
        return events

    def act(self, seat: int, action: Mapping[str, object]) -> None:
        """Make a seat's move, or raise a Refusal and change nothing."""
        typed = self._playout.ruleset.read_action(action)
        self._require_live_seat(seat)
        self._playout.act(seat, typed)

    def bot_action(self, seat: int, bot: str | None = None) -> Json:
        """Return the action that a built-in bot (by default the heuristic) would take now."""
        rules = self._playout.ruleset
        if bot is not None and bot not in rules.bots:
            raise invalid(f"{rules.title} has no bot {bot!r}. Choose {', '.join(rules.bots)}.")
        self._require_live_seat(seat)
        require_turn(seat, self._playout.turn)
        action: Json = as_json(self._playout.ask(bot or rules.default_bot, seat))
        return action

    def copy(self) -> "Match":
        """Return a copy of the game at this moment, which can be played on separately."""
        twin = copy.copy(self)
        twin._playout = copy.copy(self._playout)
        return twin

    def _is_seat(self, seat: object) -> bool:
        return type(seat) is int and 0 <= seat < self._playout.seats

    def _require_viewer(self, viewer: Viewer) -> None:
        if not self._is_seat(viewer) and viewer not in ("spectator", "all"):
            last = self._playout.seats - 1
            raise invalid(f"The viewer is a seat from 0 to {last}, spectator or all.")

    def _require_live_seat(self, seat: int) -> None:
        if not self._is_seat(seat):
            raise invalid(f"A seat is an int from 0 to {self._playout.seats - 1}.")
        if self._playout.outcome:
            raise Refusal("game_over", "This game has ended. Start another Match.")


def _chance(prefix: str, seed: str) -> Chance:
    if not isinstance(seed, str):
        raise invalid("Give the seed as text, such as str(7).")
    return Chance(practice_seed(prefix + seed))
