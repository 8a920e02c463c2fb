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


class Notes(Struct, frozen=True, omit_defaults=True, gc=False):
    tag: str | None = None
    matchmade: bool = False
    """Strangers were seated here, so the first of them has no say over the table."""
    bots_after: int | None = None
    """Seconds from its creation until bots get the empty seats."""
    imported: bool = False
    """It was not played at this server, but came from a file or a simulation."""


NO_NOTES = Notes()


def tidy_tag(tag: str | None) -> str | None:
    """The same for a tag however it was typed or pasted."""
    return unicodedata.normalize("NFC", tag or "").strip() or None
