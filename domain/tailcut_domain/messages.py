"""The kinds of value that cross a ruleset's border, and those that every game shares."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.cards import Cards, face_down
from tailcut_domain.seats import Hands, Seat, Viewer, as_seen_by

Reason = Annotated[
    str, Meta(description="Why the game ended. New reasons may appear.", examples=["target"])
]


class Options(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A ruleset's options, with every default filled in."""


class Action(Struct, frozen=True, gc=False, tag_field="type", forbid_unknown_fields=True):
    """Something that a seat asks to do."""


class Event(Struct, frozen=True, gc=False, tag_field="type", tag=True):
    """Something that happened.

    The class's name is the stored name, and its fields are hashed: neither can ever change. A new
    field must be left out wherever it does not apply.
    """


class Move(Event, frozen=True):
    """The event that an accepted action leaves."""

    seat: Seat


class View(Struct, frozen=True, gc=False, tag_field="ruleset"):
    """The cards and the score, as one viewer may see them."""


class Outcome(Struct, frozen=True, gc=False):
    """How a game ended."""

    winners: tuple[Seat, ...]
    reason: Reason


class Side(Struct, frozen=True, gc=False):
    """Seats that win or lose together."""

    seats: tuple[Seat, ...]
    role: str | None = None
    points: int = 0
    """The side's score, in a game that keeps one."""


class Pass(Action, frozen=True, tag="pass"):
    """Make no bid, or end the turn without playing."""


class Passed(Move, frozen=True):
    """A seat passed."""


class Dealt(Event, frozen=True):
    """The cards were dealt. Other seats' hands and the stock are hidden."""

    hands: Annotated[Hands, Meta(description="One hand per seat.")]
    stock: Annotated[Cards, Meta(description="The undealt cards, top first.")]


def redact_deal(deal: Dealt, viewer: Viewer) -> Dealt:
    stock = deal.stock if viewer == "all" else face_down(deal.stock)
    return Dealt(as_seen_by(viewer, deal.hands), stock)


def as_json(value: object) -> Any:
    """Convert a value to plain dicts and lists, as a client would parse its JSON."""
    return msgspec.json.decode(msgspec.json.encode(value))
