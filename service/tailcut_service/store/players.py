"""Players. They are kept out of the log, where nothing could ever be erased."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant, instant
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import Profile, bot_name
from tailcut_service.store import ids
from tailcut_service.store.database import Database
from tailcut_service.store.names import name_key
from tailcut_service.store.sql import Sql, marks

PLAYERS_LOCK = "players"
WEBHOOKS_LOCK = "webhooks"

_REVISION = "SELECT COALESCE(MAX(revision), 0) FROM players"
_AT_ONCE = 1_000
_NEW = "players (id, name, name_key, bot, created_at)"


InvitedBy = Literal["anybody", "past_players"]
"""Whose invitations a player takes: anybody's, or only those of players met in a finished game."""


class Account(Struct, frozen=True, gc=False):
    """A player's id, name and bot flag. The name is None once the player has been erased."""

    id: str
    name: str | None
    bot: bool = False
    invitations: InvitedBy = "anybody"


class Players:
    """The table of players. Each change raises a revision, by which servers drop their caches."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def register(
        self, name: str, bot: bool = False, label: str | None = None
    ) -> tuple[Account, str]:
        """Store a new player, and return the account and its token, of which a hash is kept."""
        account, token, now = Account(ids.new_player_id(), name, bot), ids.new_token(), _now()
        with self._database.transaction() as sql:
            sql.insert(_NEW, [(account.id, name, name_key(name), int(bot), now)])
            first = (ids.new_token_id(), account.id, ids.token_hash(token), "account", now, label)
            sql.insert("tokens (id, player, hash, scope, created_at, label)", [first])
        return account, token

    def introduce(self, names: Mapping[str, str | None], *, bot: bool = False) -> None:
        """Add players by id, with no token. Any who are known stay exactly as they are."""
        rows = [
            (id_, name, name and name_key(name), int(bot), _now()) for id_, name in names.items()
        ]
        with self._database.transaction() as sql:
            sql.insert(_NEW, rows, "ON CONFLICT (id) DO NOTHING")

    def by_ids(self, player_ids: Collection[str]) -> list[Account]:
        wanted = list(player_ids)
        return self._select(f"id IN ({marks(wanted)})", *wanted) if wanted else []

    def profiles(self, player_ids: Collection[str]) -> dict[str, Profile]:
        """Return the profiles of people and built-in bots, leaving out ids that are nobody's."""
        bots = {player: Profile(bot_name(player), True) for player in player_ids if is_bot(player)}
        people = self.by_ids([player for player in player_ids if player not in bots])
        return {account.id: Profile(account.name, account.bot) for account in people} | bots

    def names(self, player_ids: Collection[str]) -> dict[str, str | None]:
        """Return the names of people and built-in bots. It reads a database of any format."""
        people = [player for player in player_ids if not is_bot(player)]
        names: dict[str, str | None] = {}
        for some in (people[at : at + _AT_ONCE] for at in range(0, len(people), _AT_ONCE)):
            named = f"SELECT id, name FROM players WHERE id IN ({marks(some)})"
            names.update(self._database.query(named, some))
        return names | {player: bot_name(player) for player in player_ids if is_bot(player)}

    def by_name(self, name: str, after_id: str, limit: int) -> list[Account]:
        clause = "name_key = ? AND id > ? ORDER BY id LIMIT ?"
        return self._select(clause, name_key(name), after_id, limit)

    def by_prefix(self, prefix: str, after: tuple[str, str], limit: int) -> list[Account]:
        """Return players whose names begin so, in the order of their keys, past a key and an id."""
        start = name_key(prefix)
        clause = "(name_key, id) > (?, ?) AND name_key < ? ORDER BY name_key, id LIMIT ?"
        return self._select(clause, *max(after, (start, "")), f"{start}\U0010ffff", limit)

    def change(
        self, player_id: str, name: str | None, bot: bool | None, invitations: InvitedBy | None
    ) -> None:
        """Set each profile field that is not None. Erased players and locked names stay so."""
        with revising(self._database) as sql:
            locked = "SELECT reason FROM sanctions WHERE subject = ? AND type = 'renamed'"
            for (reason,) in sql.run(locked, [player_id]) if name else ():
                raise Refusal("name_locked", f"The operator has set and locked your name: {reason}")
            sql.run(
                "UPDATE players SET bot = COALESCE(?, bot), invitations = COALESCE(?, invitations) "
                "WHERE id = ?",
                [None if bot is None else int(bot), invitations, player_id],
            )
            _set_name(sql, player_id, name)

    def impose_name(self, player_id: str, name: str) -> None:
        """Set a name on the operator's ruling, though it is locked."""
        with revising(self._database) as sql:
            _set_name(sql, player_id, name)

    def erase(self, player_id: str) -> None:
        """Delete the player's name, tokens, codes, webhooks and blocks. It may be repeated."""
        with revising(self._database) as sql:
            sql.run("UPDATE players SET name = NULL, name_key = NULL WHERE id = ?", [player_id])
            revoke_all(sql, player_id)
            sql.run("DELETE FROM blocks WHERE player = ? OR blocked = ?", [player_id] * 2)
            sql.insert("tailcut_meta", [("scrub", "due")], "ON CONFLICT DO NOTHING")
            revise(sql, player_id)

    def scrub(self) -> None:
        """Write SQLite's table of players afresh, if a name has been erased since the last time.

        SQLite zeroes a deleted row, but not the copies left where it has rebalanced a page.
        """
        due = "FROM tailcut_meta WHERE name = 'scrub'"
        if self._database.dialect.name == "sqlite" and self._database.query(f"SELECT 1 {due}"):
            with self._database.transaction() as sql:
                sql.run("CREATE TEMPORARY TABLE kept_players AS SELECT * FROM players")
                sql.run("DELETE FROM players")
                sql.run("INSERT INTO players SELECT * FROM kept_players")
                sql.run("DROP TABLE kept_players")
                sql.run(f"DELETE {due}")

    def revision(self) -> int:
        return int(self._database.query(_REVISION)[0][0])

    def any_revised(self, player_ids: Sequence[str]) -> bool:
        """Return whether any of these accounts has been changed since it was registered."""
        return bool(self._select(f"id IN ({marks(player_ids)}) AND revision > 0", *player_ids))

    def _select(self, clause: str, *parameters: object) -> list[Account]:
        found = self._database.query(
            f"SELECT id, name, bot, invitations FROM players WHERE {clause}", parameters
        )
        return [Account(player, name, bool(bot), by) for player, name, bot, by in found]


@contextmanager
def revising(database: Database) -> Iterator[Sql]:
    """Begin a change to accounts. Such changes take turns, so their revisions commit in order."""
    with database.transaction(lock=PLAYERS_LOCK) as sql:
        yield sql


def revise(sql: Sql, player_id: str) -> None:
    """Tell every server to drop the player from its cache."""
    sql.run(f"UPDATE players SET revision = ({_REVISION}) + 1 WHERE id = ?", [player_id])


def revoke_all(sql: Sql, player_id: str) -> None:
    """Delete all of a player's tokens, with their codes and webhooks."""
    for table in ("tokens", "codes"):
        sql.run(f"DELETE FROM {table} WHERE player = ?", [player_id])
    drop_webhooks(sql, "player = ?", [player_id])


def drop_webhooks(sql: Sql, which: str, parameters: Sequence[object]) -> None:
    """Delete the webhooks that meet a condition, with whatever was yet to be delivered to them."""
    sql.lock(WEBHOOKS_LOCK)
    for (webhook,) in sql.run(f"DELETE FROM webhooks WHERE {which} RETURNING id", parameters):
        sql.run("DELETE FROM deliveries WHERE webhook = ?", [webhook])


def _set_name(sql: Sql, player_id: str, name: str | None) -> None:
    statement = "UPDATE players SET name = ?, name_key = ? WHERE id = ? AND name IS NOT NULL"
    if name:
        sql.run(statement, [name, name_key(name), player_id])
    revise(sql, player_id)


def _now() -> Instant:
    return instant(datetime.now(UTC))
