"""What a simulation plays, and which bot sits where in each of its games."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import Any, Self

import msgspec
from msgspec import Struct

from tailcut_domain.chance import practice_seed
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import RULESETS
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.seating import bot_id, join
from tailcut_domain.table.state import BOT_PREFIX, is_bot
from tailcut_service.runtime.clock import now
from tailcut_service.simulation.own_bots import is_own

_has_role = re.compile(r"[\w ]+=").match


class Plan(Struct, frozen=True, omit_defaults=True):
    """The settings that decide a simulation's games. A bot is a built-in id or a user's name."""

    ruleset: str
    options: dict[str, Any]
    seed: str
    by_seat: tuple[str, ...]
    by_role: dict[str, str]
    """The bot that is named for each role. It has that role's seats, whatever `by_seat` says."""
    turns: int = 1
    """How often each deal is played, with the bots moved on by a seat or a role each time."""

    @classmethod
    def settle(
        cls,
        name: str,
        seats: int,
        options: Mapping[str, object],
        bots: Sequence[str],
        seed: str,
        *,
        duplicate: bool = False,
    ) -> Self:
        """Check what a user asked for. `bots` repeat round the table, or each is `ROLE=NAME`."""
        ruleset = RULESETS.find(name)
        settled = msgspec.to_builtins(ruleset.settle_options(options, seats))
        if len(bots) > seats:
            raise invalid(f"That is {len(bots)} bots for {seats} seats.")
        pairs = [bot.partition("=") if _has_role(bot) else ("", "", bot) for bot in bots]
        chosen = [_bot(ruleset, bot) for _, _, bot in pairs]
        roles = [role for role, equals, _ in pairs if equals]
        by_seat = tuple(islice(cycle(chosen if chosen and not roles else [bot_id(ruleset)]), seats))
        by_role = dict(zip(roles, chosen, strict=False))
        if roles and len(by_role) < len(bots):
            raise invalid("Name the bots by seat or by role, not both, and each role once.")
        known = ruleset.roles
        for role in by_role.keys() - known:
            choices = f"Its roles: {', '.join(known)}." if known else "Name its bots by seat."
            raise invalid(f"{ruleset.title} has no role {role[:40]!r}. {choices}")
        ring = tuple(by_role.get(role, by_seat[0]) for role in known) if by_role else by_seat
        turns = len({_moved(ring, by) for by in range(len(ring))}) if duplicate else 1
        return cls(name, settled, seed, by_seat, by_role, turns)

    @property
    def bots(self) -> list[str]:
        return list(dict.fromkeys((*self.by_role.values(), *self.by_seat)))

    @property
    def own_bots(self) -> list[str]:
        return [bot for bot in self.bots if not is_bot(bot)]

    def seating(self, number: int) -> Sequence[str]:
        """Return each seat's bot. Games count from 0, and the games of a deal follow each other."""
        turn = number % self.turns
        if not self.by_role:
            return _moved(self.by_seat, turn)
        # Roles are drawn, so a trial deal shows where each role's bot must sit.
        table = self.deal(number, ["bot"] * len(self.by_seat)).table
        roles = table.ruleset.roles
        bots = _moved(tuple(self.by_role.get(role, self.by_seat[0]) for role in roles), turn)
        sides = table.ruleset.sides(table.state)
        role_of = {seat: side.role or "" for side in sides for seat in side.seats}
        return [bots[roles.index(role_of[seat])] for seat in range(len(self.by_seat))]

    def deal(self, number: int, seats: Sequence[str], game_id: str = "") -> Draft:
        """Return a game that is ready for its first move, with a bot or a player in each seat.

        The cards depend on no other game, and not on who is seated.
        """
        draft = Draft.new_game(
            game_id,
            RULESETS.find(self.ruleset),
            seats,
            creator=seats[0],
            seed=practice_seed(f"simulate/{self.seed}/{number // self.turns}"),
            now=now(),
            options=self.options,
            notes=Notes(imported=True),
        )
        for player in filter(reserves, seats):
            draft.append(join(draft.table, player, None, ""))
        return draft


def _moved(ring: tuple[str, ...], by: int) -> tuple[str, ...]:
    return ring[len(ring) - by :] + ring[: len(ring) - by]


def _bot(ruleset: AnyRuleset, name: str) -> str:
    if is_own(name):
        return name
    try:
        return bot_id(ruleset, None if name == "bot" else name.removeprefix(BOT_PREFIX))
    except Refusal as refusal:
        raise invalid(f"{refusal.detail} One of your own is FILE.py:FUNCTION.") from None
