"""The server's clock."""

import time
from datetime import UTC, datetime

from tailcut_domain.table.records import Instant, instant


class Clock:
    """The source of time for deadlines, graces and quotas, which a test can replace."""

    def wall(self) -> float:
        """Return the seconds from 1970, which may step forward or back."""
        return time.time()

    def elapsed(self) -> float:
        """Return the seconds from some fixed moment, which never step."""
        return time.monotonic()

    def now(self) -> Instant:
        return instant(datetime.fromtimestamp(self.wall(), UTC))

    def milliseconds(self) -> int:
        return int(self.wall() * 1000)


now = Clock().now
