"""What is posted to a webhook, signed as the Standard Webhooks specification says."""

import base64
import hmac
import secrets
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant
from tailcut_projections.notices import Notice

_PREFIX = "whsec_"
_LETTER = "[A-Za-z0-9+/]"
SECRET_PATTERN = (
    f"^{_PREFIX}(({_LETTER}{{4}}){{8,20}}({_LETTER}{{3}}[A-Za-z0-9+/=]|{_LETTER}{{2}}==)?"
    f"|{_LETTER}{{86}}==)$"
)
"""24 to 64 bytes in base64, after the prefix."""


class PlayerNotice(Notice, frozen=True, kw_only=True):
    """A notice, with the player whom it is for."""

    player: PlayerId


class NoticeMessage(Struct):
    """The body of a delivery."""

    type: Annotated[str, Meta(description="The notice's type.", examples=["your_turn"])]
    timestamp: Annotated[Instant, Meta(description="When it happened.")]
    data: PlayerNotice

    @classmethod
    def of(cls, notice: Notice, player: str) -> "NoticeMessage":
        return cls(notice.type, notice.at, PlayerNotice(**asdict(notice), player=player))


class Challenge(Struct):
    """Random text that the reply must contain."""

    challenge: str


class ChallengeMessage(Struct):
    """The body of the request that asks whether a URL wants deliveries."""

    type: Literal["webhook.verify"]
    timestamp: Instant
    data: Challenge


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, seconds: int, body: bytes) -> dict[str, str]:
    """Return the headers for one attempt, which is made at `seconds` from 1970."""
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{seconds}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
