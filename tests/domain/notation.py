"""Given, when and then, in card notation.

Cards are written `AS TH JK`, and one pile per seat as `AS TH / 2C / -`, where `-` is an empty one.
A move is `SEAT ACTION VALUES`, as in `2 bid 15`, `0 grow JK KS` or `1 give 3C 0`.
An event is its name and then its fields, as in `TailCut 1 9H 4C`.
"""

import msgspec
import pytest

from tailcut_domain.chance import Chance
from tailcut_domain.playout import Playout
from tailcut_domain.refusal import Refusal

CHANCE = Chance(bytes(32))


def cards(text):
    return tuple(card for card in text.split() if card != "-")


def piles(text):
    return tuple(map(cards, text.split("/")))


def written(value):
    """An action or an event in the notation."""
    if isinstance(value, msgspec.Struct):
        fields = map(written, msgspec.structs.astuple(value))
        return " ".join([value.__struct_config__.tag, *fields])
    if isinstance(value, tuple):
        nested = value and isinstance(value[0], tuple)
        return (" / " if nested else " ").join(map(written, value)) or "-"
    return str(value)


def read_move(ruleset, text):
    seat, tag, *words = text.split()
    kind = next(kind for kind in ruleset.actions if kind.__struct_config__.tag == tag)
    values = [int(word) if word.isdigit() else word for word in words]
    return int(seat), kind(tuple(values)) if kind.__struct_fields__ == ("cards",) else kind(*values)


class Scene(Playout):
    """A game whose state has been set by hand."""

    def __init__(self, ruleset, seats, options, **state):
        super().__init__(ruleset, seats, options, CHANCE)
        self.state = msgspec.structs.replace(ruleset.initial(self.options, seats), **state)
        self.turn, self.events = ruleset.turn(self.state), []

    def when(self, moves):
        """Make the moves, which are separated by commas, and remember only their events."""
        self.events = []
        for move in moves.split(","):
            self.act(*read_move(self.ruleset, move))
        return self

    def then(self, *events):
        """These were the first of the events."""
        assert list(map(written, self.events[: len(events)])) == list(events)
        return self

    def last(self, name):
        return [event for event in self.events if type(event).__name__ == name][-1]

    def legal(self, seat):
        return sorted(map(written, self.ruleset.legal(self.state, seat)))

    def refused(self, move):
        with pytest.raises(Refusal) as caught:
            self.act(*read_move(self.ruleset, move))
        return caught.value

    def refusal(self, move):
        """The rule, or else the code, by which the move is refused."""
        refused = self.refused(move)
        return refused.rule or refused.code

    def view(self, viewer="all"):
        return self.ruleset.view(self.state, viewer)

    def told(self, viewer):
        return [written(self.ruleset.redact(event, viewer)) for event in self.events]

    @property
    def result(self):
        return self.outcome and (list(self.outcome.winners), self.outcome.reason)
