"""One request to the API: who is asking, and what they sent."""

import asyncio
import hashlib
import ipaddress
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from litestar import Request

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.records import canonical
from tailcut_service import metrics
from tailcut_service.live.bells import Bell
from tailcut_service.live.service import Service
from tailcut_service.store.ids import token_hash
from tailcut_service.store.players import Account
from tailcut_service.store.rows import Retry

MOST_BODY_BYTES = 16 * 1024
KEY_PATTERN = "^[!-~]([ -~]{0,253}[!-~])?$"
_is_key = re.compile(KEY_PATTERN).fullmatch


class Call:
    __slots__ = ("_headers", "_token_hash", "account", "request", "service")

    def __init__(self, request: Request[Any, Any, Any]) -> None:
        self.request = request
        self.service: Service = request.app.state["service"]
        self.account: Account | None = None
        self._headers = dict(request.scope["headers"])
        self._token_hash: str | None = None

    async def admit(self) -> None:
        """Charge the request to its client, bring the caches up to date, and check the token."""
        service, credentials = self.service, self.header("authorization")
        if credentials is not None:
            scheme, _, token = credentials.partition(" ")
            self._token_hash = token_hash(token.strip() if scheme.lower() == "bearer" else "")
        # A token that has never been good is charged to its address, so made-up ones gain nothing.
        service.quotas.request(service.roster.payer(self._token_hash or "") or self.address)
        await service.follower.sync()
        await self.check_token()

    async def check_token(self) -> None:
        """Waiting clients are checked again as they wake, since a token can be revoked."""
        if self._token_hash is not None:
            self.account = await self.service.roster.by_token(self._token_hash)
            if self.account is None:
                raise Refusal(
                    "unauthenticated",
                    "That token is not valid. Send `Authorization: Bearer TOKEN`, or register.",
                )

    @property
    def player(self) -> Account:
        if self.account is None:
            raise Refusal(
                "unauthenticated",
                "Register with POST /v1/players, then send `Authorization: Bearer TOKEN`.",
            )
        return self.account

    @property
    def player_id(self) -> str | None:
        """None for a spectator."""
        return self.account.id if self.account else None

    @property
    def path_id(self) -> str:
        return str(self.request.scope["path_params"]["id"])

    @property
    def address(self) -> str:
        host = (self.request.scope.get("client") or ("",))[0]
        if ":" not in host or "." in host:
            return host
        try:  # One IPv6 subscriber has a whole /64 to choose addresses from.
            return str(ipaddress.ip_network((host, 64), strict=False))
        except ValueError:
            return host

    def header(self, name: str) -> str | None:
        value = self._headers.get(name.encode())
        return None if value is None else value.decode("latin-1").strip(" \t")

    def retry(self, scope: str, *request: object) -> Retry | None:
        """The Idempotency-Key, if there is one, bound to the player and to what is asked."""
        key = self.header("idempotency-key")
        if key is None:
            return None
        if not _is_key(key):
            raise invalid("An Idempotency-Key is 1 to 255 printable ASCII characters.")
        return Retry(
            hashlib.sha256(f"{self.player.id} {scope} {key}".encode()).hexdigest()[:32],
            hashlib.sha256(canonical(request)).hexdigest()[:16],
        )

    async def body(self) -> bytes:
        """No body at all is read as an empty object."""
        body = b""
        while True:
            message = await self.request.receive()
            if message["type"] != "http.request":
                raise invalid("The connection closed before the body had arrived.")
            body += message.get("body", b"")
            if len(body) > MOST_BODY_BYTES:
                raise Refusal("too_large", f"Send a body of at most {MOST_BODY_BYTES} bytes.")
            if not message.get("more_body"):
                break
        if not body and self.header("upgrade") and int(self.header("content-length") or 0):
            raise invalid("The Upgrade header cost this request its body. Leave it out.")
        return body or b"{}"

    @contextmanager
    def listening(self, subject: str, kind: str) -> Iterator[Bell]:
        """A bell for news of a game or a player, which closes when the client goes away."""
        service = self.service
        with (
            service.quotas.waiting(self.player_id or self.address),
            service.bells.listening(subject) as bell,
            metrics.OPEN_WAITS.labels(kind).track_inprogress(),
        ):
            watcher = asyncio.create_task(self._close_on_disconnect(bell))
            try:
                yield bell
            finally:
                watcher.cancel()

    async def _close_on_disconnect(self, bell: Bell) -> None:
        while (await self.request.receive())["type"] != "http.disconnect":
            pass
        bell.close()
