"""Letting a request in: its quota, its token, and how far the database has got."""

from typing import Any

from litestar.connection import ASGIConnection
from litestar.middleware import AbstractAuthenticationMiddleware, AuthenticationResult
from litestar.types import ASGIApp

from tailcut_service.games.heads import HeadWatcher
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id, token_hash
from tailcut_service.store.tokens import Caller, not_valid


class Admission:
    """What was learnt in letting a request in, with the means to check its token again."""

    __slots__ = ("_players", "_revision", "_token_hash", "address", "game_version")

    def __init__(
        self, players: PlayerCache, token_hash: str | None, address: str, game_version: int
    ) -> None:
        self._players = players
        self._token_hash = token_hash
        self._revision = players.revision
        self.address = address
        self.game_version = game_version
        """The version of the path's game as the request arrived, or 0 if there is no such game."""

    async def account(self) -> Caller | None:
        if self._token_hash is None:
            return None
        revision = self._players.revision
        if (account := await self._players.by_token(self._token_hash)) is None:
            raise not_valid()
        self._revision = revision
        return account

    @property
    def in_doubt(self) -> bool:
        """Whether any player has changed since `account` was called, so that it must be again."""
        return self._token_hash is not None and self._revision != self._players.revision


class Authentication(AbstractAuthenticationMiddleware):
    """Charges a request's quota, and checks its token and its game's version in one query."""

    def __init__(
        self, app: ASGIApp, quotas: Quotas, heads: HeadWatcher, players: PlayerCache
    ) -> None:
        super().__init__(app)
        self._quotas = quotas
        self._heads = heads
        self._players = players

    async def authenticate_request(
        self, connection: ASGIConnection[Any, Any, Any, Any]
    ) -> AuthenticationResult:
        address, hashed = current_client.get(), None
        if (credentials := connection.headers.get("authorization")) is not None:
            scheme, _, token = credentials.partition(" ")
            hashed = token_hash(token.strip() if scheme.lower() == "bearer" else "")
        if self._quotas.enforced:
            # A token that has never been good counts as its address, so made-up ones gain nothing.
            self._quotas.request(self._players.owner(hashed or "") or address)
        game_id = connection.scope["path_params"].get("game_id", "")
        heads = await self._heads.check([game_id] if could_be_id(game_id) else ())
        admission = Admission(self._players, hashed, address, heads.games.get(game_id, 0))
        if account := await admission.account():
            current_client.set(account.id)
            self._players.used.add(account.token_id)
        return AuthenticationResult(account, admission)
