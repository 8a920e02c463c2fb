"""Entering games in the tree. The entries follow from the event log alone, whoever enters them."""

import msgspec

from tailcut_domain.table.events import GameStarted
from tailcut_domain.table.notes import NO_NOTES
from tailcut_projections.transparency.statements import (
    ENDED,
    IMPORTED,
    STARTED,
    LogEntry,
    concealed,
)
from tailcut_service.runtime import damage
from tailcut_service.store import rows
from tailcut_service.store.errors import Damaged
from tailcut_service.store.log import Entry
from tailcut_service.store.store import Store
from tailcut_service.store.tree import TreeHead

_BATCH = 500


class _Setup(msgspec.Struct):
    """All that is needed of `GameCreated`, which a later release may add to."""

    visibility: str


def enter_some(store: Store) -> tuple[TreeHead, bool]:
    """Gives the tree's head afterwards, and whether more may be waiting."""
    head = store.tree.head()
    if not (found := store.log.starts_and_endings(head.reached, _BATCH)):
        return head, False
    lines = [(it.position, line) for it, row, first in found if (line := _line(it, row, first))]
    store.tree.extend(head.reached, found[-1][0].position, lines)
    return store.tree.head(), len(found) == _BATCH


def _line(at: Entry, stored: bytes, first: bytes) -> str | None:
    try:
        opening, row = rows.parse([first, stored])
        public = msgspec.json.decode(opening.event, type=_Setup).visibility == "public"
        imported, is_start = (opening.notes or NO_NOTES).imported, at.topic == GameStarted.__name__
        kind = STARTED if is_start else IMPORTED if imported else ENDED
        entry = LogEntry(kind, at.game if public else concealed(at.game), at.version, row.hash)
        return None if is_start and imported else LogEntry.read(entry.line).line
    except (ValueError, msgspec.DecodeError, RecursionError):
        damage.report(Damaged(at.game, f"record 1 or {at.version} cannot be read for the log"))
        return None
