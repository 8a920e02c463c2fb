"""Which tables are rated. `python -m benchmarks.calibration` measures them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tailcut_domain.messages import Options
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.state import BOT_PREFIX, Table, is_bot


class RatedTable(NamedTuple):
    """A kind of table at which skill has been shown to decide games."""

    ruleset: str
    seats: int
    options: Mapping[str, object] = {}
    """The options that differ from the defaults."""
    odds: Mapping[str, float] = {}
    """For uneven sides, the share of games that a role wins among equal players."""


RATED_TABLES = (
    RatedTable("snoozer", 4),
    RatedTable("snoozer", 4, {"full_deal": True}),
    RatedTable("snoozer", 4, {"teams": False}),
    RatedTable("snoozer", 5),
    RatedTable("snoozer", 6),
    RatedTable("snoozer", 7),
    RatedTable("dragons_tail", 3, odds={"dragon": 0.51}),
    RatedTable("dragons_tail", 4, odds={"dragon": 0.18}),
    RatedTable("dragons_tail", 6, odds={"dragon": 0.2}),
)
_RATED_BOTS = {f"{BOT_PREFIX}heuristic"}


def rated_table(table: Table) -> RatedTable | None:
    """Return the game's kind of rated table, or None if unrated. The start fixes the answer."""
    setup = table.setup
    if setup.practice or setup.visibility != "public":
        return None
    for chair in table.chairs:
        if chair.automated and is_bot(chair.player or "") and chair.player not in _RATED_BOTS:
            return None
    return _matching(setup.ruleset, setup.seats, table.options)


@lru_cache(maxsize=256)
def _matching(ruleset: str, seats: int, options: Options) -> RatedTable | None:
    for kind in RATED_TABLES:
        if (kind.ruleset, kind.seats) == (ruleset, seats) and (
            options == RULESETS.find(ruleset).settle_options(kind.options, seats)
        ):
            return kind
    return None
