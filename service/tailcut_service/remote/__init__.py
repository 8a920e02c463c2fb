"""Talking to a Tailcut server as its clients do."""
