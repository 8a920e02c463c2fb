"""Who won and who lost, in any ruleset."""

from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.events import PlayerId
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Mean, Rate, Total
from tailcut_projections.stats.subject import (
    PARTNER,
    PLAYER,
    Grouping,
    Rollup,
    Subject,
    between,
    or_null,
)
from tailcut_projections.stats.tables import FlatTable, Partner, SeatNumber

Present = Annotated[
    bool,
    Meta(description="Whether the player made 80% of the seat's moves. False for a built-in bot."),
]


class Result(Struct, frozen=True, gc=False):
    """How a game went for one seat."""

    seat: SeatNumber
    side: Annotated[int, Meta(description="Seats of one side win or lose together.")]
    player: Annotated[PlayerId, Meta(description="Who had the seat, even if a bot took it over.")]
    role: Annotated[
        str | None,
        Meta(description="`dragon` or `peasant`; `null` where a game has no roles."),
    ]
    won: Annotated[bool, Meta(description="A shared win is a win.")]
    partner: Partner
    points: Annotated[int, Meta(description="The side's final score; 0 in a game that has none.")]
    present: Present


def results_of(game: FinishedGame) -> list[Result]:
    place = {seat: (number, side) for number, side in enumerate(game.sides) for seat in side.seats}
    return [
        Result(
            seat=seat,
            side=number,
            player=game.players[seat],
            role=side.role,
            won=seat in game.outcome.winners,
            partner=game.partner_of(seat),
            points=side.points,
            present=game.was_present(seat),
        )
        for seat, (number, side) in sorted(place.items())
    ]


WINS = Rate("won", "wins", "win_rate", "How many of them won.")
SEATS = FlatTable("seats", None, Result, results_of)
RESULTS = Subject(
    name="results",
    revision=3,
    about="seats in games",
    table=SEATS,
    order="ruleset seats seat side player role won rated",
    last=("present",),
    own_groupings=(
        Grouping("ruleset"),
        Grouping("seats", between(1, 100)),
        PLAYER,
        Grouping("role", read=or_null()),
        PARTNER,
        Grouping("seat", between(0, 99)),
        Grouping("rated"),
        Grouping("present"),
    ),
    count="games",
    measures=(
        WINS,
        Total("points", "The sum of their sides' final scores."),
        Mean("points", "The mean of those scores."),
    ),
    rollups=(
        Rollup("ruleset seats role seat rated", "month"),
        Rollup("ruleset seats role rated", "day"),
        Rollup("ruleset", "quarter"),
        Rollup("player ruleset seats role rated"),
        Rollup("player partner ruleset"),
        Rollup("opponent player ruleset"),
    ),
)
