"""Days, weeks and months in a time zone.

Time is counted in quarters of an hour, since every zone's offset is a whole number of those. A day
is its ordinal, in which Monday the first of January of the year 1 is 1.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from tailcut_domain.table.records import Instant, instant

QUARTERS_A_DAY = 96
_QUARTER = timedelta(minutes=15)
_YEARS_WITH_ZONES = 1970, 2100

Grain = Literal["quarter", "day", "month"]


class Period(NamedTuple):
    """A kind of calendar period, such as the week, and how each one is named."""

    kind: object
    """The annotated type of a period's name."""
    example: str
    first_day: Callable[[str], date]
    name: Callable[[date], str]
    longest: int
    """The greatest length of such a period, in days."""

    def span(self, name: str, zone: tzinfo) -> tuple[Instant, Instant]:
        """Return when the named period and the next begin. Raise ValueError for a bad name."""
        with suppress(ValueError, OverflowError):
            if self.name(first := self.first_day(name)) == name:
                following = self.first_day(self.name(first + timedelta(self.longest)))
                return midnight(first, zone), midnight(following, zone)
        raise ValueError(f"write it as {self.example}")


def _period(
    about: str,
    example: str,
    first_day: Callable[[str], date],
    name: Callable[[date], str],
    longest: int,
    **schema: str,
) -> Period:
    described = f"The {about} in which the game ended, in UTC or in `tz`."
    kind = Annotated[str, Meta(description=described, examples=[example], extra_json_schema=schema)]
    return Period(kind, example, first_day, name, longest)


PERIODS = {
    "day": _period("day", "2026-12-25", date.fromisoformat, date.isoformat, 1, format="date"),
    "month": _period(
        "month",
        "2026-12",
        lambda name: date.fromisoformat(f"{name}-01"),
        lambda day: day.isoformat()[:7],
        31,
        pattern="^[0-9]{4}-(0[1-9]|1[0-2])$",
    ),
    "week": _period(
        "ISO week",
        "2026-W52",
        date.fromisoformat,
        lambda day: "{:04}-W{:02}".format(*day.isocalendar()),
        7,
        pattern="^[0-9]{4}-W[0-5][0-9]$",
    ),
}


def midnight(day: date, zone: tzinfo) -> Instant:
    return instant(datetime.combine(day, time(), zone))


def start_of(at: Instant, grain: Grain) -> int:
    """Return the number of the first quarter of the grain that holds this time, in UTC."""
    moment = datetime.fromisoformat(at)
    if grain == "quarter":
        return moment.toordinal() * QUARTERS_A_DAY + moment.hour * 4 + moment.minute // 15
    return (moment.replace(day=1) if grain == "month" else moment).toordinal() * QUARTERS_A_DAY


def begins(at: Instant, grain: Grain) -> bool:
    ending = {"quarter": ":(00|15|30|45)", "day": "T00:00", "month": "-01T00:00"}[grain]
    return bool(re.search(f"{ending}:00.000Z$", at))


def offsets(zone: tzinfo, first: int, last: int) -> list[tuple[int, int]]:
    """Return the zone's offset at `first` and at each change until `last`, all in quarters."""
    least, most = (date(year, 1, 1).toordinal() * QUARTERS_A_DAY for year in _YEARS_WITH_ZONES)
    first, last = (min(max(least, it), most) for it in (first, last))

    def offset(quarter: int) -> int:
        moment = datetime(1, 1, 1, tzinfo=UTC) + (quarter - QUARTERS_A_DAY) * _QUARTER
        return (moment.astimezone(zone).utcoffset() or timedelta()) // _QUARTER

    found = [(first, offset(first))]
    for day in range(first, last + 1, QUARTERS_A_DAY):
        if (new := offset(day + QUARTERS_A_DAY)) != found[-1][1]:
            found.append(
                (next(it for it in range(day, day + QUARTERS_A_DAY + 1) if offset(it) == new), new)
            )
    return found
