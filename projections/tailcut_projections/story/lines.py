"""The lines of a story, as clients get them."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from tailcut_domain.cards import Cards
from tailcut_domain.seats import Seat
from tailcut_domain.table.records import Version

Detail = Literal["step", "recap"]


class Sentence(NamedTuple):
    """A line whose people and cards are still the marks of `words.py`."""

    marked: str
    depth: int = 1
    detail: Detail | None = None


class Phrase(Struct, frozen=True, omit_defaults=True, gc=False):
    """A piece of a line, which a client may draw in its own way."""

    type: Annotated[
        str, Meta(description="`words`, `player`, `seat` or `cards`. New types may appear.")
    ]
    text: str
    seat: Annotated[Seat | None, Meta(description="The seat named, or the player's.")] = None
    cards: Cards = ()


class StoryLine(Struct, frozen=True, gc=False):
    """A sentence about one record."""

    version: Version
    text: Annotated[str, Meta(examples=["Ada plays TH."])]
    phrases: Annotated[list[Phrase], Meta(description="The same text, in pieces.")]
    depth: Annotated[int, Meta(description="0 for a heading, 1 under that, and 2 under 1.")]
    detail: Annotated[
        Detail | None,
        Meta(description="A `recap` sums up some `step`s, such as a trick's cards. Show either."),
    ]
    mover: Annotated[Seat | None, Meta(description="For a move: whose it is.")]
    by_bot: Annotated[bool, Meta(description="Whether a bot made the move in a person's place.")]
