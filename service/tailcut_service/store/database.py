"""What the rest of the service needs of a database, whichever kind it is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import ClassVar, Literal, NamedTuple, Self

import msgspec
from eventsourcing import persistence
from msgspec import Struct

from tailcut_service.store.errors import Conflict, StoreError, Unavailable
from tailcut_service.store.sql import Dialect, Row, Sql
from tailcut_service.store.writes import Write

LOG_LOCK = "log"
"""The name of the lock that every append takes. A transaction that names it holds up all moves."""


class LastRow(NamedTuple):
    """The newest row of the log, by which a server can tell later that the log still has it."""

    position: int = 0
    stream: str = ""
    version: int = 0
    state: bytes = b""


class Heads(NamedTuple):
    """How far the database has got, in all that a server caches."""

    format: str
    last: LastRow
    games: dict[str, int]
    """The version of each game that was asked about, or 0 if there is no such game."""
    players: dict[str, int]
    """The players whose name or token has changed since a revision, each with their new one."""
    last_ruling: int = 0
    """The id of the latest ruling that has taken effect."""
    reconnected: bool = False
    """Whether the answer came over a new connection, and so perhaps from another server."""

    @classmethod
    def of(cls, row: Row) -> Self:
        """Read a row of the format, the games and players as JSON, the ruling and the last row."""
        last = LastRow(*row[4:]) if row[4] else LastRow()
        return cls(row[0], last, msgspec.json.decode(row[1]), msgspec.json.decode(row[2]), row[3])


class HeadReader(ABC):
    """The event loop's own line to the database, on which no other work can hold it up."""

    @abstractmethod
    async def read(self, game_ids: Sequence[str], players_revision: int) -> Heads: ...

    @abstractmethod
    async def close(self) -> None: ...


class Topic(Struct, frozen=True, gc=False):
    """Something that a client can wait for: a game's records, or a player's turns and notices."""

    kind: Literal["game", "player"]
    id: str


class Listener(ABC):
    """Hears what other processes write, for the topics that it is given and no others."""

    @abstractmethod
    def add(self, topic: Topic) -> None:
        """Listen for a topic. It counts as changed once, since news may have come just before."""

    @abstractmethod
    def remove(self, topic: Topic) -> None: ...

    @abstractmethod
    async def changed(self) -> Collection[Topic]:
        """Wait until some topics may have changed. After an error, all of them may have."""

    @abstractmethod
    async def close(self) -> None: ...


class Database(ABC):
    """The connections to a SQLite file or PostgreSQL schema, for transactions and appends.

    Any thread may use it. Every error of the driver's comes out as a StoreError.
    """

    dialect: ClassVar[Dialect]
    driver_error: ClassVar[type[Exception]]

    label: str
    """How to name this database to a person."""
    recorder: persistence.ApplicationRecorder
    """The library's reader of the log. Its errors are not yet ours, so use `LogRecorder`."""

    @abstractmethod
    def append(self, writes: Sequence[Write]) -> int:
        """Commit all the writes or none, and return the position of the last row."""

    @abstractmethod
    def probe(self) -> None:
        """Raise unless an append would succeed."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Sql]:
        """Borrow a connection for reads that are each a transaction of their own."""

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        """Run one read-only statement by itself."""
        with self.reading() as sql:
            return sql.run(statement, parameters)

    @abstractmethod
    def transaction(self, lock: str | None = None) -> AbstractContextManager[Sql]:
        """Begin a durable write. Those that name the same lock take turns, across processes."""

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Sql]:
        """Begin a transaction whose reads all see one moment."""

    @abstractmethod
    def inspection(self) -> AbstractContextManager[Sql]:
        """Begin a look at the schema, which waits for any migration and leaves nothing open."""

    @abstractmethod
    def migration(self) -> AbstractContextManager[Sql]:
        """Begin a transaction while no server is running, or raise InUse if one is."""

    @abstractmethod
    def recorder_statements(self) -> list[str]:
        """Return the library's statements that create the log and the tracking table if absent."""

    @abstractmethod
    def prepare_for_writing(self) -> None:
        """Set up, or refuse, what games and players need and a backup does not."""

    @abstractmethod
    def head_reader(self) -> HeadReader: ...

    @abstractmethod
    def listener(self) -> Listener: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _is_outage(self, error: BaseException) -> bool: ...

    @abstractmethod
    def _is_conflict(self, error: BaseException) -> bool: ...

    def _after_outage(self) -> None:  # noqa: B027
        """Drop whatever an outage may have spoiled."""

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn the driver's and the recorders' errors into ours. Bugs pass through."""
        try:
            yield
        except (self.driver_error, persistence.PersistenceError) as error:
            cause = error.__cause__ if isinstance(error.__cause__, self.driver_error) else error
            if self._is_conflict(cause):
                raise Conflict(f"{self.label}: a unique key is taken") from None
            reason = " ".join(str(cause).splitlines()[0].split()) if str(cause) else repr(cause)
            if isinstance(cause, persistence.OperationalError) or self._is_outage(cause):
                self._after_outage()
                raise Unavailable(f"Cannot use {self.label}: {reason}") from None
            raise StoreError(f"Cannot use {self.label}: {reason}") from error
