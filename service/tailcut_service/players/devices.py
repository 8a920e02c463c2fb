"""Giving a player's other devices and apps a way in, and taking it away."""

import secrets

from cachetools import TTLCache

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant, later
from tailcut_service.players.cache import PlayerCache
from tailcut_service.players.codes import LINK_GROUPS, bound_code_hash, code_hash, new_code
from tailcut_service.players.oauth import Binding
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store import ids
from tailcut_service.store.tokens import Caller, Scope, Token, new_token

_LINK_SECONDS = 600
_USE_SECONDS = 60
_USES_AT_ONCE = 5_000


class Devices:
    """Issues and revokes a player's tokens, and the codes that are traded for one."""

    def __init__(
        self, cache: PlayerCache, queue: FairQueue, quotas: Quotas, clock: Clock, secret: bytes
    ) -> None:
        self._cache = cache
        self._queue = queue
        self._quotas = quotas
        self._clock = clock
        self._secret = secret
        self._noted: TTLCache[str, bool] = TTLCache(100_000, _USE_SECONDS, clock.elapsed)

    async def tokens(self, caller: Caller) -> list[Token]:
        tokens = await self._queue.run(lambda store: store.tokens.of(caller.id))
        for token in tokens:
            if token.id in self._cache.used:
                token.last_used_at = self._clock.now()
        return tokens

    async def add(self, caller: Caller, label: str | None, scope: Scope) -> tuple[Token, str]:
        token, secret = new_token(label, scope, self._clock.now()), ids.new_token()
        await self._queue.run(lambda store: store.tokens.add(caller, token, ids.token_hash(secret)))
        return token, secret

    async def renew(self, caller: Caller) -> str:
        secret = ids.new_token()
        await self._queue.run(lambda store: store.tokens.renew(caller, ids.token_hash(secret)))
        return secret

    async def revoke(self, caller: Caller, token_id: str) -> None:
        if not ids.could_be_id(token_id) or not await self._queue.run(
            lambda store: store.tokens.revoke(caller, token_id)
        ):
            raise Refusal("not_found", "You have no token with that id. List them to see.")

    async def revoke_secret(self, secret: str) -> None:
        """Revoke the token that has this secret, if any has."""
        await self._queue.run(lambda store: store.tokens.revoke_by_hash(ids.token_hash(secret)))

    async def link_code(self, caller: Caller, scope: Scope) -> tuple[str, Instant]:
        code, expiry = new_code(LINK_GROUPS), later(self._clock.now(), _LINK_SECONDS)
        hashed = code_hash(self._secret, code)
        await self._queue.run(lambda it: it.tokens.set_link_code(caller, hashed, expiry, scope))
        return code, expiry

    async def authorization_code(self, caller: Caller, binding: Binding, label: str) -> str:
        """Issue OAuth's code: a link code for play that only its app can trade."""
        code, expiry = secrets.token_urlsafe(32), later(self._clock.now(), _LINK_SECONDS)
        hashed = bound_code_hash(self._secret, code, binding)
        await self._queue.run(lambda it: it.tokens.add_app_code(caller, hashed, expiry, label))
        return code

    async def redeem(self, code: str, binding: Binding) -> str:
        """Trade an authorization code for a token. A second trade revokes the first one's token."""
        spent, secret = bound_code_hash(self._secret, code, binding), ids.new_token()
        token_id = ids.derived_token_id(self._secret, spent)
        token = Token(token_id, None, "play", self._clock.now(), None)
        if await self._queue.run(lambda it: it.tokens.trade(spent, token, ids.token_hash(secret))):
            return secret
        await self._queue.run(lambda store: store.tokens.revoke_by_id(token.id))
        raise Refusal(
            "invalid_code",
            "The code is wrong, used or expired, or was issued for another client_id, redirect_uri "
            "or code_verifier.",
        )

    async def trade(
        self, code: str, label: str | None, address: str, retry_key: str | None
    ) -> tuple[Caller, str]:
        """Trade a code for a token. A repeat with the same retry key gets the same token."""
        spent, token = code_hash(self._secret, code), new_token(label, "account", self._clock.now())
        secret = ids.new_token()
        if retry_key:
            secret = ids.derived_token(self._secret, code_hash(retry_key.encode(), code))
        hashed = ids.token_hash(secret)
        with self._quotas.guessing(address):
            await self._queue.run(lambda store: store.tokens.trade(spent, token, hashed))
            if (caller := await self._cache.by_token(hashed)) is None:
                raise Refusal("invalid_code", "That code is wrong, has been used, or has expired.")
        return caller, secret

    async def note_uses(self) -> None:
        """Store when tokens were last used, at most once a minute for each."""
        used = list(self._cache.used)[:_USES_AT_ONCE]
        if new := [token_id for token_id in used if token_id not in self._noted]:
            await self._queue.run(lambda store: store.tokens.note_use(new, self._clock.now()))
            self._noted.update(dict.fromkeys(new, True))
        self._cache.used.difference_update(used)
