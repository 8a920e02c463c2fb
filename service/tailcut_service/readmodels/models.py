"""The list of read models."""

from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.readmodels.stats.tables import FACT_TABLES
from tailcut_service.readmodels.tournaments import TOURNAMENT_INDEX

STATISTICS = tuple(tables.model for tables in FACT_TABLES.values())
READ_MODELS = (GAME_INDEX, *STATISTICS, RATINGS, TOURNAMENT_INDEX)
