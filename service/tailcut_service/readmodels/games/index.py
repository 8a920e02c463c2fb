"""The index of games, which lists and searches read."""

from collections.abc import Sequence

import msgspec
from eventsourcing.persistence import Notification

from tailcut_domain.table.seating import free_seats, has_joins_to_spare, kept_for
from tailcut_domain.table.state import Table, is_bot
from tailcut_projections.summary import summary_of
from tailcut_service.readmodels.generations import Generation, ReadModel
from tailcut_service.readmodels.layout import Layout, storable
from tailcut_service.runtime.damage import setting_aside
from tailcut_service.store.log import SEATING_TOPICS
from tailcut_service.store.sql import Row, Statement, inserts, marks
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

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


def _records_read(notification: Notification) -> int:
    """Return a tenth of the game's records, since all are read but few are decoded."""
    return 1 + notification.originator_version // 10


def _project(
    store: Store, generation: Generation, batch: Sequence[Notification]
) -> list[Statement]:
    """Write each touched game's rows afresh, from its table events."""
    games: list[Row] = []
    players: list[Row] = []
    game_ids = list(dict.fromkeys(str(it.originator_id) for it in batch))
    for game_id, seating in store.log.seating_rows(game_ids).items():
        with setting_aside(), audited_on_failure(store, game_id):
            table, start, ending = store.log.outline(game_id, seating, batch[-1].id)
            table = store.sanctions.applied_to(table)
            game, its_players = _game_row(table, start, ending), _player_rows(table, start)
            games.append(game)
            players += its_players
    changes, positions = [], [game[0] for game in games]
    for name, rows in (("games", games), ("game_players", players)) if games else ():
        delete = f"DELETE FROM {generation.table(name)} WHERE position IN ({marks(positions)})"
        changes += [Statement(delete, positions), *inserts(generation.table(name), rows)]
    return changes


def _game_row(table: Table, position: int, ending: int | None) -> Row:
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
        ending,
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
    hosts = player == table.setup.creator and not (table.notes.matchmade or table.notes.tournament)
    return hosts or kept_for(table, player) is not None


GAME_INDEX = ReadModel(
    name="games",
    revision=6,
    tables=_TABLES,
    project=_project,
    topics=SEATING_TOPICS,
    batch_size=200,
    records_read=_records_read,
)
