"""Which games a list marks as damaged."""

import threading
from collections.abc import Iterable

from cachetools import TTLCache, cached

from tailcut_service.runtime import damage
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import stored_export

_RECHECK_SECONDS = 600
_MOST_GAMES = 100_000


def still_damaged(store: Store, game_ids: Iterable[str]) -> set[str]:
    """Return those of the games that this process has found damaged, and nobody has repaired."""
    return {it for it in game_ids if it in damage.found and not _passes_audit(store, it)}


@cached(TTLCache(_MOST_GAMES, _RECHECK_SECONDS), lock=threading.Lock())
def _passes_audit(store: Store, game_id: str) -> bool:
    """Audit a game now and then, since a repair comes from another process and sends no word."""
    return stored_export(store, game_id).audit(store).valid
