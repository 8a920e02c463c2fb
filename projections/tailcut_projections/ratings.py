"""Ratings: openskill's Plackett-Luce model, applied to one finished game after another."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from operator import sub

from msgspec import Struct
from openskill.models import PlackettLuce

from tailcut_domain.messages import Side
from tailcut_domain.table.state import is_bot
from tailcut_projections.rated import rated_table
from tailcut_projections.stats.finished import FinishedGame

PROVISIONAL_GAMES = 10

_MODEL = PlackettLuce()
_SIGMAS = 3
_BOT_MU = {
    ("snoozer", "bot:random"): -8.0,
    ("snoozer", "bot:search"): 30.0,
    ("dragons_tail", "bot:random"): 11.5,
    ("dragons_tail", "bot:search"): 27.0,
}
"""Bots' skills, measured against the heuristic, which anchors each scale at a newcomer's `mu`."""
_LEAST_MOVES = 4
_LEAST_MOVES_BEFORE_SURRENDER = 15


class Skill(Struct, frozen=True, gc=False):
    """An estimate of a player's skill, `mu`, and its uncertainty, `sigma`."""

    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def rating(self) -> float:
        """The skill that the player almost surely has, so that a lucky start tops no table."""
        return self.mu - _SIGMAS * self.sigma


NEWCOMER = Skill()


def bot_skill(ruleset: str, bot: str) -> Skill:
    """Return a built-in bot's skill, which is fixed so that one bot can hold several seats."""
    return Skill(mu=_BOT_MU.get((ruleset, bot), NEWCOMER.mu), sigma=1.0)


def rate(game: FinishedGame, skills: Mapping[str, Skill]) -> dict[str, Skill]:
    """Return the new skill of each person whom the game rates. Any not in `skills` is new."""
    winners = game.outcome.winners
    if (kind := rated_table(game.table)) is None or len(winners) == len(game.players):
        return {}
    before = [
        bot_skill(kind.ruleset, it) if is_bot(it) else skills.get(it, NEWCOMER)
        for it in game.players
    ]
    after = updated(before, game.sides, winners, kind.odds)
    contested, rated = _was_contested(game), {}
    for seat, player in enumerate(game.players):
        if is_bot(player):
            continue
        # Walking away neither earns the win of the bot that took over, nor dodges a loss.
        present = _was_present(game, seat)
        if seat in winners:
            if contested and present:
                rated[player] = after[seat]
        elif (
            _was_long_enough(game, game.moves) or not present or game.outcome.reason == "surrender"
        ):
            rated[player] = _no_higher(after[seat], before[seat])
    return rated


def updated(
    before: Sequence[Skill],
    sides: Sequence[Side],
    winners: Collection[int],
    odds: Mapping[str, float],
) -> list[Skill]:
    """Return each seat's skill once every winning side has beaten every losing side.

    The losers are not compared, since ranking them as equals would draw a player who never wins up
    towards the others.
    """
    won = [side for side in sides if side.seats[0] in winners]
    after, weight = list(before), 2 / len(sides)
    for pair in product(won, [side for side in sides if side not in won]):
        for seat, skill in _after_a_win(before, pair, odds).items():
            mu = after[seat].mu + weight * (skill.mu - before[seat].mu)
            sigma = after[seat].sigma * (skill.sigma / before[seat].sigma) ** weight
            after[seat] = Skill(mu, sigma)
    return after


def _after_a_win(
    before: Sequence[Skill], pair: tuple[Side, Side], odds: Mapping[str, float]
) -> dict[int, Skill]:
    # The model adds up a side's skills. Counting them from a newcomer's keeps it from taking three
    # Peasants to be three times as strong as one Dragon; `odds` says what they really are.
    doubt = sum(before[seat].sigma ** 2 for side in pair for seat in side.seats)
    scale, shifts = math.sqrt(doubt + 2 * _MODEL.beta**2), dict[int, float]()
    for side in pair:
        chance = odds.get(side.role or "", 0.5)
        edge = scale * math.log(chance / (1 - chance)) / len(side.seats)
        shifts |= dict.fromkeys(side.seats, edge - NEWCOMER.mu)
    teams = [
        [_MODEL.rating(before[seat].mu + shifts[seat], before[seat].sigma) for seat in side.seats]
        for side in pair
    ]
    return {
        seat: Skill(rated.mu - shifts[seat], rated.sigma)
        for side, team in zip(pair, _MODEL.rate(teams), strict=True)
        for seat, rated in zip(side.seats, team, strict=True)
    }


def _was_present(game: FinishedGame, seat: int) -> bool:
    return game.was_present(seat) and not game.table.chairs[seat].automated


def _was_long_enough(game: FinishedGame, moves: Sequence[int]) -> bool:
    least = _LEAST_MOVES_BEFORE_SURRENDER if game.outcome.reason == "surrender" else _LEAST_MOVES
    return _of_losers(game, moves) >= _of_losers(game, [least] * len(moves))


def _was_contested(game: FinishedGame) -> bool:
    """Tell whether the losers put up a fight, and did not leave the game to stand-ins."""
    unaided = list(map(sub, game.moves, game.stand_in_moves))
    mostly = 2 * _of_losers(game, unaided) >= _of_losers(game, game.moves)
    return mostly and _was_long_enough(game, unaided)


def _of_losers(game: FinishedGame, by_seat: Sequence[int]) -> int:
    return sum(number for seat, number in enumerate(by_seat) if seat not in game.outcome.winners)


def _no_higher(after: Skill, before: Skill) -> Skill:
    """Cap a loser's skill: a loss makes the model surer, which alone could raise the rating."""
    ceiling = before.rating + _SIGMAS * after.sigma - 1e-9  # Clear of rounding.
    return Skill(min(after.mu, ceiling), after.sigma)
