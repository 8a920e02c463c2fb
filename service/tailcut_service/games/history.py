"""A game's past: its records, and the table as it stood after any of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import msgspec
from cachetools import LRUCache
from msgspec import UNSET, Raw
from msgspec.structs import replace

from tailcut_domain.refusal import Refusal
from tailcut_domain.seats import Viewer
from tailcut_domain.table.forks import Inheritance, inheritance
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, evolve, fold, initial
from tailcut_projections.game import Frame, Profiles, card_viewer, game_for, record_for
from tailcut_projections.moments import Moment
from tailcut_projections.scores import scores
from tailcut_projections.story.lines import StoryLine
from tailcut_projections.story.narrator import Narrator
from tailcut_service.games.cache import CachedGame
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store import rows
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

_GAMES = 512
_BOOKMARKS_PER_GAME = 8
_RECORDS_PER_FRAME = 8
"""How many plain records cost as much to show as one frame."""

_encode = msgspec.json.Encoder().encode

_Steps = Sequence[tuple[Record, Table]]
"""Consecutive records, each with the table as that record left it."""
_Showing = Callable[[_Steps, Profiles], Iterable[object]]


class _Stretch(NamedTuple):
    """The records that a job is to read: those past `after`, up to the version `upto`."""

    table: Table
    seed: bytes
    after: int
    upto: int

    def read(self, store: Store) -> list[Record]:
        return store.log.stretch(*self).records


class History:
    """Reads games' pasts for the routes that show records, earlier versions, stories and scores.

    Each method takes the game as it stands now, and reads no further than that. Whatever grows with
    the game is read and encoded off the event loop.
    """

    def __init__(self, readers: Readers) -> None:
        self._readers = readers
        # Where recent readers stopped, so that the next page does not fold from the start.
        self._bookmarks: LRUCache[str, list[Table]] = LRUCache(_GAMES)

    async def records(
        self, game: CachedGame, viewer: Viewer, after: int, limit: int
    ) -> list[bytes]:
        """Return up to `limit` records past a version, as JSON that is redacted for the viewer."""
        table, viewer = game.table, card_viewer(game.table, viewer)
        if (behind := table.version - after) <= 0:
            return []
        if behind <= len(game.latest):
            return _redacted(table, game.latest[-behind:][:limit], viewer)
        wanted = _Stretch(table, game.seed, after, min(table.version, after + limit))
        return await self._readers.sized(wanted.upto - after).run(_records, wanted, viewer)

    async def at(self, game: CachedGame, version: int) -> Table:
        """Return the table as it stood at a version."""
        if version == game.table.version:
            return game.table
        if version > game.table.version:
            raise Refusal("not_found", f"This game has only reached version {game.table.version}.")
        wanted = self._from_nearest(game, version, version)
        return self._mark(await self._readers.sized(version - wanted.after).run(_fold, wanted))

    async def frames(
        self, game: CachedGame, viewer: Viewer, after: int, limit: int, *, told: bool
    ) -> list[bytes]:
        cards_of = card_viewer(game.table, viewer)
        return await self._walk(game, after, limit, partial(_frames, viewer, cards_of, told))

    async def story(self, game: CachedGame, viewer: Viewer, after: int, limit: int) -> list[bytes]:
        """Return as JSON the lines that tell up to `limit` records past a version."""
        cards_of = card_viewer(game.table, viewer)
        return await self._walk(game, after, limit, partial(_story, cards_of))

    async def _walk(self, game: CachedGame, after: int, limit: int, show: _Showing) -> list[bytes]:
        if (upto := min(game.table.version, after + limit)) <= after:
            return []
        # A single last record needs no fold, and is what a table in the browser mostly asks for.
        if after + 1 == game.table.version:
            wanted = _Stretch(self._mark(game.table), game.seed, after, upto)
        else:
            wanted = self._from_nearest(game, after, upto)
        cost = after - wanted.after + (upto - after) * _RECORDS_PER_FRAME
        shown, last = await self._readers.sized(cost).run(_walk, wanted, after, show)
        self._mark(last)
        return shown

    async def scores(self, game: CachedGame) -> Raw:
        wanted = _Stretch(game.table, game.seed, 0, game.table.version)
        return await self._readers.sized(wanted.upto).run(_scores, wanted)

    async def inheritance(self, game: CachedGame, version: int, heir: str) -> Inheritance:
        """Return what a player's fork of an ended game inherits at a version."""
        table = game.table
        return await self._readers.sized(table.version).run(_inheritance, table.id, version, heir)

    async def use_of(
        self, game: CachedGame, key: IdempotencyKey
    ) -> tuple[IdempotencyKey, int] | None:
        """Return the earlier request with this key and the version that answered it, if any."""
        table = game.table
        return await self._readers.sized(table.version // 10).run(_use_of, table, key)

    def _from_nearest(self, game: CachedGame, version: int, upto: int) -> _Stretch:
        """Return the stretch that begins at the latest known table not past the version."""
        known = (*game.milestones, *self._bookmarks.get(game.table.id, ()))
        if earlier := [past for past in known if past.version <= version]:
            start = max(earlier, key=lambda past: past.version)
            return _Stretch(start, game.seed, start.version, upto)
        return _Stretch(game.table, game.seed, 0, upto)

    def _mark(self, past: Table) -> Table:
        others = [it for it in self._bookmarks.get(past.id, ()) if it.version != past.version]
        self._bookmarks[past.id] = [*others, past][-_BOOKMARKS_PER_GAME:]
        return past


def _redacted(table: Table, records: Sequence[Record], viewer: Viewer) -> list[bytes]:
    return [_encode(record_for(table, record, viewer)) for record in records]


def _records(store: Store, wanted: _Stretch, viewer: Viewer) -> list[bytes]:
    with audited_on_failure(store, wanted.table.id):
        return _redacted(wanted.table, wanted.read(store), viewer)


def _folded(wanted: _Stretch, records: Sequence[Record]) -> Table:
    """Return the table after these records, which are the first of the stretch."""
    table = wanted.table
    if not wanted.after:
        return fold(initial(table.id, table.ruleset, records[0], table.notes), records[1:])
    return fold(table, [record for record in records if record.version > table.version])


def _fold(store: Store, wanted: _Stretch) -> Table:
    with audited_on_failure(store, wanted.table.id):
        return _folded(wanted, wanted.read(store))


def _walk(store: Store, wanted: _Stretch, after: int, show: _Showing) -> tuple[list[bytes], Table]:
    with audited_on_failure(store, wanted.table.id):
        records, unshown = wanted.read(store), after - wanted.after
        first = _folded(wanted, records[: unshown + 1])
        tables = list(accumulate(records[unshown + 1 :], evolve, initial=first))
        players = {it.player for table in tables for it in table.chairs if it.player}
        players.update(filter(None, (getattr(it.event, "player", None) for it in records)))
        notes = store.sanctions.applied_to(first).notes
        shown = [replace(table, notes=notes) for table in tables]
        steps = list(zip(records[unshown:], shown, strict=True))
        return list(map(_encode, show(steps, store.players.profiles(players)))), tables[-1]


def _narrator(steps: _Steps, profiles: Profiles) -> Narrator:
    return Narrator(steps[0][1].ruleset.name, {it: known.name for it, known in profiles.items()})


def _frames(
    viewer: Viewer, cards_of: Viewer, told: bool, steps: _Steps, profiles: Profiles
) -> Iterator[Frame]:
    narrator = _narrator(steps, profiles)
    for record, table in steps:
        story = narrator.lines(Moment(table, record, cards_of)) if told else UNSET
        yield Frame(record_for(table, record, cards_of), game_for(table, viewer, profiles), story)


def _story(viewer: Viewer, steps: _Steps, profiles: Profiles) -> Iterator[StoryLine]:
    narrator = _narrator(steps, profiles)
    for record, table in steps:
        yield from narrator.lines(Moment(table, record, viewer))


def _scores(store: Store, wanted: _Stretch) -> Raw:
    table = wanted.table
    with audited_on_failure(store, table.id):
        return Raw(_encode(scores(table.id, table.ruleset, wanted.read(store))))


def _inheritance(store: Store, game_id: str, version: int, heir: str) -> Inheritance:
    game = store.log.game(game_id)
    return inheritance(game.first, game.records, version, heir)


def _use_of(store: Store, table: Table, key: IdempotencyKey) -> tuple[IdempotencyKey, int] | None:
    with audited_on_failure(store, table.id):
        stored = store.log.read(table.id, upto=table.version)
        used = rows.keys(rows.parse([row for row in stored if key.key.encode() in row]))
        return next((it for it in used.items() if it[0].key == key.key), None)
