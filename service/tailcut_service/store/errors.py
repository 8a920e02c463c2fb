"""What can go wrong with storage. Each message is one line, and holds no password."""


class StoreError(Exception):
    """The database cannot be used as it is."""


class Unavailable(StoreError):
    """The database is down, full or too busy. A write may or may not have been stored."""


class Conflict(StoreError):
    """A unique key is taken: somebody else wrote first."""


class Damaged(StoreError):
    """One game's rows cannot be read. Every other game is unaffected."""

    def __init__(self, game_id: str) -> None:
        super().__init__(f"The game {game_id} is damaged: see tailcut verify --database.")
