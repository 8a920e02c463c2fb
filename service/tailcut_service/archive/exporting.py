"""Ended games as exports, one by one or in the order in which they ended."""

from collections.abc import Iterator, Sequence
from typing import cast

import msgspec
from msgspec import Raw, Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.events import GameCreated, GameEnded
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import is_bot
from tailcut_projections.export import FORMAT, Export, players_in
from tailcut_projections.game import bot_name
from tailcut_service.logs import skipping_damage
from tailcut_service.store.rows import as_json_array
from tailcut_service.store.store import Store

MOST_PAGE_GAMES = 100
_MOST_PAGE_BYTES = 4_000_000
_BATCH = 25  # Finding each game's end means passing over all the rows before it.


class _Verbatim(Struct, gc=False):
    """A record whose event is still the stored text. The row's secrets have no field to land in."""

    version: int
    at: str
    event: Raw
    hash: str


class _Opening(Struct, gc=False):
    event: GameCreated


_verbatim = msgspec.json.Decoder(list[_Verbatim]).decode
_opening = msgspec.json.Decoder(_Opening).decode


def not_over() -> Refusal:
    return Refusal("game_not_over", "The cards stay hidden until the game has ended. Ask then.")


def export_json(store: Store, game_id: str) -> bytes:
    """An ended game's export, on one line."""
    stored = store.log.read(game_id)
    events = [record.event for record in store.log.decode(game_id, stored).records]
    if not isinstance(events[-1], GameEnded):
        raise not_over()
    players = players_in(events)
    known = {account.id: account.name for account in store.players.by_ids(players)}
    names = {id_: bot_name(id_) if is_bot(id_) else known.get(id_) for id_ in players}
    records = cast(Sequence[Record], _verbatim(as_json_array(stored)))
    return msgspec.json.encode(Export(FORMAT, game_id, names, records))


def ended_games(store: Store, *, after: str | None = None, unlisted: bool) -> Iterator[str]:
    """Ids in the order of ending. The log is in commit order, so a later look only adds to it."""
    position = store.database.position_column
    reached = 0 if after is None else _end_of_public_game(store, after)
    while batch := store.database.query(
        f"SELECT e.{position}, e.originator_id, (SELECT state FROM stored_events "
        "WHERE originator_id = e.originator_id AND originator_version = 1) "
        f"FROM stored_events AS e WHERE e.topic = ? AND e.{position} > ? "
        f"ORDER BY e.{position} LIMIT ?",
        [GameEnded.__name__, reached, _BATCH],
    ):
        yield from (game_id for _, game_id, first in batch if unlisted or _is_public(first))
        reached = batch[-1][0]


def feed_page(store: Store, after: str | None, limit: int) -> tuple[list[Raw], str | None]:
    """Public games' exports, and if more follow, the id of the last. A game is never split."""
    exports: list[Raw] = []
    room, last = _MOST_PAGE_BYTES, None
    for game_id in ended_games(store, after=after, unlisted=False):
        if len(exports) == limit:
            return exports, last
        with skipping_damage():
            export = export_json(store, game_id)
            room -= len(export)
            if exports and room < 0:
                return exports, last
            exports.append(Raw(export))
            last = game_id
    return exports, None


def _end_of_public_game(store: Store, game_id: str) -> int:
    last = store.database.query(
        f"SELECT {store.database.position_column}, topic FROM stored_events "
        "WHERE originator_id = ? ORDER BY originator_version DESC LIMIT 1",
        [game_id],
    )
    if last and last[0][1] == GameEnded.__name__ and _is_public(store.log.read(game_id, upto=1)[0]):
        return int(last[0][0])
    raise Refusal("not_found", "That game is not in this feed. Give the id of one that is.")


def _is_public(first_row: bytes) -> bool:
    try:
        return _opening(first_row).event.visibility == "public"
    except (msgspec.DecodeError, TypeError, UnicodeError):
        return False  # It is damaged, and may have been unlisted.
