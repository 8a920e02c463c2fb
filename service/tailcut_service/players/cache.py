"""Players' tokens and names in memory."""

from collections.abc import Iterable, Mapping

from cachetools import LRUCache

from tailcut_projections.game import Names
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.players import Account
from tailcut_service.store.store import Store

_SIZE = 50_000


class PlayerCache:
    def __init__(self, lookups: FairQueue, revision: int) -> None:
        self._lookups = lookups
        self.revision = revision
        """No player who had changed by this revision is cached as they were before."""
        self._owners: LRUCache[str, str] = LRUCache(_SIZE)
        self._accounts: LRUCache[str, tuple[str, Account]] = LRUCache(_SIZE)
        self._names: LRUCache[str, str | None] = LRUCache(_SIZE)

    def forget(self, revisions: Mapping[str, int]) -> None:
        for player, revision in revisions.items():
            self._accounts.pop(player, None)
            self._names.pop(player, None)
            self.revision = max(self.revision, revision)

    def owner(self, token_hash: str) -> str | None:
        """Whose token this was when it was last valid. It may not be valid now."""
        return self._owners.get(token_hash)

    async def by_token(self, token_hash: str) -> Account | None:
        try:
            valid, cached = self._accounts[self._owners[token_hash]]
            if valid == token_hash:
                return cached
        except KeyError:
            pass
        revision = self.revision
        if (account := await self._lookups.run(_by_token, token_hash)) is None:
            self._owners.pop(token_hash, None)
            return None
        self._owners[token_hash] = account.id
        if revision == self.revision:  # Or else this may be what has just been forgotten.
            self._accounts[account.id] = token_hash, account
        return account

    async def names(self, player_ids: Iterable[str | None]) -> Names:
        """An id that is nobody's is left out."""
        found, missing = {}, set()
        for player in filter(None, player_ids):
            try:
                found[player] = self._names[player]
            except KeyError:
                missing.add(player)
        if missing:
            revision = self.revision
            found |= (loaded := await self._lookups.run(_names, missing))
            if revision == self.revision:
                self._names.update(loaded)
        return found


def _by_token(store: Store, token_hash: str) -> Account | None:
    return store.players.by_token(token_hash)


def _names(store: Store, player_ids: set[str]) -> Names:
    return store.players.names(player_ids)
