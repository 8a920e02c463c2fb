"""Ratings: openskill's Plackett-Luce model, applied to one finished game after another."""

from collections.abc import Mapping

from msgspec import Struct
from openskill.models import PlackettLuce

from tailcut_domain.table.state import BOT_PREFIX, is_bot
from tailcut_projections.stats.finished import FinishedGame

PROVISIONAL_GAMES = 10

_MODEL = PlackettLuce()


class Skill(Struct, frozen=True, gc=False):
    """An estimate and its uncertainty."""

    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def rating(self) -> float:
        """What the player is all but sure to be worth, so that a lucky start tops no table."""
        return self.mu - 3 * self.sigma


NEWCOMER = Skill()


def bot_skill(bot: str) -> Skill:
    """Fixed, which anchors the scale, and lets one bot hold several seats."""
    return Skill(mu=15.0 if bot == f"{BOT_PREFIX}random" else 25.0, sigma=1.0)


def rate(game: FinishedGame, skills: Mapping[str, Skill]) -> dict[str, Skill]:
    """The skill after this game of each person in it. Those not in `skills` are newcomers."""
    before = [bot_skill(it) if is_bot(it) else skills.get(it, NEWCOMER) for it in game.players]
    after = {player: before[seat] for seat, player in enumerate(game.players) if not is_bot(player)}
    if not after or len(game.sides) < 2:
        return after
    # The model adds up a side's skills. Counting them from a newcomer's keeps it from taking
    # three Peasants to be three times as strong as one Dragon.
    teams = [
        [_MODEL.rating(before[seat].mu - NEWCOMER.mu, before[seat].sigma) for seat in side.seats]
        for side in game.sides
    ]
    ranks = [1.0 if side.seats[0] in game.outcome.winners else 2.0 for side in game.sides]
    for side, team in zip(game.sides, _MODEL.rate(teams, ranks), strict=True):
        for seat, rated in zip(side.seats, team, strict=True):
            player, skill = game.players[seat], Skill(rated.mu + NEWCOMER.mu, rated.sigma)
            # Walking away neither dodges a loss nor earns the win of the bot that took over.
            absent = game.table.chairs[seat].automated
            if player in after and not (absent and skill.rating > before[seat].rating):
                after[player] = skill
    return after
