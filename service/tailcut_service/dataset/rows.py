"""Turning games into the dataset's rows, which is the workers' task."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import astuple, replace

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import canonical
from tailcut_projections.stats import TABLES
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.tables import game_values
from tailcut_service.dataset.columns import GAMES, SCHEMAS
from tailcut_service.exports.imports import read_tag
from tailcut_service.store import decoding, rows
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.store import Store

Part = tuple[str, str]
"""A table's name and a month, which together pick a folder of the dataset."""


class Wanted(NamedTuple):
    """A game that the dataset lacks."""

    game: str
    export: bytes = b""
    """The game's export, or nothing if the game is to be read from the database."""


class Extract(NamedTuple):
    """The rows of some games, and a message for each game that had to be left out."""

    parts: dict[Part, pa.Table]
    games: int
    last: str
    """The id of the last game that was wanted."""
    failures: list[str]


class _Export(Struct, gc=False):
    records: list[Any]
    tag: Any = None
    voided: Any = False


def extract(database: str | None, wanted: Sequence[Wanted]) -> Extract:
    with Store(database, read_only=True) if database else nullcontext() as store:
        return _extract(store, wanted)


def _extract(store: Store | None, wanted: Sequence[Wanted]) -> Extract:
    columns: dict[Part, list[list[object]]] = {}
    games, failures = 0, []
    for game_id, export in wanted:
        try:
            with decoding.as_damage(game_id):
                game = _stored(store, game_id) if store else _from_export(game_id, export)
                found = _columns_of(game) if game else {}
        except UnreadableGame as unreadable:
            failures.append(str(unreadable))
            continue
        games += bool(found)
        for part, its in found.items():
            for column, values in zip(
                columns.setdefault(part, [[] for _ in its]), its, strict=True
            ):
                column += values
    parts = {part: pa.table(its, schema=SCHEMAS[part[0]]) for part, its in columns.items()}
    return Extract(parts, games, wanted[-1].game, failures)


def _stored(store: Store, game_id: str) -> FinishedGame | None:
    game = store.log.game(game_id)
    return FinishedGame.of(store.sanctions.applied_to(game.first), game.records)


def _from_export(game_id: str, export: bytes) -> FinishedGame | None:
    """Read an export, checking its hashes as a stored game's are, but not its moves."""
    given = msgspec.json.decode(export, type=_Export)
    stored = list(map(canonical, given.records))  # A file may have its keys in any order.
    first, last = rows.parse([stored[0], stored[-1]])
    seed = msgspec.json.decode(last.event, type=GameEnded).seed
    opening = msgspec.json.encode(replace(first, seed=seed, notes=Notes(tag=read_tag(given.tag))))
    game = decoding.whole_game(game_id, [opening, *stored[1:]], RULESETS)
    return None if given.voided is True else FinishedGame.of(game.first, game.records)


def _columns_of(game: FinishedGame) -> dict[Part, list[Sequence[object]]]:
    ended_at = datetime.fromisoformat(game.table.at)
    month = ended_at.date().isoformat()[:7]  # It names a folder, so it is never a file's own text.
    values = game_values(game) | {"ended_at": ended_at}
    found: dict[Part, list[Sequence[object]]] = {
        (GAMES, month): [[values.get(name)] for name in SCHEMAS[GAMES].names]
    }
    for table in TABLES:
        if its := list(map(astuple, table.rows(game))):
            game_id, *repeated = ([values[it]] * len(its) for it in ("game", *table.from_game))
            found[table.name, month] = [game_id, *zip(*its, strict=True), *repeated]
    return found
