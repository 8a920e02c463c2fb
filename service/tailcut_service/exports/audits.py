"""Auditing games where they are stored, taking no row on trust."""

from tailcut_projections.audit import Audit, Check
from tailcut_service.runtime import damage
from tailcut_service.store.errors import Damaged
from tailcut_service.store.log import not_over
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import stored_export


def report_on(store: Store, game_id: str) -> Audit:
    """Return a game's audit for anybody to read. A game in play has none, unless it is damaged."""
    try:
        if not store.log.game(game_id).folded().ended:
            raise not_over()
    except Damaged as found:
        damage.report(found)
        if store.live_games.has(game_id):
            first = stored_export(store, game_id).audit(store).checks[0]
            detail = f"This game is damaged: {found.cause}. The details would show hidden cards."
            return Audit(False, [Check(first.name, False, detail, first.version)])
    return stored_export(store, game_id).audit(store)
