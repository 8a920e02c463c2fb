"""Choosing partners: new ones for each round, or fixed ones for a whole tournament."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from tailcut_domain.chance import Chance, Dice

Counts = list[list[int]]
"""How often each two entries have met, by their places in the field."""
Pairs = list[list[int]]

_TRIES = 4
_STEPS_PER_PAIR = 40


def fix_partners(wishes: Mapping[str, str | None], seed: bytes) -> list[list[str]]:
    """Pair players for good, given whom each has asked for. One of an odd number is left out.

    Two who ask for each other come first, then one who asks for a player with no wish, and the
    rest are paired by lot.
    """
    free = dict.fromkeys(Chance(seed).dice("partners").shuffle(sorted(wishes)))
    pairs = []
    for is_mutual in (True, False):
        for player in list(free):
            wanted = wishes[player] or ""
            answer = player if is_mutual else None
            if player in free and wanted in free and wishes[wanted] == answer:
                pairs.append([player, wanted])
                del free[player], free[wanted]
    rest = list(free)
    return pairs + [rest[start : start + 2] for start in range(0, len(rest) - 1, 2)]


def plan_partners(playing: Sequence[Sequence[int]], before: Counts, dice: Dice) -> list[Pairs]:
    """Give partners for as many of the first rounds as can do with the fewest repeats.

    `playing` has each round's players. Two are partners for a second time only if not one more
    round can be found without that, and likewise for a third time.
    """
    for most in count(1):
        for rounds in range(_most_rounds(playing, before, most), 0, -1):
            for _ in range(_TRIES):
                if plan := _climb(playing[:rounds], before, most, dice):
                    return plan
    raise AssertionError("With a high enough limit, any partners will do.")


def _most_rounds(playing: Sequence[Sequence[int]], before: Counts, most: int) -> int:
    """Return how many rounds can pass at best, with no partners together over `most` times."""
    games = Counter[int]()
    for number, players in enumerate(playing):
        games.update(players)
        for player in players:
            choices = sum(before[player][other] < most for other in games if other != player)
            if games[player] > choices:
                return number
    return len(playing)


def _climb(
    playing: Sequence[Sequence[int]], before: Counts, most: int, dice: Dice
) -> list[Pairs] | None:
    """Find partners for all the rounds, no two together twice in them, or give up.

    This is Dinitz and Stinson's hill-climbing for one-factorisations: each step makes one pair,
    and breaks at most one.
    """
    partners: list[dict[int, int]] = [{} for _ in playing]
    round_of: dict[tuple[int, int], int] = {}
    single = [list(players) for players in playing]

    def part(number: int, one: int) -> None:
        other = partners[number].pop(one)
        del partners[number][other], round_of[one, other], round_of[other, one]
        single[number] += one, other

    for _ in range(_STEPS_PER_PAIR * sum(map(len, playing)) // 2):
        if not (unfinished := [number for number, it in enumerate(single) if it]):
            return [[[*pair] for pair in it.items() if pair[0] < pair[1]] for it in partners]
        one = dice.pick(single[number := dice.pick(unfinished)])
        had = before[one]
        allowed = [it for it in playing[number] if it != one and had[it] < most]
        unused = [it for it in allowed if (one, it) not in round_of]
        alone = [it for it in allowed if it not in partners[number]]
        if not (choices := [it for it in alone if (one, it) not in round_of] or unused + alone):
            continue
        other = min(dice.pick(choices), dice.pick(choices), key=had.__getitem__)
        if other in partners[number]:
            part(number, other)
        if (one, other) in round_of:
            part(round_of[one, other], one)
        for player, partner in ((one, other), (other, one)):
            partners[number][player], round_of[player, partner] = partner, number
            single[number].remove(player)
    return None
