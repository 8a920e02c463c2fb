"""Telling clients who wait of what has happened."""
