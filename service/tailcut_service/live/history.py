"""A game's past: its records, and the table as it stood after any of them."""

from collections.abc import Sequence
from itertools import accumulate

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, evolve, fold
from tailcut_service.live.cache import Folded
from tailcut_service.live.lane import Lane
from tailcut_service.live.lru import Lru
from tailcut_service.store import rows
from tailcut_service.store.log import Log
from tailcut_service.store.rows import Retry

_GAMES = 512
_BOOKMARKS_PER_GAME = 8


class History:
    """Each method takes the game as it stands now, and reads no further than that."""

    def __init__(self, log: Log, lane: Lane) -> None:
        self._log = log
        self._lane = lane
        # Where recent readers stopped, so that the next page does not fold from the start.
        self._bookmarks: Lru[str, list[Table]] = Lru(_GAMES)

    async def records(self, game: Folded, after: int, limit: int) -> Sequence[Record]:
        table = game.table
        behind = table.version - after
        if behind <= 0:
            return ()
        if behind <= len(game.latest):
            return game.latest[-behind:][:limit]
        return await self._lane.run(self._read, table, after, min(table.version, after + limit))

    async def at(self, game: Folded, version: int) -> Table:
        table = game.table
        if version == table.version:
            return table
        if version > table.version:
            raise Refusal("not_found", f"This game has only reached version {table.version}.")
        past = await self._lane.run(self._fold, table, self._nearest(game, version), version)
        self._mark(past)
        return past

    async def frames(self, game: Folded, after: int, limit: int) -> list[tuple[Record, Table]]:
        """Each record past `after`, with the table that it led to."""
        records = await self.records(game, after, limit)
        if not records:
            return []
        first = await self.at(game, records[0].version)
        tables = list(accumulate(records[1:], evolve, initial=first))
        self._mark(tables[-1])
        return list(zip(records, tables, strict=True))

    async def retries(self, table: Table) -> dict[Retry, int]:
        stored = await self._lane.run(self._log.read, table.id, 0, table.version)
        return rows.retries(stored)

    def _read(self, table: Table, after: int, upto: int) -> list[Record]:
        return rows.decode(table.ruleset, self._log.read(table.id, after, upto))

    def _fold(self, table: Table, start: Table | None, version: int) -> Table:
        if start is None:
            return self._log.game(table.id, upto=version).folded()
        return fold(start, self._read(table, start.version, version))

    def _nearest(self, game: Folded, version: int) -> Table | None:
        known = (*game.milestones, *(self._bookmarks.get(game.table.id) or ()))
        earlier = [past for past in known if past.version <= version]
        return max(earlier, key=lambda past: past.version, default=None)

    def _mark(self, past: Table) -> None:
        marks = [*(self._bookmarks.get(past.id) or ()), past]
        self._bookmarks.put(past.id, marks[-_BOOKMARKS_PER_GAME:])
