"""The games, as pure functions."""
