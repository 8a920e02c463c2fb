"""The list of read models."""

from tailcut_service.readmodels.game_index import GAME_INDEX

READ_MODELS = (GAME_INDEX,)
