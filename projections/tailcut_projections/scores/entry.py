"""What every ruleset's score history has in common."""

from typing import Annotated

from msgspec import Meta, Struct


class Score(Struct, frozen=True, gc=False, tag_field="type"):
    """How a game stood at one point."""

    version: Annotated[int, Meta(description="The record after which it stood so.")]
