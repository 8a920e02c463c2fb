"""What a seat may ask to do."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from tailcut_domain.cards import TypedCard, read_card
from tailcut_domain.dragons_tail.options import MOST_SEATS
from tailcut_domain.messages import Action, Pass

_LONGEST_CHEAT = 64  # Every card under 5 in four decks.


class Grow(Action, frozen=True, tag="grow"):
    """A Dragon's move that lays cards on the tail, the row that the Peasants must cut.

    The Dragon lays one card, or several in a combination that the rules call a cheat. The last card
    laid is the exposed card, which is the next to be cut.
    """

    cards: Annotated[tuple[TypedCard, ...], Meta(min_length=1, max_length=_LONGEST_CHEAT)]

    def __post_init__(self) -> None:
        force_setattr(self, "cards", tuple(map(read_card, self.cards)))


class Cut(Action, frozen=True, tag="cut"):
    """A Peasant's move that plays a card to cut off the exposed card at the end of the tail.

    When the tail is empty, the card slays the Dragon's head instead.
    """

    card: TypedCard

    def __post_init__(self) -> None:
        force_setattr(self, "card", read_card(self.card))


class Reshuffle(Action, frozen=True, tag="reshuffle"):
    """A Peasant's move that shuffles a joker and one Peasant's pile of cards into the stock."""

    pile: Annotated[
        int, Meta(ge=0, le=MOST_SEATS - 1, description="The pile's owner's seat.", examples=[2])
    ]


class Give(Action, frozen=True, tag="give"):
    """The way that a Peasant who holds five cards passes: by giving one of them to a Dragon."""

    card: TypedCard
    to: Annotated[int, Meta(ge=0, le=MOST_SEATS - 1, description="A Dragon's seat.", examples=[0])]

    def __post_init__(self) -> None:
        force_setattr(self, "card", read_card(self.card))


class Surrender(Action, frozen=True, tag="surrender"):
    """A Peasant's move, in or out of turn, that shows their hand and gives up all later turns."""


ACTIONS = (Grow, Cut, Reshuffle, Give, Pass, Surrender)
