"""A database with a long past, for benchmarks/history.py.

Playing 20,000 games would take longer than measuring them, so a thousand are played and each is
stored many times, with another id, date and players.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import accumulate, chain, zip_longest
from random import Random

from msgspec.structs import replace

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import PlayerJoined
from tailcut_domain.table.records import Record, link
from tailcut_service.store import ids, rows
from tailcut_service.store.store import Store

FIRST_DAY, DAYS = date(2026, 1, 1), 181
PLAYERS = [f"p_{number:016}" for number in range(2000)]
"""The busiest first: a player's share of the seats falls with this rank."""

_PLAYED = 1000
_AT_ONCE = 20
_BOT_SHARE = 0.25
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(PLAYERS) + 1)))


def fill(location: str, games: int) -> None:
    rng = Random(0)
    with Store(location) as store:
        store.players.introduce({player: f"Player {n}" for n, player in enumerate(PLAYERS)})
        for start in range(0, games, _AT_ONCE):
            day = FIRST_DAY + timedelta(days=DAYS * start // games)
            batch = [_copy(n, day, rng) for n in range(start, min(games, start + _AT_ONCE))]
            # Games are played side by side, so their rows are mixed in the log.
            mixed = [row for row in chain.from_iterable(zip_longest(*batch)) if row]
            with store.database.transaction() as sql:
                sql.insert("stored_events (originator_id, originator_version, topic, state)", mixed)


def _copy(number: int, day: date, rng: Random) -> Iterator[tuple[str, int, str, bytes]]:
    played, at, seated, records = _played(number % _PLAYED), _noon(day), set(), []
    game_id = chained = ids.new_game_id()
    for version, event in enumerate((record.event for record in played.records), 1):
        if type(event) is PlayerJoined and rng.random() > _BOT_SHARE:
            (player,) = rng.choices(PLAYERS, cum_weights=_WEIGHTS)
            if player not in seated:
                seated.add(player)
                event = replace(event, player=player)
        chained = link(played.seed, chained, version, at, event)
        records.append(Record(version, at, event, chained))
    for row in rows.encode(game_id, records, played.seed):
        yield game_id, row.originator_version, row.topic, row.state


@cache
def _played(number: int) -> Draft:
    rng = Random(number)
    if number % 2:
        name, seats, options = "snoozer", rng.choice([4, 4, 4, 5, 6, 7]), ["full_deal"]
    else:
        name, seats, options = "dragons_tail", rng.randint(3, 8), ["jokers", "ace_high"]
    draft = Draft.new_game(
        "g",
        RULESETS.find(name),
        ["bot"] * seats,
        creator=PLAYERS[0],
        seed=rng.randbytes(32),
        now=_noon(FIRST_DAY),
        options={option: rng.random() < 0.5 for option in options},
    )
    draft.move_bots()
    return draft


def _noon(day: date) -> str:
    return f"{day}T12:00:00.000Z"
