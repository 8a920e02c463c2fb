"""Going on to the next check when a server fails one."""

from collections.abc import Iterator
from contextlib import contextmanager

from tailcut_service.remote.client import Refused, RemoteError, Unreachable

_MOST = 100


class Troubles:
    """The reasons for which one look left checks unmade, so that one bad reply stops no other."""

    def __init__(self) -> None:
        self._reasons: dict[str, None] = {}

    def __str__(self) -> str:
        first, *others = self._reasons or [""]
        return f"{first} ({len(others):,} more could not be checked.)" if others else first

    def add(self, reason: str) -> None:
        self._reasons[reason] = None

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Note a failed request and go on, unless the server is away or fails too many."""
        try:
            yield
        except RemoteError as error:
            is_limited = isinstance(error, Refused) and error.status == 429
            if isinstance(error, Unreachable) or is_limited or len(self._reasons) >= _MOST:
                raise
            self.add(str(error))
