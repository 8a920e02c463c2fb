"""The index of games."""
