"""The index of games, which lists and searches read."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import msgspec
from eventsourcing.persistence import Notification

from tailcut_domain.table.events import TABLE_EVENTS, TurnTimedOut
from tailcut_domain.table.state import Table
from tailcut_projections.summary import summary_of
from tailcut_service.logs import skipping_damage
from tailcut_service.readmodels.dialects import Layout
from tailcut_service.readmodels.editions import Edition, ReadModel
from tailcut_service.store.database import Row, Sql, marks
from tailcut_service.store.store import Store

_TOPICS = tuple(kind.__name__ for kind in TABLE_EVENTS if kind is not TurnTimedOut)

# `place` is the log position of a game's first record.
_TABLES = {
    "games": Layout(
        {
            "place": int,
            "id": str,
            "created_at": str,
            "ruleset": str,
            "seats": int,
            "status": str,
            "visibility": str,
            "summary": str,
        },
        key=("place",),
        indexes=(
            "created_at, place",
            "status, created_at, place",
            "ruleset, created_at, place",
            "seats, created_at, place",
            "ruleset, seats, created_at, place",
        ),
    ),
    "game_players": Layout(
        {"place": int, "player": str, "created_at": str, "seated": int, "won": int},
        key=("place", "player"),
        indexes=("player, created_at, place",),
    ),
}


def _project(store: Store, edition: Edition, page: Sequence[Notification]) -> Callable[[Sql], None]:
    """Write each touched game's rows afresh, from its table events up to the end of the page."""
    game_ids = list({str(row.originator_id) for row in page})
    position = store.database.position_column
    streams: dict[str, list[tuple[int, bytes]]] = defaultdict(list)
    for game_id, place, state in store.database.query(
        f"SELECT originator_id, {position}, state FROM stored_events "
        f"WHERE originator_id IN ({marks(game_ids)}) AND topic IN ({marks(_TOPICS)}) "
        "ORDER BY originator_id, originator_version",
        [*game_ids, *_TOPICS],
    ):
        if place <= page[-1].id:
            streams[game_id].append((place, state))
    games: list[Row] = []
    players: list[Row] = []
    for game_id, stream in streams.items():
        with skipping_damage():
            table = store.log.decode(game_id, [state for _, state in stream]).folded()
            games.append(_game_row(table, place=stream[0][0]))
            players += _player_rows(table, place=stream[0][0])

    def write(sql: Sql) -> None:
        places = [stream[0][0] for stream in streams.values()]
        for name, rows in (("games", games), ("game_players", players)):
            sql.run(f"DELETE FROM {edition.table(name)} WHERE place IN ({marks(places)})", places)
            sql.insert(edition.table(name), rows)

    return write


def _game_row(table: Table, place: int) -> Row:
    setup = table.setup
    return (
        place,
        table.id,
        table.created_at,
        setup.ruleset,
        setup.seats,
        table.status,
        setup.visibility,
        msgspec.json.encode(summary_of(table)).decode(),
    )


def _player_rows(table: Table, place: int) -> list[Row]:
    """The game's own people: its creator, those seated, and while it waits those invited."""
    seated = {chair.player for chair in table.chairs if chair.player}
    if table.status == "waiting":
        seated.update(filter(None, table.setup.reserved))
    winners = {table.chairs[seat].player for seat in table.outcome.winners} if table.outcome else ()
    return [
        (place, player, table.created_at, int(player in seated), int(player in winners))
        for player in sorted(seated | {table.setup.creator})
    ]


GAME_INDEX = ReadModel(
    name="games", revision=1, tables=_TABLES, topics=_TOPICS, page=200, project=_project
)
