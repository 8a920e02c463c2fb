"""Where a dataset's games and names come from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import msgspec
from msgspec import Struct

from tailcut_service.dataset.folder import Folder
from tailcut_service.dataset.rows import Wanted
from tailcut_service.exports.feed import endings
from tailcut_service.exports.files import Found
from tailcut_service.remote.client import Query, Refused, Remote, decode
from tailcut_service.remote.feed import feed_pages
from tailcut_service.store.store import Store

Names = Mapping[str, str | None]

_NAMES_AT_ONCE = 1_000


class Source(Protocol):
    """A supplier of ended games and of their players' names."""

    def games(self, folder: Folder) -> Iterator[Wanted]:
        """Yield each game that the folder lacks, once."""

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        """Return the known names of these players at least. An erased player's name is None."""

    def stored_up_to(self, folder: Folder, game_id: str) -> None:
        """Note that the folder has every game that this source yielded up to this one."""
        return


class FromDatabase(Source):
    """A database's ended games, which the workers read for themselves by id."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def games(self, folder: Folder) -> Iterator[Wanted]:
        return (Wanted(it.game) for it in endings(self._store) if folder.is_new(it.game))

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        names: dict[str, str | None] = {}
        for start in range(0, len(players), _NAMES_AT_ONCE):
            names |= self._store.players.names(players[start : start + _NAMES_AT_ONCE])
        return names


class _Identified(Struct):
    id: str


class _Named(Struct):
    player: str
    name: str | None


class _Names(Struct):
    items: list[_Named]
    next: str | None


class FromServer(Source):
    """The games in a server's feed, from where the last run stopped."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote

    def games(self, folder: Folder) -> Iterator[Wanted]:
        after = folder.last_from(self._remote.url)
        try:
            yield from self._after(folder, after)
        except Refused as refused:
            if not (after and refused.code == "not_found"):
                raise
            yield from self._after(folder, None)  # It may have gone back to an older backup.

    def _after(self, folder: Folder, after: str | None) -> Iterator[Wanted]:
        for page in feed_pages(self._remote, {"after": after}):
            for export in page:
                if folder.is_new(game_id := decode("/exports", export, _Identified).id):
                    yield Wanted(game_id, bytes(export))

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        names: dict[str, str | None] = {}
        cursor: str | None = None
        while True:
            query: Query = {"group_by": "player", "limit": _NAMES_AT_ONCE, "cursor": cursor}
            page = self._remote.get("/stats/results", _Names, query)
            names |= {it.player: it.name for it in page.items}
            if not (page.items and (cursor := page.next)):
                return names

    def stored_up_to(self, folder: Folder, game_id: str) -> None:
        folder.note_last_from(self._remote.url, game_id)


class FromFiles(Source):
    """The games in files of exports. A file may predate an erasure, so an erased name stays so."""

    def __init__(self, found: Iterable[Found]) -> None:
        self._found = found
        self._names: dict[str, str | None] = {}

    def games(self, folder: Folder) -> Iterator[Wanted]:
        for export, _ in self._found:
            self._names |= _unless_erased(export.players, self._names)
            if folder.is_new(export.id):
                yield Wanted(export.id, msgspec.json.encode(export))

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        return _unless_erased(self._names, earlier)


def _unless_erased(names: Names, earlier: Names) -> dict[str, str | None]:
    return {it: name for it, name in names.items() if earlier.get(it, "") is not None}
