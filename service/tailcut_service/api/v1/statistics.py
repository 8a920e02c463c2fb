"""Everything that is worked out from finished games."""

from tailcut_service.api.v1 import figures, ratings

ROUTES = [*figures.ROUTES, *ratings.ROUTES]
