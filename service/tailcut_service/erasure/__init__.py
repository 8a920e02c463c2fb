"""Erasing an account, so that its name is gone and nobody is left waiting for its player."""
