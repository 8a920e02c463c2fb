"""The event log: every game's stream, in one order of commits."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import msgspec

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.table.events import TABLE_EVENTS, TurnTimedOut, event_names
from tailcut_domain.table.state import Table
from tailcut_service.store import decoding
from tailcut_service.store.archive import Archive, StoredRows
from tailcut_service.store.database import Database, LastRow
from tailcut_service.store.decoding import StoredGame, Stretch
from tailcut_service.store.errors import Conflict, Damaged, NewerRelease, Unavailable
from tailcut_service.store.recorder import LogRecorder
from tailcut_service.store.sql import marks
from tailcut_service.store.writes import Write

_PROMPT_SECONDS = 1
SEATING_TOPICS = tuple(kind.__name__ for kind in TABLE_EVENTS if kind is not TurnTimedOut)
"""The types of event that change who sits at a game, or whether it has begun or ended."""

_LAST = 2**62
_IDS_AT_ONCE = 500

# The recorder's own query wraps each row in an object, which takes five times as long.
_STREAM = (
    "SELECT state FROM stored_events WHERE originator_id = ? "
    "AND originator_version > ? AND originator_version <= ? {} ORDER BY originator_version"
)
_UNLESS_PACKED = "AND NOT EXISTS (SELECT 1 FROM archive WHERE game = ?)"
_is_seating = re.compile(f'"type":"({"|".join(SEATING_TOPICS)})"'.encode()).search


class Appended(NamedTuple):
    """The result of appending several writes together."""

    lost: set[int]
    """The indexes of the writes whose first version somebody else had taken."""
    position: int = 0
    """The log position of the last row stored, or 0 if unknown."""


class Entry(NamedTuple):
    """Where a row is, and what type of event it holds."""

    position: int
    game: str
    version: int
    topic: str


class SeatingRows(NamedTuple):
    """The rows of a game that change its seats or status, by version."""

    positions: dict[int, int]
    states: dict[int, bytes]
    """The bytes of each seating row and of the row before it. A packed game has none here."""


class Outline(NamedTuple):
    """A game with its seats and status but not its cards, and its place in the log."""

    table: Table
    start: int
    """The position of the game's first record."""
    ending: int | None
    """The position of the game's end, if it has ended."""


def no_such_game() -> Refusal:
    return Refusal("not_found", "There is no game with that id. Check the id.")


def not_over() -> Refusal:
    return Refusal("game_not_over", "The cards stay hidden until the game has ended. Ask then.")


class Log:
    """Appends games' rows and reads them back, with all the SQL on the table of events.

    Every part of the service reads games through it. What it returns as records has been checked
    against the hash chain, and a game that fails is raised as Damaged or NewerRelease.
    """

    def __init__(self, database: Database, registry: Registry, archive: Archive | None) -> None:
        """`archive` is None for a database in a format that has none."""
        self._archive = archive
        self._database = database
        self._registry = registry
        self._position = database.dialect.position
        self._entry = f"{self._position}, originator_id, originator_version, topic"
        self._topics = sorted(
            {name for it in registry.every_version for name in event_names(it.events)}
        )

    def append(self, writes: Sequence[Write]) -> Appended:
        """Store the writes in one transaction, leaving out those that lose a race."""
        pending = dict(enumerate(writes))
        lost: set[int] = set()
        in_doubt, started = False, time.monotonic()
        while pending:
            try:
                return Appended(lost, self._database.append(list(pending.values())))
            except Unavailable:
                # The connection may only have been stale, or only the acknowledgement lost.
                if in_doubt or time.monotonic() - started > _PROMPT_SECONDS:
                    raise
                self._require_predecessors(writes)
                in_doubt = True
            except Conflict:
                taken = self._taken(pending)
                if not taken:
                    raise
                for index, found in taken.items():
                    # Equal rows prove nothing by themselves: a rival may make the same move.
                    if not (in_doubt and found == [row.state for row in pending[index].rows]):
                        lost.add(index)
                    del pending[index]
        return Appended(lost)

    def _require_predecessors(self, writes: Sequence[Write]) -> None:
        """Refuse to retry writes whose earlier rows the log lacks, as it may after a failover."""
        for write in writes:
            before = write.rows[0].originator_version - 1
            if before and not self.read(write.game, before - 1, before):
                raise Unavailable("The database has lost records that a write was to follow.")

    def _taken(self, writes: dict[int, Write]) -> dict[int, Sequence[bytes]]:
        """Return the rows that already stand where each write was to go."""
        found = {
            index: self.read(game, new[0].originator_version - 1, new[-1].originator_version)
            for index, (game, new, *_) in writes.items()
        }
        return {index: stored for index, stored in found.items() if stored}

    def read(self, game_id: str, after: int = 0, upto: int = _LAST) -> Sequence[bytes]:
        """Return a game's rows as they were stored, unchecked and with their secrets."""
        return self._rows(game_id, after, upto).states

    def _rows(self, game_id: str, after: int = 0, upto: int = _LAST) -> StoredRows:
        """Return a game's rows in a range of versions, even if it is being packed meanwhile."""
        guard, more = (_UNLESS_PACKED, [game_id]) if self._archive else ("", [])
        with self._database.reading() as sql:
            states = sql.states(_STREAM.format(guard), [game_id, after, upto, *more])
        if not states and self._archive and (packed := self._archive.read(game_id)):
            return packed._replace(states=packed.states[after:upto])
        return StoredRows(states)

    def game(self, game_id: str) -> StoredGame:
        return self.decode(game_id, *self._rows(game_id))

    def decode(
        self, game_id: str, stored: Sequence[bytes], are_chained: bool = False
    ) -> StoredGame:
        """Return the game that has these rows."""
        if not stored:
            raise no_such_game()
        with self._telling_newer_from_damaged(game_id):
            return decoding.whole_game(game_id, stored, self._registry, are_chained)

    def read_on(self, versions: Mapping[str, int]) -> dict[str, Sequence[bytes]]:
        """Return the rows of several games, each beginning with the row of the given version."""
        select = (
            "SELECT originator_id, originator_version, state FROM stored_events "
            f"WHERE originator_id = ? AND originator_version >= ? {_UNLESS_PACKED}"
        )
        statement = " UNION ALL ".join([select] * len(versions))
        parameters = [value for game, at in versions.items() for value in (game, at, game)]
        found = defaultdict(list)
        for game_id, _, state in sorted(self._database.query(statement, parameters)):
            found[game_id].append(state or b"")
        return {game: found[game] or self.read(game, at - 1) for game, at in versions.items()}

    def continuation(self, table: Table, seed: bytes, stored: Sequence[bytes]) -> Stretch:
        """Decode the records past the table's version, from the rows that `read_on` gave."""
        with self._telling_newer_from_damaged(table.id):
            return decoding.stretch(table, seed, table.version, stored)

    def stretch(self, table: Table, seed: bytes, after: int, upto: int = _LAST) -> Stretch:
        """Return a game's records past `after`. If `upto` is given, all up to it must be there."""
        stored, are_chained = self._rows(table.id, max(after - 1, 0), upto)
        with self._telling_newer_from_damaged(table.id):
            found = decoding.stretch(table, seed, after, stored, are_chained)
        if upto != _LAST and (reached := after + len(found.records)) < upto:
            raise Damaged(table.id, f"record {reached + 1} is missing")
        return found

    @contextmanager
    def _telling_newer_from_damaged(self, game_id: str) -> Iterator[None]:
        """Raise NewerRelease in place of Damaged if the game has an event of an unknown type.

        A row names its type twice, and damage would not make up the same name in both places.
        """
        try:
            yield
        except Damaged:
            for topic, state in self._database.query(
                "SELECT topic, state FROM stored_events "
                f"WHERE originator_id = ? AND topic NOT IN ({marks(self._topics)})",
                [game_id, *self._topics],
            ):
                with suppress(ValueError, LookupError, TypeError):
                    if msgspec.json.decode(state)["event"]["type"] == topic:
                        raise NewerRelease(game_id, f"it has the event {topic[:40]!r}") from None
            raise

    def holds(self, row: LastRow) -> bool:
        """Return whether the log has reached the row's position, and still has that row."""
        stored = self.read(row.stream, row.version - 1, row.version)
        return stored == [row.state] and self.head() >= row.position

    def last(self, game_id: str) -> Entry | None:
        found = self._database.query(
            f"SELECT {self._entry} FROM stored_events WHERE originator_id = ? "
            "ORDER BY originator_version DESC LIMIT 1",
            [game_id],
        )
        return Entry(*found[0]) if found else None

    def endings(self, after: int, limit: int, upto: int = _LAST) -> list[Entry]:
        """Return up to `limit` of the rows that end games, in log order, past a position."""
        found = self._database.query(
            f"SELECT {self._entry} FROM stored_events WHERE topic = 'GameEnded' "
            f"AND {self._position} > ? AND {self._position} <= ? ORDER BY {self._position} LIMIT ?",
            [after, upto, limit],
        )
        return [Entry(*row) for row in found]

    def ended_games(self) -> int:
        statement = "SELECT COUNT(*) FROM stored_events WHERE topic = 'GameEnded'"
        return int(self._database.query(statement)[0][0])

    def first_rows(self, game_ids: Sequence[str]) -> dict[str, bytes]:
        """Return the first row of each of these games, unchecked."""
        statement = (
            "SELECT originator_id, state FROM stored_events "
            f"WHERE originator_id IN ({marks(game_ids)}) AND originator_version = 1"
        )
        return {game: state or b"" for game, state in self._database.query(statement, game_ids)}

    def seating_rows(self, game_ids: Sequence[str]) -> dict[str, SeatingRows]:
        """Return the rows that `outline` needs of each of these games, with one query for all."""
        found = {game_id: SeatingRows({}, {}) for game_id in game_ids}
        for game_id, version, position, is_packed, before, state in self._database.query(
            f"SELECT originator_id, originator_version, {self._position}, "
            "(SELECT 1 FROM archive WHERE game = e.originator_id), "
            "(SELECT state FROM stored_events WHERE originator_id = e.originator_id "
            "AND originator_version = e.originator_version - 1), state FROM stored_events AS e "
            f"WHERE originator_id IN ({marks(game_ids)}) "
            f"AND topic || '' IN ({marks(SEATING_TOPICS)})",
            [*game_ids, *SEATING_TOPICS],
        ):
            found[game_id].positions[version] = position
            if not is_packed:
                found[game_id].states.update({version - 1: before or b"", version: state or b""})
        return found

    def outline(self, game_id: str, seating: SeatingRows, upto: int) -> Outline:
        """Return a game's seats and status without folding a move, and its end if by `upto`."""
        positions, states = seating
        versions = set(positions)
        if not states:
            states = dict(enumerate(self.read(game_id), 1))
            versions.update(version for version, row in states.items() if _is_seating(row))
        with self._telling_newer_from_damaged(game_id):
            table = decoding.outline(game_id, states, sorted(versions - {1}), self._registry)
        ending = positions.get(table.version, _LAST) if table.ended else _LAST
        return Outline(table, positions[1], ending if ending <= upto else None)

    def game_ids(self) -> Iterator[str]:
        """Yield the id of every game, even of one that has lost its first row."""
        last = ""
        while batch := self._database.query(
            "SELECT DISTINCT originator_id FROM stored_events WHERE originator_id > ? "
            "AND originator_id NOT LIKE '%/%' ORDER BY originator_id LIMIT ?",
            [last, _IDS_AT_ONCE],
        ):
            yield from (game_id for (game_id,) in batch)
            (last,) = batch[-1]

    def head(self) -> int:
        """Return the position of the last row. Positions rise with each commit, with gaps."""
        return LogRecorder(self._database).max_notification_id()

    def analyze(self) -> None:
        with self._database.transaction() as sql:
            sql.analyze(["stored_events"])
