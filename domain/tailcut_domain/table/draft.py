"""Turning decisions into records."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count, islice
from typing import Self

import msgspec
from msgspec import UNSET

from tailcut_domain.chance import commitment
from tailcut_domain.messages import Event
from tailcut_domain.refusal import invalid
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table import clock, play
from tailcut_domain.table.events import GameCreated, PlayerJoined, Visibility
from tailcut_domain.table.forks import Inheritance
from tailcut_domain.table.notes import NO_NOTES, Notes
from tailcut_domain.table.records import Instant, Record, link
from tailcut_domain.table.seating import bot_id
from tailcut_domain.table.state import BOT_PREFIX, Table, evolve, initial, is_bot


class Draft:
    """Records that extend a game and are not yet stored, with the table that they lead to.

    A command appends its decided events, and then stores `records`. The draft chains each event and
    adds the automatic ones, so its table is always waiting for somebody or over.
    """

    __slots__ = ("now", "records", "seed", "table")

    def __init__(self, table: Table, seed: bytes, now: Instant) -> None:
        self.table = table
        self.seed = seed
        self.now = max(now, table.at)  # A record's time never decreases, though a clock may.
        self.records: list[Record] = []

    @classmethod
    def new_game(
        cls,
        game_id: str,
        ruleset: AnyRuleset,
        seats: Sequence[str],
        *,
        creator: str,
        seed: bytes,
        now: Instant,
        options: Mapping[str, object] | None = None,
        practice: bool = False,
        turn_seconds: int = clock.DEFAULT_TURN_SECONDS,
        visibility: Visibility = "public",
        notes: Notes = NO_NOTES,
        entropy: str = "",
        inherited: Inheritance | None = None,
    ) -> Self:
        """Draft a game's first records. A seat is `me`, `open`, a bot or a guest's player id."""
        settled = ruleset.settle_options(options or {}, len(seats))
        people = [
            creator if seat == "me" else seat for seat in seats if seat == "me" or reserves(seat)
        ]
        if len(set(people)) < len(people):
            raise invalid("A player holds at most one seat in a game.")
        setup = GameCreated(
            ruleset=ruleset.name,
            rules_version=ruleset.rules_version,
            options=msgspec.to_builtins(settled, order="sorted"),  # In stored key order.
            seats=len(seats),
            practice=practice,
            commitment=commitment(seed),
            creator=creator,
            reserved=tuple(seat if reserves(seat) else None for seat in seats),
            turn_seconds=turn_seconds,
            visibility=visibility,
            fork=inherited.fork if inherited else UNSET,
        )
        first = Record(1, now, setup, link(seed, game_id, 1, now, setup))
        draft = cls(initial(game_id, ruleset, first, notes), seed, now)
        draft.records.append(first)
        joins = [
            PlayerJoined(place, creator, entropy)
            if seat == "me"
            else PlayerJoined(place, _bot(ruleset, seat), "")
            for place, seat in enumerate(seats)
            if seat != "open" and not reserves(seat)
        ]
        draft.append([*inherited.events, *joins] if inherited else joins)
        return draft

    def append(self, events: Iterable[Event]) -> None:
        """Record the events, and then every automatic one that follows."""
        while True:
            for event in events:
                version = self.table.version + 1
                chained = link(self.seed, self.table.hash, version, self.now, event)
                record = Record(version, self.now, event, chained)
                self.table = evolve(self.table, record)
                self.records.append(record)
            if not (events := play.automatic(self.table, self.seed)):
                return

    def move_bots(self, most_moves: int | None = None) -> None:
        """Make up to `most_moves` bot moves, stopping at a person, a search or the game's end."""
        for _ in islice(count(), most_moves):
            seat = play.bot_in_turn(self.table)
            if seat is None or play.must_search(self.table, seat):
                return
            self.append(play.bot_move(self.table, seat, self.seed))

    def run_clock(self) -> None:
        """End the wait for players, or time out each awaited seat and finish its turn."""
        while events := clock.overdue(self.table, self.now, self.seed):
            self.append(events)
            while late := [seat for seat in self.table.turn if seat in self.table.timed_out]:
                self.append(play.bot_move(self.table, late[0], self.seed))


def reserves(seat: str) -> bool:
    """Tell whether a seat of a new game names a player, for whom the seat is then reserved."""
    return seat not in ("me", "open", "bot") and not is_bot(seat)


def _bot(ruleset: AnyRuleset, seat: str) -> str:
    return bot_id(ruleset, seat.removeprefix(BOT_PREFIX) if is_bot(seat) else None)
