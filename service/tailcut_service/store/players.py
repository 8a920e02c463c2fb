"""Players. They are kept out of the log, where nothing could ever be erased."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from tailcut_service.clock import now
from tailcut_service.store import ids
from tailcut_service.store.database import Database, Sql, marks
from tailcut_service.store.names import fold_name


class Account(Struct, frozen=True, gc=False):
    id: str
    name: str | None


class Players:
    def __init__(self, database: Database) -> None:
        self._database = database

    def register(self, name: str) -> tuple[Account, str]:
        """A new player and the token, of which only a hash is kept."""
        account, token = Account(ids.new_player_id(), name), ids.new_token()
        row = (account.id, name, fold_name(name), ids.token_hash(token), None, now())
        with self._database.transaction() as sql:
            sql.insert("players", [row])
        return account, token

    def introduce(self, names: Mapping[str, str | None]) -> None:
        """Add players by id, with no token. Those who are known stay exactly as they are."""
        rows = [(id_, name, fold_name(name), None, None, now()) for id_, name in names.items()]
        with self._database.transaction() as sql:
            sql.insert("players", rows, "ON CONFLICT DO NOTHING")

    def by_ids(self, player_ids: Collection[str]) -> list[Account]:
        wanted = list(player_ids)
        return self._select(f"id IN ({marks(wanted)})", *wanted) if wanted else []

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

    def _select(self, clause: str, *parameters: object) -> list[Account]:
        statement = f"SELECT id, name FROM players WHERE {clause}"
        return [Account(*row) for row in self._database.query(statement, parameters)]

    def _change(self, clause: str, *parameters: object) -> None:
        with self._database.transaction() as sql:
            # The last condition keeps a request that races an erasure from undoing it.
            sql.run(f"UPDATE players SET {clause} AND token_hash IS NOT NULL", parameters)
            _bump_revision(sql)


def _bump_revision(sql: Sql) -> None:
    """Tell every process to forget the names and tokens that it has cached."""
    sql.run(
        "UPDATE tailcut_meta SET value = CAST(CAST(value AS BIGINT) + 1 AS TEXT) "
        "WHERE name = 'players_revision'"
    )
