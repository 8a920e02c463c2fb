"""Players' tokens and names in memory."""

from collections.abc import Iterable

from tailcut_domain.table.state import is_bot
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
        self._payers: Lru[str, str] = Lru(_SIZE)
        self._accounts: dict[str, Account] = {}
        self._names: dict[str, str | None] = {}

    def note_revision(self, revision: int) -> None:
        """Forget everything once any process has changed a name or a token, or when full."""
        if revision != self._revision or max(len(self._accounts), len(self._names)) > _SIZE:
            self._revision = revision
            # New dicts, so that a look-up which began earlier fills the discarded ones.
            self._accounts, self._names = {}, {}

    def payer(self, token_hash: str) -> str | None:
        """Whose token this was when it was last valid. It may not be valid now."""
        return self._payers.get(token_hash)

    async def by_token(self, token_hash: str) -> Account | None:
        accounts = self._accounts
        if token_hash not in accounts:
            if (account := await self._lane.run(self._players.by_token, token_hash)) is None:
                self._payers.discard(token_hash)
                return None
            accounts[token_hash] = account
            self._payers.put(token_hash, account.id)
        return accounts[token_hash]

    async def names(self, player_ids: Iterable[str | None]) -> Names:
        """A mapping in which to look up these players. It holds others too, so never list it."""
        names = self._names
        if missing := {player for player in player_ids if player and player not in names}:
            names |= {player: bot_name(player) for player in missing if is_bot(player)}
            if people := [player for player in missing if not is_bot(player)]:
                found = await self._lane.run(self._players.by_ids, people)
                names |= {account.id: account.name for account in found}
        return names
