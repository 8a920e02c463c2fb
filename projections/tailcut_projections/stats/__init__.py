"""Statistics: the facts that a finished game yields, and the figures that sum them up."""

from tailcut_projections.stats import dragons_tail, results, snoozer

SUBJECTS = (results.RESULTS, snoozer.ROUNDS, dragons_tail.GAMES, dragons_tail.MOVES)
TABLES = (results.SEATS, *snoozer.TABLES, *dragons_tail.TABLES)
"""Those of the dataset, beside its games and players."""
