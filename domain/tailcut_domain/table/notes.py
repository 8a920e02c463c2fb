"""What a game's host knows of it beside its records. No hash covers it, and no audit needs it."""

import unicodedata
from typing import Annotated

from msgspec import Meta, Struct

Tag = Annotated[
    str,
    Meta(
        min_length=1,
        max_length=64,
        pattern=r"^[^\u0000-\u001f\u007f-\u009f]*$",
        description="An organiser's label for a set of games. Anybody may use any tag.",
        examples=["spring-cup"],
    ),
]


class Origin(Struct, frozen=True, omit_defaults=True, gc=False):
    """The game that a fork plays on from. The records leave it out, since it may be unlisted."""

    game: str
    known_to: tuple[str, ...] = ()
    """The only players who may be shown the id of an unlisted game. Empty for a public game."""
    dice_at_start: int = 0
    """The original's `dice_version` at the moment from which the fork plays on."""


class Notes(Struct, frozen=True, omit_defaults=True, gc=False):
    """The facts about a game that are stored with its first record but not hashed."""

    tag: str | None = None
    matchmade: bool = False
    """Whether matchmaking seated strangers here, so that the creator has no say over seats."""
    bots_after: int | None = None
    """Seconds from the game's creation until bots get the empty seats, or None for never."""
    imported: bool = False
    """Whether the game came from a file or a simulation instead of play at this server."""
    closes_declined: bool = False
    """Whether a declined seat stays closed to strangers, until the creator reserves it again."""
    tournament: str | None = None
    """The id of the tournament that set the table. Its seats are never open to strangers."""
    origin: Origin | None = None
    voided: bool = False
    """Whether the operator has struck the game out. This is never stored with the game."""


NO_NOTES = Notes()


def tidy_tag(tag: str | None) -> str | None:
    """Normalise a typed or pasted tag to trimmed NFC text, or to None if it is empty."""
    return unicodedata.normalize("NFC", tag or "").strip() or None
