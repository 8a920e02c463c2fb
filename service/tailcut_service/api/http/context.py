"""The context of a request to the API: who is asking, and what they sent."""

import hashlib
import re
from collections.abc import Collection
from typing import Any

from litestar import Request
from litestar.exceptions import InternalServerException

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.records import canonical
from tailcut_service.api.http.authentication import Admission
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.store.tokens import Caller

MOST_BODY_BYTES = 16 * 1024
KEY_PATTERN = "^[!-~]([ -~]{0,253}[!-~])?$"
_ignored_in_prefer = re.compile(r'[\s"]|;[^,]*').sub
_is_key = re.compile(KEY_PATTERN).fullmatch


class RequestContext(Request[Caller | None, Admission, Any]):
    """A request to the API, with its caller and its headers in checked form."""

    __slots__ = ()

    @property
    def player(self) -> Caller:
        if (account := self.user) is None:
            raise Refusal(
                "unauthenticated",
                "Register with POST /v1/players, then send `Authorization: Bearer TOKEN`.",
            )
        return account

    @property
    def owner(self) -> Caller:
        """The calling player, whose token must have the scope `account`."""
        if self.player.scope != "account":
            raise Refusal("insufficient_scope", "This token may only play. Use an account token.")
        return self.player

    def meaning(self, player: str) -> str:
        """Return the id that a client means, for whom `me` stands for the caller."""
        return self.player.id if player == "me" else player

    @property
    def player_id(self) -> str | None:
        """The calling player's id, or None for a spectator."""
        return account.id if (account := self.user) else None

    def header(self, name: str) -> str | None:
        return self.headers.get(name)

    @property
    def preferences(self) -> Collection[str]:
        """What the Prefer headers name, in lower case and without spaces, quotes or parameters."""
        if "prefer" not in (headers := self.headers):
            return ()
        return _ignored_in_prefer("", ",".join(headers.getall("prefer"))).lower().split(",")

    @property
    def retry_key(self) -> str | None:
        if (key := self.header("idempotency-key")) is not None and not _is_key(key):
            raise invalid("An Idempotency-Key is 1 to 255 printable ASCII characters.")
        return key

    def idempotency_key(self, scope: str, *request: object) -> IdempotencyKey | None:
        """Return any Idempotency-Key as digests, bound to the player and to what is asked."""
        if (key := self.retry_key) is None:
            return None
        return IdempotencyKey(
            hashlib.sha256(f"{self.player.id} {scope} {key}".encode()).hexdigest()[:32],
            hashlib.sha256(canonical(request)).hexdigest()[:16],
        )

    async def json_text(self) -> bytes:
        """Return the body without a byte-order mark. No body at all is an empty object."""
        try:
            body = await self.body()
        except InternalServerException:
            raise invalid("The connection closed before the body had arrived.") from None
        if not self.auth.had_arrived:
            await self.auth.confirm()
        return body.removeprefix(b"\xef\xbb\xbf") or b"{}"
