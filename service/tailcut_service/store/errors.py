"""What can go wrong with storage. Each message is one line, and holds no password."""


class StoreError(Exception):
    """The database cannot be used as it is."""


class Unavailable(StoreError):
    """The database is down, full or too busy. A write may or may not have been stored."""


class Conflict(StoreError):
    """A unique key is taken: somebody else wrote first."""
