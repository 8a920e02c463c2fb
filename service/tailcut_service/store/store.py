"""Opening a database."""

import re
from typing import Self

from tailcut_domain.registry import RULESETS, Registry
from tailcut_service.store import migrations
from tailcut_service.store.archive import Archive
from tailcut_service.store.database import Database
from tailcut_service.store.deliveries import Deliveries
from tailcut_service.store.errors import StoreError
from tailcut_service.store.heartbeats import Heartbeats
from tailcut_service.store.invitations import Invitations
from tailcut_service.store.live_games import LiveGames
from tailcut_service.store.log import Log
from tailcut_service.store.notices import Notices
from tailcut_service.store.players import Players
from tailcut_service.store.queues import Queues
from tailcut_service.store.recorder import LogRecorder
from tailcut_service.store.sanctions import Sanctions
from tailcut_service.store.sqlite.database import SqliteDatabase
from tailcut_service.store.tokens import Tokens
from tailcut_service.store.tree import StoredTree
from tailcut_service.store.webhooks import Webhooks

# Messages show a file's path, so a mistyped URL must not pass for one: it may hold a password.
_meant_as_url = re.compile(r"://|\bpassword\s*=|^(?!/).*:[^/\\]*@").search


class Store:
    """An open Tailcut database. `location` is a file's path or a `postgresql://` URL.

    `create` makes the database if there is none. A database in an older format is migrated, unless
    it is opened `read_only`: then it stays exactly as it is, and its games and names can be read.
    """

    def __init__(
        self,
        location: str,
        registry: Registry = RULESETS,
        *,
        create: bool = True,
        read_only: bool = False,
    ) -> None:
        self.registry = registry
        self.database = database = connect(location, create=create, read_only=read_only)
        try:
            self.upgraded_from = (
                None
                if read_only
                else migrations.bring_up_to_date(database, registry, create=create)
            )
            with database.inspection() as sql:
                self.format = migrations.format_of(sql, database.label, create=False)
                self.secret = bytes.fromhex(migrations.setting(sql, database.label, "secret"))
        except BaseException:
            database.close()
            raise
        self.recorder = LogRecorder(database)
        self.archive = Archive(database)
        self.log = Log(database, registry, self.archive if self.format >= 3 else None)
        self.live_games = LiveGames(database)
        self.heartbeats = Heartbeats(database)
        self.players = Players(database)
        self.tokens = Tokens(database)
        self.notices = Notices(database, self.players)
        self.webhooks = Webhooks(database)
        self.deliveries = Deliveries(database, self.notices)
        self.tree = StoredTree(database)
        self.invitations = Invitations(database)
        self.sanctions = Sanctions(database, has_tables=self.format >= 3)
        self.queues = Queues(database)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_url(location: str) -> bool:
    """Return whether a location names PostgreSQL and not a file. Refuse one that is neither."""
    if location.startswith(("postgresql://", "postgres://")):
        return True
    if not location or location == ":memory:" or _meant_as_url(location):
        raise StoreError("A database is the path of a file, or a URL that begins postgresql://.")
    return False


def connect(location: str, *, create: bool, read_only: bool = False) -> Database:
    """Open a database as it is, without checking that it is ours."""
    if is_url(location):
        from tailcut_service.store.postgres.database import PostgresDatabase  # Slow to import.

        return PostgresDatabase(location)
    return SqliteDatabase(location, create=create and not read_only, read_only=read_only)
