"""What can go wrong with storage. Each message is one line, and holds no password."""


class StoreError(Exception):
    """The database cannot be used as it is."""


class Unavailable(StoreError):
    """The database is down, full or too busy. A write may or may not have been stored."""


class Conflict(StoreError):
    """A unique key is taken: somebody else wrote first."""


class InUse(StoreError):
    """Another process has the database open."""


class UnreadableGame(StoreError):
    """This release cannot make sense of one game. Every other game is unaffected."""

    def __init__(self, game_id: str, cause: str) -> None:
        super().__init__(game_id, cause)
        self.game_id = game_id
        self.cause = cause
        """What is wrong, in words that name no card and no seed."""


class Damaged(UnreadableGame):
    """A game's stored records are changed, missing or unreadable."""

    def __str__(self) -> str:
        return f"The game {self.game_id} is damaged: {self.cause}. See tailcut verify --database."


class NewerRelease(UnreadableGame):
    """A game is sound but beyond this release, so work on it is left to one that understands it."""

    def __str__(self) -> str:
        return f"The game {self.game_id} is from a newer release: {self.cause}. Upgrade Tailcut."
