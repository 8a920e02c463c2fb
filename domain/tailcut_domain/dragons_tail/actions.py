"""What a seat may ask to do."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from tailcut_domain.cards import TypedCard, read_card
from tailcut_domain.dragons_tail.options import MOST_SEATS
from tailcut_domain.messages import Action, Pass

_LONGEST_CHEAT = 64  # Every card under 5 in four decks.


class Grow(Action, frozen=True, tag="grow"):
    """As a Dragon, add one card to the tail, or several as a cheat. The last one is exposed."""

    cards: Annotated[tuple[TypedCard, ...], Meta(min_length=1, max_length=_LONGEST_CHEAT)]

    def __post_init__(self) -> None:
        force_setattr(self, "cards", tuple(map(read_card, self.cards)))


class Cut(Action, frozen=True, tag="cut"):
    """As a Peasant, cut the exposed card, or slay the head when the tail is empty."""

    card: TypedCard

    def __post_init__(self) -> None:
        force_setattr(self, "card", read_card(self.card))


class Reshuffle(Action, frozen=True, tag="reshuffle"):
    """As a Peasant, shuffle a joker and one Peasant's pile into the stock."""

    pile: Annotated[
        int, Meta(ge=0, le=MOST_SEATS - 1, description="The pile's owner's seat.", examples=[2])
    ]


class Give(Action, frozen=True, tag="give"):
    """As a Peasant with five cards, pass by giving one of them to a Dragon."""

    card: TypedCard
    to: Annotated[int, Meta(ge=0, le=MOST_SEATS - 1, description="A Dragon's seat.", examples=[0])]

    def __post_init__(self) -> None:
        force_setattr(self, "card", read_card(self.card))


class Surrender(Action, frozen=True, tag="surrender"):
    """As a Peasant, in or out of turn, show the hand and take no more turns."""


ACTIONS = (Grow, Cut, Reshuffle, Give, Pass, Surrender)
