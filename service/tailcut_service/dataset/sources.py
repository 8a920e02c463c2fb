"""Where a dataset's games and names come from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import Raw, Struct

from tailcut_projections.rulings import Ruling, RulingType, in_force
from tailcut_service.dataset.folder import Folder
from tailcut_service.dataset.rows import Wanted
from tailcut_service.exports.feed import endings
from tailcut_service.exports.files import Found
from tailcut_service.remote.client import Query, Refused, Remote, decode
from tailcut_service.remote.feed import feed_pages
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.store import Store

Names = Mapping[str, str | None]
Item = TypeVar("Item")

_NAMES_AT_ONCE = 1_000


class Source(Protocol):
    """A supplier of ended games and of their players' names."""

    def games(self, folder: Folder) -> Iterator[Wanted]:
        """Yield each game that the folder lacks, once."""

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        """Return the known names of these players at least. An erased player's name is None."""

    def under(self, sanction: RulingType) -> set[str]:
        """Return the subjects of a sanction, as far as is known once the games have been read."""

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
        return self._store.players.names(players)

    def under(self, sanction: RulingType) -> set[str]:
        return self._store.sanctions.everyone(sanction)


class _Identified(Struct):
    id: str


class _Named(Struct):
    player: str
    name: str | None


class _Page(Struct, Generic[Item]):
    items: list[Item]
    next: str | None


class FromServer(Source):
    """The games in a server's feed, from where the last run stopped."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._out_of_order: set[str] = set()

    def games(self, folder: Folder) -> Iterator[Wanted]:
        after = folder.last_from(self._remote.url)
        try:
            yield from self._after(folder, after)
        except Refused as refused:
            if not (after and refused.code == "not_found"):
                raise
            yield from self._after(folder, None)  # It may have gone back to an older backup.
        restored = {it.game for it in self._rulings if it.type == "restored" and it.game}
        for game_id in sorted(restored - self.under("voided")):
            if could_be_id(game_id) and folder.is_new(game_id):  # An unlisted game's hash is not.
                self._out_of_order.add(game_id)
                yield Wanted(game_id, bytes(self._remote.get(f"/games/{game_id}/export", Raw)))

    def _after(self, folder: Folder, after: str | None) -> Iterator[Wanted]:
        for page in feed_pages(self._remote, {"after": after}):
            for export in page:
                if folder.is_new(game_id := decode("/exports", export, _Identified).id):
                    yield Wanted(game_id, bytes(export))

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        query: Query = {"group_by": "player", "limit": _NAMES_AT_ONCE}
        return {it.player: it.name for it in self._items("/stats/results", _Page[_Named], query)}

    def stored_up_to(self, folder: Folder, game_id: str) -> None:
        if game_id not in self._out_of_order:
            folder.note_last_from(self._remote.url, game_id)

    def under(self, sanction: RulingType) -> set[str]:
        return in_force(self._rulings, sanction)

    @cached_property
    def _rulings(self) -> list[Ruling]:
        try:
            return list(self._items("/rulings", _Page[Ruling], {}))
        except Refused as refused:
            if refused.code != "not_found":
                raise
            return []  # The server's release has no rulings.

    def _items(self, path: str, kind: type[_Page[Item]], query: Query) -> Iterator[Item]:
        cursor: str | None = None
        while True:
            page = self._remote.get(path, kind, {**query, "cursor": cursor})
            yield from page.items
            if not (page.items and (cursor := page.next)):
                return


class FromFiles(Source):
    """The games in files of exports. A file may predate an erasure, so an erased name stays so."""

    def __init__(self, found: Iterable[Found]) -> None:
        self._found = found
        self._names: dict[str, str | None] = {}
        self._voided: set[str] = set()

    def games(self, folder: Folder) -> Iterator[Wanted]:
        for export, _ in self._found:
            self._names |= _unless_erased(export.players, self._names)
            if export.voided is True:
                self._voided.add(export.id)
            elif folder.is_new(export.id):
                yield Wanted(export.id, msgspec.json.encode(export))

    def names(self, players: Sequence[str], earlier: Names) -> Names:
        return _unless_erased(self._names, earlier)

    def under(self, sanction: RulingType) -> set[str]:
        return self._voided if sanction == "voided" else set()


def _unless_erased(names: Names, earlier: Names) -> dict[str, str | None]:
    return {it: name for it, name in names.items() if earlier.get(it, "") is not None}
