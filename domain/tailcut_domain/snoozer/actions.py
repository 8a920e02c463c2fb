"""What a seat may ask to do."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from tailcut_domain.cards import TypedCard, TypedSuit, read_card, read_suit
from tailcut_domain.messages import Action, Pass
from tailcut_domain.snoozer.tricks import ALL_POINTS, PACK


class PlaceBid(Action, frozen=True, tag="bid"):
    """Promise to win at least this many points, for the right to call trumps."""

    points: Annotated[int, Meta(ge=1, le=ALL_POINTS, examples=[12])]


class CallTrump(Action, frozen=True, tag="call_trump"):
    """The highest bidder's move that names the trump suit.

    The bidder must hold a card of that suit. The joker counts as a card of every suit.
    """

    suit: TypedSuit

    def __post_init__(self) -> None:
        force_setattr(self, "suit", read_suit(self.suit))


class Discard(Action, frozen=True, tag="discard"):
    """After a full deal, lay cards face down until six remain, in one action or several."""

    cards: Annotated[tuple[TypedCard, ...], Meta(min_length=1, max_length=len(PACK))]

    def __post_init__(self) -> None:
        force_setattr(self, "cards", tuple(map(read_card, self.cards)))


class Play(Action, frozen=True, tag="play"):
    """Play a card to the trick."""

    card: TypedCard

    def __post_init__(self) -> None:
        force_setattr(self, "card", read_card(self.card))


ACTIONS = (PlaceBid, Pass, CallTrump, Discard, Play)
