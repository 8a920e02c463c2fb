"""The wall clock."""

from datetime import UTC, datetime

from tailcut_domain.table.records import Instant, instant


def now() -> Instant:
    return instant(datetime.now(UTC))


def seconds_until(at: Instant) -> float:
    return (datetime.fromisoformat(at) - datetime.now(UTC)).total_seconds()
