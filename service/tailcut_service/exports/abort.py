"""The operator's way to end a game, even one whose records are damaged."""

from contextlib import suppress

import msgspec

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.records import Record, link
from tailcut_domain.table.state import fold
from tailcut_service.runtime.clock import now
from tailcut_service.store import rows
from tailcut_service.store.errors import Damaged
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.log import no_such_game
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write


def abort(store: Store, game_id: str) -> int:
    """End a game with no winner, and return the version at which it has ended."""
    if not could_be_id(game_id):
        raise no_such_game()
    try:
        game = store.log.game(game_id)
        table = game.folded()
    except Damaged:
        if not store.live_games.has(game_id):
            raise
        return _abort_damaged(store, game_id)
    while True:
        draft = Draft(table, game.seed, now())
        draft.append(seating.abort(table, game.seed))
        if not store.log.append([Write.of(draft)]).lost:
            return draft.table.version
        table = fold(table, store.log.stretch(table, game.seed, table.version).records)


def _abort_damaged(store: Store, game_id: str) -> int:
    """Append an end to whatever row is last, so that the game is sound if it is ever repaired."""
    while last := store.log.last(game_id):
        seed, previous, at = bytes(SEED_BYTES), "", now()
        with suppress(ValueError, LookupError, msgspec.DecodeError):
            seed = bytes.fromhex(rows.parse(store.log.read(game_id, upto=1))[0].seed or "")
        with suppress(ValueError, LookupError, msgspec.DecodeError):
            row = rows.parse(store.log.read(game_id, last.version - 1))[0]
            previous, at = row.hash, max(at, row.at)
        version, end = last.version + 1, GameEnded((), "aborted", seed.hex())
        record = Record(version, at, end, link(seed, previous, version, at, end))
        write = Write(game_id, rows.encode(game_id, [record], seed))
        if not store.log.append([write]).lost:
            return version
    raise no_such_game()
