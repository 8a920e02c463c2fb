"""Players' tokens and profiles in memory."""

from collections.abc import Callable, Iterable, Mapping

from cachetools import LRUCache

from tailcut_projections.game import Profile, Profiles
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.store import Store
from tailcut_service.store.tokens import Caller

_SIZE = 50_000


class PlayerCache:
    """Holds tokens' owners and players' profiles, so that a request need not read them.

    The HeadWatcher drops every player who has changed before a request goes on, which is why a
    revoked token stops working on all servers at once.
    """

    def __init__(self, lookups: FairQueue, revision: int, on_change: Callable[[str], None]) -> None:
        self._lookups = lookups
        self._on_change = on_change
        self.revision = revision
        """The latest revision of the players that this cache has taken into account."""
        self.used: set[str] = set()
        """The ids of the tokens that have been shown since this was last emptied."""
        self._owners: LRUCache[str, str] = LRUCache(_SIZE)
        self._callers: LRUCache[str, dict[str, Caller]] = LRUCache(_SIZE)
        self._profiles: LRUCache[str, Profile] = LRUCache(_SIZE)

    def forget(self, revisions: Mapping[str, int]) -> None:
        for player, revision in revisions.items():
            self._callers.pop(player, None)
            self._profiles.pop(player, None)
            self.revision = max(self.revision, revision)
            self._on_change(player)

    def owner(self, token_hash: str) -> str | None:
        """Return the player whose token this was when last valid. It may be revoked by now."""
        return self._owners.get(token_hash)

    async def by_token(self, token_hash: str) -> Caller | None:
        try:
            return self._callers[self._owners[token_hash]][token_hash]
        except KeyError:
            revision = self.revision
        if (caller := await self._lookups.run(_caller, token_hash)) is None:
            self._owners.pop(token_hash, None)
            return None
        self._owners[token_hash] = caller.id
        if revision == self.revision:  # Or else this may be what has just been forgotten.
            self._callers.setdefault(caller.id, {})[token_hash] = caller
        return caller

    async def profiles(self, player_ids: Iterable[str | None]) -> Profiles:
        """Return the profiles of these players, leaving out any id that is nobody's."""
        found, missing = {}, set()
        for player in filter(None, player_ids):
            try:
                found[player] = self._profiles[player]
            except KeyError:
                missing.add(player)
        if missing:
            revision = self.revision
            found |= (loaded := await self._lookups.run(_profiles, missing))
            if revision == self.revision:
                self._profiles.update(loaded)
        return found


def _caller(store: Store, token_hash: str) -> Caller | None:
    return store.tokens.caller(token_hash)


def _profiles(store: Store, player_ids: set[str]) -> Profiles:
    return store.players.profiles(player_ids)
