"""What a table may choose before it plays."""

from typing import Annotated

from msgspec import Meta

from tailcut_domain.messages import Options
from tailcut_domain.refusal import invalid

MOST_SEATS = 10


class DragonsTailOptions(Options, frozen=True):
    """The options of Dragon's Tail."""

    dragons: Annotated[
        int,
        Meta(
            ge=1,
            le=MOST_SEATS - 1,
            title="Dragons",
            description="Fewer than the seats. By default the most that leave a Peasant majority.",
            extra_json_schema={"x-below": "seats"},
        ),
    ]
    decks: Annotated[
        int, Meta(ge=1, le=4, title="Decks", description="By default one, or two above five seats.")
    ]
    jokers: Annotated[bool, Meta(title="Jokers", description="Two jokers per deck.")] = True
    ace_high: Annotated[
        bool, Meta(title="Ace high", description="The Ace is worth 14 instead of 1.")
    ] = False
    max_turns: Annotated[
        int,
        Meta(
            ge=1,
            le=5000,
            title="Turn limit",
            description="After this many turns without a result, the Dragons win.",
        ),
    ] = 2000


def defaults(seats: int) -> DragonsTailOptions:
    return DragonsTailOptions(dragons=max(1, (seats - 1) // 2), decks=1 if seats <= 5 else 2)


def check(options: DragonsTailOptions, seats: int) -> None:
    if options.dragons >= seats:
        raise invalid(
            f"The option dragons must leave a Peasant: at most {seats - 1} with {seats} seats."
        )
