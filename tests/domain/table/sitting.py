"""A table to test at, with a clock that the test moves."""

import pytest

from tailcut_domain import Refusal
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tests.domain.notation import written

START = "2026-01-01T00:00:00.000Z"
SEED = bytes(32)


class Sitting:
    """`host` creates the game. Each command gives the events that it led to, in notation."""

    def __init__(self, seats, ruleset="snoozer", **settings):
        rules = RULESETS.find(ruleset)
        settings = {"creator": "host", "seed": SEED, "now": START, "turn_seconds": 60, **settings}
        self.draft = Draft.new_game("g", rules, seats.split(), **settings)

    @classmethod
    def of_four(cls, ruleset="snoozer", **settings):
        """A started game, in which `p0` to `p3` sit."""
        sitting = cls("open open open open", ruleset, **settings)
        for seat in range(4):
            sitting.join(f"p{seat}")
        return sitting

    @property
    def table(self):
        return self.draft.table

    def join(self, player, seat=None, entropy=""):
        return self.record(seating.join(self.table, player, seat, entropy))

    def leave(self, player):
        return self.record(seating.leave(self.table, player))

    def start(self, player="host"):
        return self.record(seating.start(self.table, player))

    def cancel(self, player="host"):
        return self.record(seating.cancel(self.table, player, SEED))

    def act(self, seat, action=None):
        """By default, the first legal action."""
        action = action or self.table.ruleset.legal(self.table.state, seat)[0]
        return self.record(play.act(self.table, seat, action, self.draft.seed))

    def wait(self, seconds):
        before = len(self.draft.records)
        self.draft.now = later(self.draft.now, seconds)
        self.draft.run_clock()
        return self._since(before)

    def play_until(self, reached):
        while not reached(self.table):
            self.act(self.table.turn[0])

    def record(self, events):
        before = len(self.draft.records)
        self.draft.append(events)
        return self._since(before)

    def _since(self, count):
        return [written(record.event).strip() for record in self.draft.records[count:]]


def refused(command, *arguments, **named):
    with pytest.raises(Refusal) as refusal:
        command(*arguments, **named)
    return refusal.value.rule or refusal.value.code
