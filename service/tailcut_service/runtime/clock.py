"""The time."""

import time
from datetime import UTC, datetime

from tailcut_domain.table.records import Instant, instant


class Clock:
    """Deadlines, graces and quotas all read one of these, so that a test can set it."""

    def wall(self) -> float:
        """Seconds from 1970. It may step, either way."""
        return time.time()

    def elapsed(self) -> float:
        """Seconds from some moment. It never steps."""
        return time.monotonic()

    def now(self) -> Instant:
        return instant(datetime.fromtimestamp(self.wall(), UTC))

    def milliseconds(self) -> int:
        return int(self.wall() * 1000)


now = Clock().now
