"""Registering, finding and changing players."""

import hmac

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.table.state import BOT_PREFIX, is_bot
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.players import Account


class Accounts:
    def __init__(
        self,
        cache: PlayerCache,
        queue: FairQueue,
        quotas: Quotas,
        rulesets: Registry,
        registration_key: str | None,
    ) -> None:
        self._cache = cache
        self._queue = queue
        self._quotas = quotas
        self._bots = {BOT_PREFIX + bot for ruleset in rulesets for bot in ruleset.bots}
        self._registration_key = registration_key

    async def register(self, name: str, address: str, key: bytes) -> tuple[Account, str]:
        self._quotas.registration(address)
        if self._registration_key and not hmac.compare_digest(key, self._registration_key.encode()):
            raise Refusal(
                "unauthenticated",
                "This server is closed. Ask its operator for the Registration-Key header's value.",
            )
        return await self._queue.run(lambda store: store.players.register(name))

    async def find(self, player_id: str) -> Account:
        """A person or a built-in bot, or else a 404."""
        if player_id in self._bots or (could_be_id(player_id) and not is_bot(player_id)):
            for name in (await self._cache.names([player_id])).values():
                return Account(player_id, name)
        raise Refusal(
            "not_found", "There is no player with that id. Check the id, or search by name."
        )

    async def named(self, name: str, after_id: str, limit: int) -> list[Account]:
        return await self._queue.run(lambda store: store.players.by_name(name, after_id, limit))

    async def rename(self, player_id: str, name: str) -> None:
        await self._queue.run(lambda store: store.players.rename(player_id, name))

    async def new_token(self, player_id: str) -> str:
        return await self._queue.run(lambda store: store.players.new_token(player_id))

    async def erase(self, player_id: str) -> None:
        await self._queue.run(lambda store: store.players.erase(player_id))
