"""Forks. No table changes, but an older release would take a fork for a damaged game."""

from tailcut_service.store.sql import Sql


def migrate(sql: Sql) -> None:
    """Leave the tables as they are, since the new number is all that keeps older releases out."""
