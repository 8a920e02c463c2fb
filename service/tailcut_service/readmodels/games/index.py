"""The index of games, which lists and searches read."""

from collections.abc import Sequence

import msgspec

from tailcut_domain.table.events import TABLE_EVENTS, TurnTimedOut
from tailcut_domain.table.seating import free_seats, has_joins_to_spare, kept_for
from tailcut_domain.table.state import Table, fold, is_bot
from tailcut_projections.summary import summary_of
from tailcut_service.readmodels.generations import Generation, ReadModel
from tailcut_service.readmodels.layout import Layout, storable
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store import decoding
from tailcut_service.store.errors import Damaged
from tailcut_service.store.log import Entry, Log
from tailcut_service.store.sql import Row, Statement, inserts, marks
from tailcut_service.store.store import Store

_PAGE = 200
_SMALL_ROWS = 1_500
_USUAL_ROWS = 10
_TOPICS = tuple(kind.__name__ for kind in TABLE_EVENTS if kind is not TurnTimedOut)

# `position` is the log position of a game's first record, and `ending` that of its end.
_TABLES = {
    "games": Layout(
        {
            "position": int,
            "id": str,
            "created_at": str,
            "ruleset": str,
            "seats": int,
            "status": str,
            "visibility": str,
            "creator": str,
            "tag": str,
            "has_room": int,
            "ended_at": str,
            "ending": int,
            "summary": str,
        },
        key=("position",),
        indexes=(
            "created_at, position",
            "status, created_at, position",
            "ruleset, created_at, position",
            "seats, created_at, position",
            "ruleset, seats, created_at, position",
            "creator, created_at, position",
            "tag, created_at, position",
            "ended_at, created_at, ending",
            "ending",
        ),
    ),
    "game_players": Layout(
        {
            "position": int,
            "player": str,
            "created_at": str,
            "seated": int,
            "sits": int,
            "won": int,
            "involved": int,
        },
        key=("position", "player"),
        indexes=("player, created_at, position", "player, involved, created_at, position"),
    ),
}


def _next_page(log: Log, after: int, upto: int) -> list[Entry]:
    return [
        Entry(row.id, str(row.originator_id), row.originator_version, row.topic)
        for row in log.tail(after, _PAGE, upto, _TOPICS)
    ]


def _is_small(page: Sequence[Entry]) -> bool:
    """A game has few table events, unless many have come and gone at it."""
    rows = {it.game: it.version if it.topic.startswith("Player") else _USUAL_ROWS for it in page}
    return sum(rows.values()) <= _SMALL_ROWS


def _project(store: Store, generation: Generation, page: Sequence[Entry]) -> list[Statement]:
    """Write each touched game's rows afresh, from its table events up to the end of the page."""
    outlines = store.log.outlines({entry.game for entry in page}, _TOPICS, page[-1].position)
    positions = [outline[0][0].position for outline in outlines.values()]
    games: list[Row] = []
    players: list[Row] = []
    for (game_id, outline), position in zip(outlines.items(), positions, strict=True):
        with setting_aside(game_id):
            table = _fold(store, game_id, outline)
            game, its_players = rows_of(table, position, outline[-1][0].position)
            games.append(game)
            players += its_players
    changes = []
    for name, rows in (("games", games), ("game_players", players)):
        delete = f"DELETE FROM {generation.table(name)} WHERE position IN ({marks(positions)})"
        changes += [Statement(delete, positions), *inserts(generation.table(name), rows)]
    return changes


def rows_of(table: Table, first: int, last: int) -> tuple[Row, list[Row]]:
    """For `games` and `game_players`, given the positions of its first and last table events."""
    return _game_row(table, first, last), _player_rows(table, first)


def _fold(store: Store, game_id: str, outline: Sequence[tuple[Entry, list[bytes]]]) -> Table:
    (_, first), *rest = outline
    game = decoding.whole_game(game_id, first, store.registry)
    table = game.first
    for entry, stored in rest:
        if len(stored) < 2:
            raise Damaged(game_id, f"record {entry.version - 1} is missing")
        table = fold(table, decoding.stretch(table, game.seed, entry.version - 1, stored).records)
    return table


def _game_row(table: Table, position: int, last: int) -> Row:
    setup = table.setup
    return (
        position,
        table.id,
        storable(table.created_at),
        setup.ruleset,
        setup.seats,
        table.status,
        setup.visibility,
        storable(setup.creator),
        storable(table.notes.tag or ""),
        int(table.status == "waiting" and bool(free_seats(table)) and has_joins_to_spare(table)),
        storable(table.at) if table.ended else None,
        last if table.ended else None,
        msgspec.json.encode(summary_of(table)).decode(),
    )


def _player_rows(table: Table, position: int) -> list[Row]:
    """The game's own people: its creator, those seated, and until it ends those invited."""
    sitting = {chair.player for chair in table.chairs if chair.player}
    invited = {it.reserved_for for it in table.chairs if it.reserved_for and not table.ended}
    seated = sitting | invited
    winners = {table.chairs[seat].player for seat in table.outcome.winners} if table.outcome else ()
    return [
        (
            position,
            storable(player),
            table.created_at,
            int(player in seated),
            int(player in sitting),
            int(player in winners),
            int(_is_involved(table, player)),
        )
        for player in sorted(seated | {table.setup.creator})
    ]


def _is_involved(table: Table, player: str) -> bool:
    """Whether the game is unfinished, and the player has a seat, has one kept, or hosts it."""
    if table.ended or is_bot(player):
        return False
    if (seat := table.seat_of(player)) is not None:
        return not table.chairs[seat].left
    hosts = player == table.setup.creator and not table.notes.matchmade
    return hosts or kept_for(table, player) is not None


GAME_INDEX = ReadModel(
    name="games",
    revision=3,
    tables=_TABLES,
    next_page=_next_page,
    project=_project,
    is_small=_is_small,
)
