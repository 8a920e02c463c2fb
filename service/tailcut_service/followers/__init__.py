"""The one way to react to the log: read on from a position, and commit with the tracking record."""
