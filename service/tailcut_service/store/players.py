"""Players. They are kept out of the log, where nothing could ever be erased."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from msgspec import Struct

from tailcut_domain.table.records import instant
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import bot_name
from tailcut_service.store import ids
from tailcut_service.store.database import Database
from tailcut_service.store.names import fold_name
from tailcut_service.store.sql import marks

_REVISION = "SELECT COALESCE(MAX(revision), 0) FROM players"


class Account(Struct, frozen=True, gc=False):
    id: str
    name: str | None


class Players:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, name: str) -> tuple[Account, str]:
        """A new player and the token, of which only a hash is kept."""
        account, token = Account(ids.new_player_id(), name), ids.new_token()
        self._add({account.id: name}, ids.token_hash(token))
        return account, token

    def introduce(self, names: Mapping[str, str | None]) -> None:
        """Add players by id, with no token. Those who are known stay exactly as they are."""
        self._add(names, None)

    def by_ids(self, player_ids: Collection[str]) -> list[Account]:
        wanted = list(player_ids)
        return self._select(f"id IN ({marks(wanted)})", *wanted) if wanted else []

    def names(self, player_ids: Collection[str]) -> dict[str, str | None]:
        """Of people and of built-in bots. An id that is nobody's is left out."""
        bots = {player: bot_name(player) for player in player_ids if is_bot(player)}
        people = self.by_ids([player for player in player_ids if player not in bots])
        return {account.id: account.name for account in people} | bots

    def by_name(self, name: str, after_id: str, limit: int) -> list[Account]:
        clause = "folded_name = ? AND id > ? ORDER BY id LIMIT ?"
        return self._select(clause, fold_name(name), after_id, limit)

    def by_token(self, hashed: str) -> Account | None:
        """Whose token this is. The first use of a new token retires the old one."""
        if self._select("next_token_hash = ?", hashed):
            self._change(
                "token_hash = next_token_hash, next_token_hash = NULL WHERE next_token_hash = ?",
                hashed,
            )
        return next(iter(self._select("token_hash = ?", hashed)), None)

    def rename(self, player_id: str, name: str) -> None:
        self._change("name = ?, folded_name = ? WHERE id = ?", name, fold_name(name), player_id)

    def new_token(self, player_id: str) -> str:
        token = ids.new_token()
        self._change("next_token_hash = ? WHERE id = ?", ids.token_hash(token), player_id)
        return token

    def erase(self, player_id: str) -> None:
        self._change(
            "name = NULL, folded_name = NULL, token_hash = NULL, next_token_hash = NULL "
            "WHERE id = ?",
            player_id,
        )

    def revision(self) -> int:
        return int(self._database.query(_REVISION)[0][0])

    def _select(self, clause: str, *parameters: object) -> list[Account]:
        statement = f"SELECT id, name FROM players WHERE {clause}"
        return [Account(*row) for row in self._database.query(statement, parameters)]

    def _add(self, names: Mapping[str, str | None], token_hash: str | None) -> None:
        now = instant(datetime.now(UTC))
        rows = [(id_, name, fold_name(name), token_hash, now) for id_, name in names.items()]
        with self._database.transaction() as sql:
            into = "players (id, name, folded_name, token_hash, created_at)"
            sql.insert(into, rows, "ON CONFLICT (id) DO NOTHING")

    def _change(self, clause: str, *parameters: object) -> None:
        """The new revision, which commits in order, tells servers whom to drop from a cache."""
        with self._database.transaction(lock="players") as sql:
            # The last condition keeps a request that races an erasure from undoing it.
            sql.run(
                f"UPDATE players SET revision = ({_REVISION}) + 1, {clause} "
                "AND token_hash IS NOT NULL",
                parameters,
            )
