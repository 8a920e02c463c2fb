"""A database with a long past, for the benchmarks of history and of the archive.

Playing so many games would take longer than measuring them, so a thousand are played and each is
stored many times, with another id, other times and other players.
"""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import accumulate, chain, zip_longest
from random import Random

from msgspec.structs import replace

from tailcut_domain.messages import Move
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import PlayerJoined
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import Record, instant, link
from tailcut_service.runtime.parallel import cores, in_parallel
from tailcut_service.store import ids, rows
from tailcut_service.store.packing import KEPT_TOPICS, pack
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write

PLAYERS = [f"p_{number:016}" for number in range(2000)]
"""The busiest first: a player's share of the seats falls with this rank."""

_FIRST_DAY, _SPAN = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=181)
_PLAYED = 1000
_AT_ONCE = 64
_BOT_SHARE = 0.25
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(PLAYERS) + 1)))

Played = Callable[[int], Draft]


@cache
def any_game(number: int) -> Draft:
    """Return a played game of either ruleset, at a table of any usual kind."""
    rng = Random(number)
    if number % 2:
        name, seats, options = "snoozer", rng.choice([4, 4, 4, 5, 6, 7]), ["full_deal"]
    else:
        name, seats, options = "dragons_tail", rng.randint(3, 8), ["jokers", "ace_high"]
    return _play(name, seats, {option: rng.random() < 0.5 for option in options}, rng)


@cache
def default_snoozer(number: int) -> Draft:
    return _play("snoozer", 4, {}, Random(number))


def fill(
    location: str, games: int, played: Played, *, packed: bool = False, keyed: bool = False
) -> None:
    """Store ended games with human think times. `keyed` gives every move an idempotency key."""
    batches = (range(it, min(games, it + _AT_ONCE)) for it in range(0, games, _AT_ONCE))
    copies = partial(_copies, played, games, packed, keyed)
    with Store(location) as store:
        store.players.introduce({player: f"Player {n}" for n, player in enumerate(PLAYERS)})
        for writes in in_parallel(copies, batches, cores()):
            # Games are played side by side, so their rows are mixed in the log.
            mixed = filter(None, chain.from_iterable(zip_longest(*(it.rows for it in writes))))
            with store.database.transaction() as sql:
                columns = "stored_events (originator_id, originator_version, topic, state)"
                sql.insert(columns, [tuple(vars(row).values()) for row in mixed])
                sql.insert("archive", [(it.game, it.packed) for it in writes if it.packed])


def _copies(played: Played, of: int, packed: bool, keyed: bool, some: Iterable[int]) -> list[Write]:
    writes = [_copy(played(number % _PLAYED), number, of, keyed) for number in some]
    return list(map(_packed, writes)) if packed else writes


def _packed(write: Write) -> Write:
    kept = [row for row in write.rows if row.topic in KEPT_TOPICS]
    return Write(write.game, kept, packed=pack([row.state for row in write.rows]))


def _copy(played: Draft, number: int, of: int, keyed: bool) -> Write:
    rng, seated, stored = Random(number), set(), []
    notes, moment = (
        Notes(tag="cup" if number % 1000 < 2 else None),
        _FIRST_DAY + _SPAN * number / of,
    )
    game_id = chained = ids.new_game_id()
    for version, event in enumerate((record.event for record in played.records), 1):
        if type(event) is PlayerJoined and rng.random() > _BOT_SHARE:
            (player,) = rng.choices(PLAYERS, cum_weights=_WEIGHTS)
            if player not in seated:
                seated.add(player)
                event = replace(event, player=player, entropy=rng.randbytes(16).hex())
        key = None
        if isinstance(event, Move):
            moment += timedelta(seconds=rng.lognormvariate(1, 0.8))
            request = Random(repr(event)).randbytes(8).hex() if keyed else ""
            key = rows.IdempotencyKey(rng.randbytes(16).hex(), request) if keyed else None
        chained = link(played.seed, chained, version, at := instant(moment), event)
        stored += rows.encode(
            game_id, [Record(version, at, event, chained)], played.seed, key, notes
        )
    return Write(game_id, stored)


def _play(name: str, seats: int, options: dict[str, bool], rng: Random) -> Draft:
    draft = Draft.new_game(
        "g",
        RULESETS.find(name),
        ["bot"] * seats,
        creator=PLAYERS[0],
        seed=rng.randbytes(32),
        now=instant(_FIRST_DAY),
        options=options,
    )
    draft.move_bots()
    return draft
