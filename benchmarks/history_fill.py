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
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import Record, later, link
from tailcut_domain.table.state import Chair, initial, is_bot
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.periods import start_of
from tailcut_service.readmodels.games import index
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.ratings import standings
from tailcut_service.readmodels.stats.tables import FACT_TABLES, TIME, Counted
from tailcut_service.store import ids, rows
from tailcut_service.store.sql import inserts
from tailcut_service.store.store import Store

FIRST_DAY, DAYS = date(2026, 1, 1), 181
PLAYERS = [f"p_{number:016}" for number in range(2000)]
"""The busiest first: a player's share of the seats falls with this rank."""

_PLAYED = 1000
_AT_ONCE = 20
_COUNTED_AT_ONCE = 2_000
_BEYOND_THE_LOG = 10**7
_facts: dict[tuple[str, int], Counted] = {}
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


def fill_read_models(location: str, games: int) -> None:
    """For a past whose log would not fit on the disk. The models' own code makes the rows."""
    rng = Random(0)
    with Store(location) as store:
        store.players.introduce({player: f"Player {n}" for n, player in enumerate(PLAYERS)})
        tables = {it.name: Projector(store, it).next_page(0).generation for it in READ_MODELS}
        for start in range(0, games, _COUNTED_AT_ONCE):
            numbers = range(start, min(games, start + _COUNTED_AT_ONCE))
            copies = {_BEYOND_THE_LOG + n: finished_copy(n, games, rng) for n in numbers}
            listed = [index.rows_of(game.table, at, at) for at, game in copies.items()]
            changes = [
                *inserts(tables["games"].table("games"), [game for game, _ in listed]),
                *inserts(
                    tables["games"].table("game_players"), [*chain(*(it for _, it in listed))]
                ),
                *standings.changes(store.database, tables["ratings"], list(copies.values())),
            ]
            for name, subject in FACT_TABLES.items():
                counted = [_counted(name, at, game) for at, game in copies.items()]
                changes += subject.changes(tables[name], counted)
            with store.database.transaction() as sql:
                for change in changes:
                    sql.run(*change)
        store.database.analyze(tables[it.name].table(t) for it in READ_MODELS for t in it.tables)


def finished_copy(number: int, of: int, rng: Random) -> FinishedGame:
    game, at = _finished(number % _PLAYED), later(_noon(FIRST_DAY), DAYS * 86_400 * number // of)
    people = iter(dict.fromkeys(rng.choices(PLAYERS, cum_weights=_WEIGHTS, k=20)))
    players = [next(people, it) if rng.random() > _BOT_SHARE else it for it in game.players]
    chairs = tuple(Chair(it, automated=is_bot(it)) for it in players)
    notes = Notes(tag="cup" if number % 1000 < 2 else None)
    table = replace(
        game.table, id=ids.new_game_id(), at=at, created_at=at, chairs=chairs, notes=notes
    )
    return replace(game, table=table, players=players, bots=any(map(is_bot, players)))


def _counted(name: str, ending: int, game: FinishedGame) -> Counted:
    """Facts that name no player are the same in every copy."""
    subject = FACT_TABLES[name]
    if "player" in subject.types or not (known := _facts.get((name, id(game.records)))):
        known = _facts[name, id(game.records)] = subject.counted(ending, game)
    if not known.facts:
        return known
    at, tag = game.table.at, game.table.notes.tag or ""
    own = {"ending": ending, TIME: start_of(at, "quarter"), "game": game.table.id, "ended_at": at}
    return Counted(known.game | own | {"bots": int(game.bots), "tag": tag}, known.facts)


@cache
def _finished(number: int) -> FinishedGame:
    draft = _played(number)
    return FinishedGame.of(initial("g", draft.table.ruleset, draft.records[0]), draft.records)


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
