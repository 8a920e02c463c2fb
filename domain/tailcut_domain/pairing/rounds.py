"""Pairing a tournament's next round."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

from tailcut_domain.chance import Chance, Dice
from tailcut_domain.messages import Options
from tailcut_domain.pairing.opponents import Meetings, Tables, mix
from tailcut_domain.pairing.partners import fix_partners, plan_partners
from tailcut_domain.pairing.whist import whist_rounds
from tailcut_domain.ruleset import AnyRuleset

MOST_ROUNDS = 30

_SMALL_FIELD = 16
_STEPS = 24_000
"""The most swaps that are tried for one draw, which bounds its time."""
_STEPS_PER_SEAT = 100

Entry = Sequence[str]
"""The players who are drawn as one: a single player, or fixed partners less any who withdrew."""
Sides = Sequence[Sequence[int]]


class Pairing(NamedTuple):
    """The seating for a tournament's round: each table's players by seat, and who sits out."""

    tables: Sequence[Sequence[str | None]]
    """Each table's players by seat, with None for a fixed partner who has withdrawn."""
    byes: Sequence[str]

    @property
    def players(self) -> set[str]:
        return {*filter(None, chain(*self.tables)), *self.byes}


def sides_of(ruleset: AnyRuleset, options: Options, seats: int) -> Sides:
    """Return the seats of each partnership, or each seat alone if none is known before the deal."""
    sides = [side.seats for side in ruleset.sides(ruleset.initial(options, seats))]
    if 2 * len(sides) == seats and all(len(side) == 2 for side in sides):
        return sides
    return [(seat,) for seat in range(seats)]


def without(entries: Sequence[Entry], gone: Container[str]) -> list[list[str]]:
    """Return the entries that are left once some players have gone."""
    return [left for entry in entries if (left := [it for it in entry if it not in gone])]


class Draw(NamedTuple):
    """What a tournament's pairings follow from, beside its entrants and its earlier rounds."""

    seed: bytes
    sides: Sides
    rounds: int
    fixed_partners: bool

    @property
    def rotates(self) -> bool:
        """Whether players have partners, and get a new one in each round."""
        return len(self.sides[0]) == 2 and not self.fixed_partners

    @property
    def entries_per_table(self) -> int:
        return len(self.sides) * (2 if self.rotates else 1)

    def entries(self, wishes: Mapping[str, str | None]) -> list[list[str]]:
        """Return the entries at the start, given the partner whom each player has asked for."""
        return fix_partners(wishes, self.seed) if self.fixed_partners else [[it] for it in wishes]

    def next_round(self, entries: Sequence[Entry], past: Sequence[Pairing]) -> Pairing:
        """Pair the round after `past`. The order of the entries plays no part.

        A small field could run out of new partners if it were paired a round at a time. So all its
        remaining rounds are planned together, from the round since which it has been the same.
        """
        players, first, last = set(chain(*entries)), len(past), len(past) + 1
        if len(players) <= max(_SMALL_FIELD, 2 * self.rounds + 4):
            while first and past[first - 1].players == players:
                first -= 1
            last = self.rounds
        dice = Chance(self.seed).dice(f"round/{first + 1}")
        field = dice.shuffle(sorted(map(sorted, entries)))
        playing = _who_plays(field, past[:first], last - first, self.entries_per_table)
        tables = self._plan(playing, self._meetings(field, past[:first]), dice)[len(past) - first]
        seating = Chance(self.seed).dice(f"seats/{len(past) + 1}")
        seated = [self._seat(table, field, seating) for table in tables]
        return Pairing(seated, sorted(players.difference(*seated)))

    def _meetings(self, field: Sequence[Entry], past: Sequence[Pairing]) -> Meetings:
        """Count who has met whom, by their entries' places in the field."""
        place = {player: number for number, entry in enumerate(field) for player in entry}
        meetings = Meetings.none(len(field))
        for table in chain(*(pairing.tables for pairing in past)):
            sides = [
                {place[it] for seat in side if (it := table[seat]) in place} for side in self.sides
            ]
            for one, other in chain(*(combinations(side, 2) for side in sides)):
                meetings.add(meetings.partners, one, other, 1)
            for one, other in chain(*(product(*two) for two in combinations(sides, 2))):
                meetings.add(meetings.opponents, one, other, 1)
        return meetings

    def _plan(self, playing: list[list[int]], meetings: Meetings, dice: Dice) -> list[Tables]:
        """Plan the rounds in stretches, each as long as partners can go without a repeat."""
        plan: list[Tables] = []
        while remaining := playing[len(plan) :]:
            tries = self._tries(remaining, meetings, dice, _STEPS // len(playing))
            stretch, meetings = min(tries, key=lambda it: (-len(it[0]), it[1].repeats))
            plan += stretch
        return plan

    def _tries(
        self, playing: list[list[int]], meetings: Meetings, dice: Dice, steps_per_round: int
    ) -> Iterator[tuple[list[Tables], Meetings]]:
        """Yield ways to play the next stretch, each with the meetings that it leads to."""
        if self.rotates and not any(meetings.repeats):
            design = whist_rounds(len(meetings.partners))[: len(playing)]
            seated = [sorted(chain(*chain(*tables))) for tables in design]
            if design and seated == [sorted(entries) for entries in playing[: len(design)]]:
                mix(design, after := meetings.copy(), dice, steps=0)
                yield design, after
        spent = 0
        while True:
            stretch = self._stretch(playing, meetings, dice)
            steps = min(steps_per_round, _STEPS_PER_SEAT * len(playing[0]))
            is_best = mix(stretch, after := meetings.copy(), dice, steps * len(stretch))
            yield stretch, after
            if is_best or (spent := spent + steps) >= steps_per_round:
                return

    def _stretch(self, playing: list[list[int]], meetings: Meetings, dice: Dice) -> list[Tables]:
        """Return the first of some rounds, or all, with sides that meet at random."""
        if self.rotates:
            rounds = plan_partners(playing, meetings.partners, dice)
        else:
            rounds = [[[entry] for entry in entries] for entries in playing]
        size = len(self.sides)
        return [
            [list(sides[start : start + size]) for start in range(0, len(sides), size)]
            for sides in map(dice.shuffle, rounds)
        ]

    def _seat(self, table: list[list[int]], field: Sequence[Entry], dice: Dice) -> list[str | None]:
        players: dict[int, str] = {}
        for seats, side in zip(self.sides, dice.shuffle(table), strict=True):
            names = [player for entry in side for player in field[entry]]
            players.update(zip(dice.shuffle(seats), names, strict=False))
        return [players.get(seat) for seat in range(sum(map(len, self.sides)))]


def _who_plays(
    field: Sequence[Entry], past: Sequence[Pairing], rounds: int, per_table: int
) -> list[list[int]]:
    """Return the entries that play in each round. Those who have played the most sit out."""
    games = Counter(player for pairing in past for player in chain(*pairing.tables))
    rested = {player: number for number, it in enumerate(past, 1) for player in it.byes}
    played = [max(games[player] for player in entry) for entry in field]
    last_bye = [max(rested.get(player, 0) for player in entry) for entry in field]
    byes, playing = len(field) % per_table, []
    for number in range(len(past) + 1, len(past) + rounds + 1):
        order = sorted(range(len(field)), key=lambda entry: (-played[entry], last_bye[entry]))
        for entry in order[:byes]:
            last_bye[entry] = number
        for entry in order[byes:]:
            played[entry] += 1
        playing.append(order[byes:])
    return playing
