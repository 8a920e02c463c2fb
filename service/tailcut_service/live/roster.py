"""Players' tokens and names in memory."""

from collections.abc import Iterable

from tailcut_domain.table.state import Table, is_bot
from tailcut_projections.game import Names, bot_name
from tailcut_service.live.lane import Lane
from tailcut_service.live.lru import Lru
from tailcut_service.store.players import Account, Players

_SIZE = 50_000


class Roster:
    def __init__(self, players: Players, lane: Lane) -> None:
        self._players = players
        self._lane = lane
        self._revision = -1
        self._by_token: Lru[str, Account] = Lru(_SIZE)
        self._by_id: Lru[str, Account] = Lru(_SIZE)

    def note_revision(self, revision: int) -> None:
        """Forget everything once any process has changed a name or a token."""
        if revision != self._revision:
            self._revision = revision
            # New caches, so that a look-up which began earlier fills the discarded ones.
            self._by_token, self._by_id = Lru(_SIZE), Lru(_SIZE)

    def remembered(self, token_hash: str) -> Account | None:
        return self._by_token.get(token_hash)

    async def by_token(self, token_hash: str) -> Account | None:
        cache = self._by_token
        account = cache.get(token_hash)
        if account is None and (
            account := await self._lane.run(self._players.by_token, token_hash)
        ):
            cache.put(token_hash, account)
        return account

    async def names(self, player_ids: Iterable[str | None]) -> Names:
        """The names of those who exist. An erased player's is None."""
        cache = self._by_id
        names: dict[str, str | None] = {}
        missing = set()
        for player in filter(None, player_ids):
            if account := cache.get(player):
                names[player] = account.name
            elif is_bot(player):
                names[player] = bot_name(player)
            else:
                missing.add(player)
        if missing:
            for account in await self._lane.run(self._players.by_ids, missing):
                cache.put(account.id, account)
                names[account.id] = account.name
        return names

    async def names_at(self, table: Table) -> Names:
        return await self.names([chair.player for chair in table.chairs])
