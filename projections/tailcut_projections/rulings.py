"""The operator's rulings, as anybody may read them."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailcut_domain.table.records import Instant

RulingType = Literal[
    "renamed", "suspended", "unranked", "reinstated", "voided", "restored", "hidden", "unhidden"
]
LIFTS: dict[RulingType, tuple[RulingType, ...]] = {
    "reinstated": ("renamed", "suspended", "unranked"),
    "restored": ("voided",),
    "unhidden": ("hidden",),
}
"""The rulings that lift others. Every other type is a sanction, which holds until it is lifted."""

_ON_GAMES, _ON_TAGS = ("voided", "restored"), ("hidden", "unhidden")


class Ruling(Struct, frozen=True):
    """Something that the operator has decided about a player, a game or a tag."""

    id: Annotated[int, Meta(description="Later rulings have higher ids.", examples=[2041])]
    type: Annotated[
        str,
        Meta(
            description="Of a player: `renamed`, `suspended`, `unranked`, or `reinstated`, which "
            "lifts all three. Of a game: `voided` or `restored`. Of a tag: `hidden` or `unhidden`. "
            "New types may appear.",
            examples=["voided"],
        ),
    ]
    at: Instant
    reason: Annotated[str, Meta(description="In the operator's words.")]
    player: Annotated[str | None, Meta(description="The player's id.")]
    game: Annotated[
        str | None, Meta(description="The game's id, or if it is unlisted `sha256:` and its hash.")
    ]
    tag: Annotated[str | None, Meta(description="`tag:` and the hex SHA-256 of the tag.")]


def ruling_on(subject: str, id_: int, type_: str, at: Instant, reason: str) -> Ruling:
    """Return a ruling with its subject in the field that its type calls for."""
    game, tag = (subject if type_ in types else None for types in (_ON_GAMES, _ON_TAGS))
    return Ruling(id_, type_, at, reason, None if game or tag else subject, game, tag)


def in_force(rulings: Iterable[Ruling], sanction: RulingType) -> set[str]:
    """Return the subjects whom a whole list of rulings, oldest first, leaves under a sanction."""
    lift = next(lift for lift, lifted in LIFTS.items() if sanction in lifted)
    latest = {it.player or it.game or it.tag: it for it in rulings if it.type in (sanction, lift)}
    return {subject for subject, it in latest.items() if subject and it.type == sanction}


def tag_digest(tag: str) -> str:
    """Return how rulings name a tag without repeating it."""
    return f"tag:{sha256(tag.encode()).hexdigest()}"
