"""Statistics: the facts that a finished game yields, and the figures that sum them up."""

from tailcut_projections.stats import dragons_tail, moves, results, snoozer

SUBJECTS = (results.RESULTS, snoozer.ROUNDS, dragons_tail.GAMES, dragons_tail.MOVES)
TABLES = (results.SEATS, moves.MOVES, *snoozer.TABLES, *dragons_tail.TABLES)
"""The dataset's tables, other than `games` and `players`."""
