"""The list of read models."""

from tailcut_service.readmodels.game_index import GAME_INDEX
from tailcut_service.readmodels.statistics import STATISTICS

READ_MODELS = (GAME_INDEX, STATISTICS)
