"""Whether players can move, and since when."""

import time
from typing import Literal

from tailcut_service.logs import log
from tailcut_service.store.errors import StoreError

Path = Literal["reads", "writes"]


class Uptime:
    """Each outage is logged once as it begins, and once as it ends."""

    def __init__(self) -> None:
        self.failing: set[Path] = set()
        self._since = time.monotonic()

    @property
    def seconds(self) -> float:
        """For how long the database has both read and written without fail."""
        return 0 if self.failing else time.monotonic() - self._since

    def fail(self, path: Path, error: Exception) -> None:
        if path not in self.failing:
            self.failing.add(path)
            if isinstance(error, StoreError):
                log.error("Database %s fail. %s", path, error)
            else:
                log.error("Database %s fail.", path, exc_info=error)

    def succeed(self, path: Path) -> None:
        if path in self.failing:
            self.failing.remove(path)
            self._since = time.monotonic()
            log.warning("Database %s work again.", path)
