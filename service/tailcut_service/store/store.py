"""Opening a database."""

import re
from typing import Self

from tailcut_domain.registry import RULESETS, Registry
from tailcut_service.store import schema
from tailcut_service.store.database import Database
from tailcut_service.store.errors import StoreError
from tailcut_service.store.log import Log
from tailcut_service.store.players import Players
from tailcut_service.store.sqlite import SqliteDatabase

# Messages show a file's path, so a mistyped URL must not pass for one: it may hold a password.
_meant_as_url = re.compile(r"://|\bpassword\s*=|^(?!/).*:[^/\\]*@").search


class Store:
    """An open Tailcut database. `location` is a file's path or a `postgresql://` URL."""

    def __init__(
        self, location: str, registry: Registry = RULESETS, *, create: bool = True
    ) -> None:
        self.registry = registry
        self.database = connect(location, create=create)
        try:
            schema.prepare(self.database, create=create)
            self.secret = bytes.fromhex(schema.setting(self.database, "secret"))
        except BaseException:
            self.database.close()
            raise
        self.log = Log(self.database, registry)
        self.players = Players(self.database)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(location: str, *, create: bool) -> Database:
    """The database as it is, whether or not it is ours."""
    if location.startswith(("postgresql://", "postgres://")):
        from tailcut_service.store.postgres import PostgresDatabase  # Slow to import, and large.

        return PostgresDatabase(location)
    if not location or location == ":memory:" or _meant_as_url(location):
        raise StoreError("A database is the path of a file, or a URL that begins postgresql://.")
    return SqliteDatabase(location, create=create)
