"""What a table may choose before it plays."""

from typing import Annotated, Literal

from msgspec import Meta

from tailcut_domain.messages import Options
from tailcut_domain.refusal import invalid


class SnoozerOptions(Options, frozen=True):
    """Snoozer's options. All but `teams` and `full_deal` are house rules when changed."""

    teams: Annotated[
        bool,
        Meta(
            title="Teams",
            description="Two partnerships, sitting opposite. Only with 4 seats, where it is usual.",
            extra_json_schema={"x-needs": {"seats": 4}},
        ),
    ]
    full_deal: Annotated[
        bool,
        Meta(
            title="Full deal",
            description="All 53 cards go out. Once trumps are known, each hand is cut back to six.",
        ),
    ] = False
    target: Annotated[
        int, Meta(ge=1, le=500, title="Target", description="The score that wins.")
    ] = 100
    failed_bid: Annotated[
        Literal["lose_won", "lose_bid", "score_nothing"],
        Meta(
            title="Failed bid",
            description="A bidder who falls short loses the points won, or the bid, or nothing.",
        ),
    ] = "lose_won"
    void_must_trump: Annotated[
        bool,
        Meta(
            title="Must trump when void",
            description="A seat that lacks the led suit must play a trump if it holds one.",
        ),
    ] = True
    keep_point_cards: Annotated[
        bool,
        Meta(
            title="Keep point cards",
            description="Only with a full deal: point cards are the last that may be discarded.",
            extra_json_schema={"x-needs": {"full_deal": True}},
        ),
    ] = False
    max_rounds: Annotated[
        int,
        Meta(
            ge=1,
            le=200,
            title="Round limit",
            description="After this many rounds without a winner, the highest total wins.",
        ),
    ] = 100


def defaults(seats: int) -> SnoozerOptions:
    return SnoozerOptions(teams=seats == 4)


def check(options: SnoozerOptions, seats: int) -> None:
    if options.teams and seats != 4:
        raise invalid(f"The option teams needs 4 seats, not {seats}.")
    if options.keep_point_cards and not options.full_deal:
        raise invalid(
            "The option keep_point_cards needs full_deal, since only then are cards discarded."
        )
