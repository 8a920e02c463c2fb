"""A database with a long past, for benchmarks/history.py.

Playing 20,000 games would take longer than measuring them, so a thousand are played and each is
stored many times, with another id, date and players. The copies would fail an audit.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import accumulate, chain, zip_longest
from random import Random

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_service.store import ids, rows
from tailcut_service.store.store import Store

FIRST_DAY, DAYS = date(2026, 1, 1), 181
PLAYERS = [f"p_{number:016}" for number in range(2000)]
"""The busiest first: a player's share of the seats falls with this rank."""

_PLAYED = 1000
_AT_ONCE = 20
_BOT_SHARE = 0.25
_NOON = "2000-01-01T12:00:00.000Z"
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
    game_id, seated = ids.new_game_id(), set()
    for version, topic, state in _played(number % _PLAYED):
        if topic == "PlayerJoined" and rng.random() > _BOT_SHARE:
            (player,) = rng.choices(PLAYERS, cum_weights=_WEIGHTS)
            if player not in seated:
                seated.add(player)
                state = state.replace(b"bot:heuristic", player.encode())
        yield game_id, version, topic, state.replace(_NOON[:10].encode(), str(day).encode())


@cache
def _played(number: int) -> list[tuple[int, str, bytes]]:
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
        now=_NOON,
        options={option: rng.random() < 0.5 for option in options},
    )
    draft.move_bots()
    stored = rows.encode("g", draft.records, draft.seed)
    return [(row.originator_version, row.topic, row.state) for row in stored]
