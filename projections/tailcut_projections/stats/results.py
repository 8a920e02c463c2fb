"""Who won and who lost, in any ruleset."""

from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.events import AnyId, PlayerId
from tailcut_domain.table.notes import Tag, tidy_tag
from tailcut_projections.game import GameTag
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Rate
from tailcut_projections.stats.subject import PERIODS, PLAYER, Grouping, Seats, Subject, between


class Result(Struct, frozen=True, gc=False):
    """How a game went for one seat."""

    ruleset: Annotated[str, Meta(description="What was played.")]
    seats: Seats
    seat: Annotated[int, Meta(description="Counted from 0.")]
    side: Annotated[int, Meta(description="Seats of one side win or lose together.")]
    player: Annotated[PlayerId, Meta(description="Who had the seat, even if a bot took it over.")]
    role: Annotated[
        str | None,
        Meta(description="`dragon` or `peasant`; `null` where a game has no roles."),
    ]
    won: Annotated[bool, Meta(description="A shared win is a win.")]
    creator: Annotated[PlayerId, Meta(description="Who created the game.")]
    tag: GameTag


def results_of(game: FinishedGame) -> list[Result]:
    place = {seat: (number, side) for number, side in enumerate(game.sides) for seat in side.seats}
    return [
        Result(
            ruleset=game.table.ruleset.name,
            seats=len(game.players),
            seat=seat,
            side=number,
            player=game.players[seat],
            role=side.role,
            won=seat in game.outcome.winners,
            creator=game.table.setup.creator,
            tag=game.table.notes.tag,
        )
        for seat, (number, side) in sorted(place.items())
    ]


RESULTS = Subject(
    name="results",
    ruleset=None,
    about="seats in games",
    fact=Result,
    facts_of=results_of,
    groupings=(
        Grouping("ruleset"),
        Grouping("seats", between(1, 100)),
        PLAYER,
        Grouping(
            "role",
            read=lambda given: None if given == "null" else given,
        ),
        *PERIODS,
        Grouping("creator", AnyId, indexed=True),
        Grouping(
            "tag", Tag, lambda given: None if given == "null" else tidy_tag(given), indexed=True
        ),
    ),
    count="games",
    measures=(Rate("won", "wins", "win_rate", "How many of them won."),),
    rollups=(
        ("month", "day", "ruleset", "seats", "role", "bots"),
        ("player", "ruleset", "seats", "role", "bots"),
    ),
)
