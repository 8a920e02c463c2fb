"""One request to the API: who is asking, and what they sent."""

import hashlib
import re
from typing import Any

from litestar import Request
from litestar.exceptions import InternalServerException

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.records import canonical
from tailcut_service.api.http.authentication import Admission
from tailcut_service.store.players import Account
from tailcut_service.store.rows import IdempotencyKey

MOST_BODY_BYTES = 16 * 1024
KEY_PATTERN = "^[!-~]([ -~]{0,253}[!-~])?$"
_is_key = re.compile(KEY_PATTERN).fullmatch


class RequestContext(Request[Account | None, Admission, Any]):
    __slots__ = ()

    @property
    def player(self) -> Account:
        if (account := self.user) is None:
            raise Refusal(
                "unauthenticated",
                "Register with POST /v1/players, then send `Authorization: Bearer TOKEN`.",
            )
        return account

    @property
    def player_id(self) -> str | None:
        """None for a spectator."""
        return account.id if (account := self.user) else None

    def header(self, name: str) -> str | None:
        return self.headers.get(name)

    def idempotency_key(self, scope: str, *request: object) -> IdempotencyKey | None:
        """The header's, if there is one, bound to the player and to what is asked."""
        key = self.header("idempotency-key")
        if key is None:
            return None
        if not _is_key(key):
            raise invalid("An Idempotency-Key is 1 to 255 printable ASCII characters.")
        return IdempotencyKey(
            hashlib.sha256(f"{self.player.id} {scope} {key}".encode()).hexdigest()[:32],
            hashlib.sha256(canonical(request)).hexdigest()[:16],
        )

    async def json_text(self) -> bytes:
        """No body at all is read as an empty object."""
        try:
            return (await self.body()).removeprefix(b"\xef\xbb\xbf") or b"{}"
        except InternalServerException:
            raise invalid("The connection closed before the body had arrived.") from None
