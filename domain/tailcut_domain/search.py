"""Choosing a move by trying each in many games, each with the unseen cards drawn afresh."""

import math
from collections.abc import Callable, Sequence
from operator import sub
from typing import Any, NamedTuple

from msgspec.structs import replace

from tailcut_domain.chance import Dice
from tailcut_domain.messages import Action
from tailcut_domain.ruleset import Bot, Situation, Trials

BATCH = 8
_LEAST_TRIES = 6
_TRIES_TO_SEE_NO_DIFFERENCE = 24


class Estimate(NamedTuple):
    """The mean of some results, with its uncertainty."""

    value: float
    error: float
    """The standard error of `value`."""


def estimate(results: Sequence[float]) -> Estimate:
    mean = math.fsum(results) / len(results)
    variance = math.fsum([(it - mean) ** 2 for it in results]) / (len(results) - 1)
    return Estimate(mean, math.sqrt(variance / len(results)))


def estimates(trials: Trials, batches: int, has_time: Callable[[], bool]) -> list[Estimate]:
    """Estimate each legal action's value. Errors come from batches, as nearby tries are alike."""
    every = range(max(trials.courses) + 1)

    def batch() -> list[float]:
        results = zip(*(trials.run(every) for _ in range(BATCH)), strict=True)
        return [math.fsum(its) / BATCH for its in results]

    means = [batch(), batch()]
    while len(means) < batches and has_time():
        means.append(batch())
    by_course = list(map(estimate, zip(*means, strict=True)))
    return [by_course[course] for course in trials.courses]


def searching(
    set_up: Callable[[Situation[Any, Any], Dice], Trials],
    shortlist: Callable[[Situation[Any, Any]], Sequence[Action]] = lambda it: it.legal_actions,
) -> Bot[Any, Any]:
    """Return a bot that tries the actions of its `shortlist` in the trials that `set_up` makes."""

    def search(situation: Situation[Any, Any], dice: Dice) -> Action:
        if len(legal := shortlist(situation)) == 1:
            return legal[0]
        trials = set_up(replace(situation, legal_actions=legal), dice)
        return legal[trials.courses.index(_best_course(trials))]

    return search


def _best_course(trials: Trials) -> int:
    """Find the best course in heats that share the budget and each drop the worse half."""
    results: dict[int, list[float]] = {course: [] for course in sorted(set(trials.courses))}
    heats = (len(results) - 1).bit_length()
    for _ in range(heats):
        running = list(results)
        for _ in range(max(_LEAST_TRIES, trials.budget // (heats * len(running)))):
            for course, result in zip(running, trials.run(running), strict=True):
                results[course].append(result)
        if len(results[0]) >= _TRIES_TO_SEE_NO_DIFFERENCE and all(
            its == results[0] for its in results.values()
        ):
            return 0
        ranked = sorted(running[1:], key=lambda course: -math.fsum(results[course]))
        results = {it: results[it] for it in (0, *ranked[: len(running) // 2])}
    gains = {it: estimate(list(map(sub, results[it], results[0]))) for it in results if it}
    best = max(gains, key=gains.__getitem__, default=0)
    return best if best and gains[best].value > trials.doubt * gains[best].error else 0
