"""A tournament's standings, from the results of its games. docs/tournaments.md gives the rules."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import IsProgram, Profile, Profiles
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.results import Present, results_of

_BYE_SCORE = 0.5

EntrantStatus = Annotated[
    str,
    Meta(
        description="`entered`; `standby`, for one who may be made a substitute; or `withdrawn`, "
        "`removed` or `replaced`. New values may appear.",
        examples=["entered"],
    ),
]
EntrantName = Annotated[str | None, Meta(description="Null once erased.", examples=["Ada"])]


class SeatResult(Struct, frozen=True, gc=False):
    """How a tournament's game went for one seat."""

    player: Annotated[
        PlayerId | None, Meta(description="Who sat there or should have. Null if nobody was to.")
    ]
    side: Annotated[int, Meta(description="Seats of one side win or lose together.")]
    won: bool
    points: Annotated[int, Meta(description="The side's final score; 0 in a game that has none.")]
    present: Present


class TournamentStanding(Struct, frozen=True, gc=False):
    """An entrant's rank and totals in a tournament's standings."""

    rank: Annotated[int, Meta(description="From 1. Those who are level in everything share it.")]
    player: PlayerId
    name: EntrantName
    score: Annotated[float, Meta(description="1 for each win, and 0.5 for each bye.")]
    games: Annotated[int, Meta(description="The games that count, and for which I was present.")]
    wins: int
    byes: Annotated[int, Meta(description="None count for one who has only ever been absent.")]
    absences: Annotated[int, Meta(description="Games in which I made under 80% of my moves.")]
    points_for: int
    points_against: Annotated[int, Meta(description="In each game, the best other side's.")]
    attended: Annotated[int, Meta(description="The first tie-break: `games` and `byes`.")]
    point_difference: Annotated[int, Meta(description="The second: points for, less against.")]
    opponents_score: Annotated[
        float, Meta(description="The third: the sum of my opponents' scores, game by game.")
    ]
    status: EntrantStatus
    bot: IsProgram


def seat_results(game: FinishedGame, guests: Sequence[str | None]) -> list[SeatResult]:
    """Return a game's results. A built-in bot's seat goes to the guest who should have had it."""
    return [
        SeatResult(
            player=guests[it.seat] if is_bot(it.player) else it.player,
            side=it.side,
            won=it.won,
            points=it.points,
            present=it.present,
        )
        for it in results_of(game)
    ]


@dataclass
class _Tally:
    games: int = 0
    wins: int = 0
    absences: int = 0
    rests: int = 0
    points_for: int = 0
    points_against: int = 0
    opponents: list[str] = field(default_factory=list)

    @property
    def byes(self) -> int:
        return self.rests if self.games or not self.absences else 0

    @property
    def score(self) -> float:
        return self.wins + _BYE_SCORE * self.byes

    def add(self, own: SeatResult, game: Sequence[SeatResult]) -> None:
        if not own.present:
            self.absences += 1
            return
        others = [it for it in game if it.side != own.side]
        self.games += 1
        self.wins += own.won
        self.points_for += own.points
        self.points_against += max((it.points for it in others), default=0)
        self.opponents += [it.player for it in others if it.player]


def standings(
    entrants: Mapping[str, str],
    games: Iterable[Sequence[SeatResult]],
    byes: Iterable[str],
    profiles: Profiles,
) -> list[TournamentStanding]:
    """Rank entrants, given by id with their status, by the games that count and by their byes."""
    rests = Counter(byes)
    tallies = {player: _Tally(rests=rests[player]) for player in entrants}
    for game in games:
        for result in game:
            if result.player:
                tallies[result.player].add(result, game)
    merits = {
        player: (
            it.score,
            it.games + it.byes,
            it.points_for - it.points_against,
            sum((tallies[opponent].score for opponent in it.opponents), 0.0),
        )
        for player, it in tallies.items()
    }
    lines: list[TournamentStanding] = []
    for place, player in enumerate(sorted(merits, key=merits.__getitem__, reverse=True), 1):
        tally, profile = tallies[player], profiles.get(player) or Profile()
        score, attended, point_difference, opponents_score = merits[player]
        is_level = lines and merits[lines[-1].player] == merits[player]
        lines.append(
            TournamentStanding(
                rank=lines[-1].rank if is_level else place,
                player=player,
                name=profile.name,
                score=score,
                games=tally.games,
                wins=tally.wins,
                byes=tally.byes,
                absences=tally.absences,
                points_for=tally.points_for,
                points_against=tally.points_against,
                attended=attended,
                point_difference=point_difference,
                opponents_score=opponents_score,
                status=entrants[player],
                bot=profile.bot,
            )
        )
    return lines
