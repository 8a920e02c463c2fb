"""Ended games as exports, one by one or in the order in which they ended."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.events import GameCreated, GameEnded
from tailcut_domain.table.records import Record
from tailcut_projections.ascii_json import ascii_json
from tailcut_projections.export import FORMATS, Export, format_of, players_in
from tailcut_projections.game import forked_from
from tailcut_service.runtime import damage
from tailcut_service.store import rows
from tailcut_service.store.decoding import as_damage
from tailcut_service.store.errors import Damaged, NewerRelease, UnreadableGame
from tailcut_service.store.log import Entry, not_over
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import stored_export

MOST_PAGE_GAMES = 100
_MOST_PAGE_BYTES = 4_000_000
_BATCH = 100


class _Verbatim(Struct, gc=False):
    """A record whose event is still the stored text. The row's secrets have no field to land in."""

    version: int
    at: str
    event: Raw
    hash: str


def export_of(store: Store, game_id: str) -> Export:
    """Return the export of an ended game whose rows are sound."""
    game = store.log.game(game_id)
    events = [record.event for record in game.records]
    if not isinstance(events[-1], GameEnded):
        game.folded()  # It may only have lost its end.
        raise not_over()
    players = players_in(events)
    names = dict.fromkeys(players) | store.players.names(players)
    records = [_Verbatim(row.version, row.at, row.event, row.hash) for row in game.rows]
    export = Export(format_of(events), game_id, names, cast(Sequence[Record], records))
    notes = store.sanctions.applied_to(game.first).notes
    return replace(
        export, tag=notes.tag, voided=notes.voided, forked_from=forked_from(game.first) or None
    )


def export_or_evidence(store: Store, game_id: str, proof: str | None) -> Raw:
    """Return a game's export as JSON, or if it is over and unreadable, its rows as they are."""
    try:
        return Raw(ascii_json(replace(export_of(store, game_id), proof=proof)))
    except UnreadableGame as found:
        if store.live_games.has(game_id):
            raise
        stored = stored_export(store, game_id, secrets_are_out=True)
        if isinstance(found, Damaged):
            damage.report(found)
        elif not stored.ended:
            raise
        form = FORMATS[0] if isinstance(found, Damaged) else FORMATS[-1]
        return Raw(ascii_json(Export(form, game_id, {}, stored.export.records, proof=proof)))


def endings(store: Store, after: int = 0) -> Iterator[Entry]:
    """Yield the ends of games past a position. They are in commit order, so later ones only add."""
    while batch := store.log.endings(after, _BATCH):
        yield from batch
        after = batch[-1].position


def sound_export(store: Store, ending: Entry) -> Export:
    with suppress(Refusal):
        if len((export := export_of(store, ending.game)).records) == ending.version:
            return export
    raise Damaged(ending.game, f"record {ending.version} is not the end that it is stored as")


class Feed(NamedTuple):
    """Which public games are wanted."""

    formats: Collection[str]
    endings: Callable[[Store, int], Iterable[Entry]] = endings
    """The function that gives the wanted games' ends past a position."""


def feed_page(
    store: Store, feed: Feed, after: str | None, limit: int
) -> tuple[list[Raw], str | None]:
    """Return a page of whole exports as JSON, and the last one's id if more follow."""
    exports: list[Raw] = []
    room, last, formats = _MOST_PAGE_BYTES, None, feed.formats
    for ending in feed.endings(store, 0 if after is None else _end_of_public_game(store, after)):
        try:
            with damage.setting_aside():
                if not _is_public(store, ending.game):
                    continue
                if len(exports) == limit:
                    return exports, last
                if (export := sound_export(store, ending)).format not in formats:
                    continue
                room -= len(encoded := ascii_json(export))
                if exports and room < 0:
                    return exports, last
                exports.append(Raw(encoded))
                last = ending.game
        except NewerRelease:
            if set(formats) != {FORMATS[0]}:  # It may be in one that was asked for.
                if exports:
                    return exports, last
                raise
    return exports, None


def _end_of_public_game(store: Store, game_id: str) -> int:
    last = store.log.last(game_id)
    with suppress(Damaged):
        if last and last.topic == GameEnded.__name__ and _is_public(store, game_id):
            return last.position
    raise Refusal("not_found", "That game is not in this feed. Give the id of one that is.")


def _is_public(store: Store, game_id: str) -> bool:
    stored = list(store.log.first_rows([game_id]).values())
    with as_damage(game_id):
        setup = msgspec.json.decode(rows.parse(stored)[0].event, type=GameCreated)
    return setup.visibility == "public"
