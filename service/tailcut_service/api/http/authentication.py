"""Letting a request in: its quota, its token, and how far the database has got."""

import asyncio
from typing import Any

from litestar.connection import ASGIConnection
from litestar.middleware import AbstractAuthenticationMiddleware, AuthenticationResult
from litestar.types import ASGIApp

from tailcut_domain.refusal import Refusal
from tailcut_service.games.heads import HeadWatcher
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id, token_hash
from tailcut_service.store.tokens import Caller, not_valid

ARRIVED = "arrived"
"""The key in a request's state that the protocol sets once all of the body has arrived."""


def require_unsuspended(caller: Caller | None) -> None:
    if caller and caller.suspension is not None:
        raise Refusal("suspended", f"The operator has suspended you: {caller.suspension}")


class Admission:
    """What was learnt in letting a request in, with the means to check its token again."""

    __slots__ = ("_gate", "_revision", "_token_hash", "address", "game_version", "had_arrived")

    def __init__(
        self, gate: "Authentication", hashed: str | None, address: str, had_arrived: bool
    ) -> None:
        self._gate = gate
        self._token_hash = hashed
        self._revision = gate.players.revision
        self.address = address
        self.had_arrived = had_arrived
        """Whether the whole request had arrived before its token was checked."""
        self.game_version = 0
        """The version of the path's game as the request arrived, or 0 if there is no such game."""

    @property
    def quotas(self) -> Quotas:
        return self._gate.quotas

    async def account(self) -> Caller | None:
        if self._token_hash is None:
            return None
        revision = self._gate.players.revision
        if (account := await self._gate.players.by_token(self._token_hash)) is None:
            raise not_valid()
        self._revision = revision
        return account

    @property
    def in_doubt(self) -> bool:
        """Whether any player has changed since `account` was called, so that it must be again."""
        return self._token_hash is not None and self._revision != self._gate.players.revision

    async def confirm(self) -> None:
        """Refuse a write that has waited, if its token has been revoked or suspended meanwhile."""
        await self._gate.heads.check()
        require_unsuspended(await self.account())


class Authentication(AbstractAuthenticationMiddleware):
    """Charges a request's quota, and checks its token and its game's version in one query."""

    def __init__(
        self, app: ASGIApp, quotas: Quotas, heads: HeadWatcher, players: PlayerCache
    ) -> None:
        super().__init__(app)
        self.quotas = quotas
        self.heads = heads
        self.players = players

    async def authenticate_request(
        self, connection: ASGIConnection[Any, Any, Any, Any]
    ) -> AuthenticationResult:
        address, hashed, scope = current_client.get(), None, connection.scope
        if (credentials := connection.headers.get("authorization")) is not None:
            scheme, _, token = credentials.partition(" ")
            hashed = token_hash(token.strip() if scheme.lower() == "bearer" else "")
        if self.quotas.enforced:
            # A token that has never been good counts as its address, so made-up ones gain nothing.
            self.quotas.request(self.players.owner(hashed or "") or address)
            if seconds := self.quotas.pace(address):
                await asyncio.sleep(seconds)
        admission = Admission(self, hashed, address, ARRIVED in scope["state"])
        game_id = scope["path_params"].get("game_id", "")
        heads = await self.heads.check([game_id] if could_be_id(game_id) else ())
        admission.game_version = heads.games.get(game_id, 0)
        if account := await admission.account():
            current_client.set(account.id)
            self.players.used.add(account.token_id)
            if self.quotas.enforced:
                self.quotas.crowding.note_address(account.id, address)
        return AuthenticationResult(account, admission)
