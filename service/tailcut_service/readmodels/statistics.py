"""The read model behind every figure and rating. It takes each game once, when that ends."""

from collections.abc import Callable, Sequence

from eventsourcing.persistence import Notification

from tailcut_domain.table.events import GameEnded
from tailcut_projections.stats import SUBJECTS
from tailcut_projections.stats.finished import FinishedGame
from tailcut_service.logs import skipping_damage
from tailcut_service.readmodels import standings
from tailcut_service.readmodels.editions import Edition, ReadModel
from tailcut_service.readmodels.fact_tables import tables_of
from tailcut_service.store.database import Sql
from tailcut_service.store.log import reading
from tailcut_service.store.store import Store


def _project(
    store: Store, edition: Edition, endings: Sequence[Notification]
) -> Callable[[Sql], None]:
    games: dict[int, FinishedGame] = {}
    for ending in endings:
        game_id = str(ending.originator_id)
        with skipping_damage(), reading(game_id):
            stored = store.log.game(game_id)
            if game := FinishedGame.of(stored.first, stored.records):
                games[ending.id] = game
    parts = [tables_of(subject).adding(edition, games) for subject in SUBJECTS]
    parts.append(standings.adding(store.database, edition, list(games.values())))

    def write(sql: Sql) -> None:
        for part in parts:
            part(sql)

    return write


STATISTICS = ReadModel(
    name="stats",
    revision=1,
    tables=standings.TABLES
    | {name: it for subject in SUBJECTS for name, it in tables_of(subject).layouts().items()},
    topics=(GameEnded.__name__,),
    page=25,
    project=_project,
)
