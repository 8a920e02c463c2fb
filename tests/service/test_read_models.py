"""Read models take each game exactly once, whatever happens to those who feed them."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product

import msgspec
import pytest

from tailcut_projections.summary import GameSummary
from tailcut_service.followers.follower import catch_up
from tailcut_service.readmodels.cleaner import GenerationCleaner
from tailcut_service.readmodels.games.index import GAME_INDEX
from tailcut_service.readmodels.games.search import Search, find_games
from tailcut_service.readmodels.generations import current_generations, read
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.readmodels.rebuilding import rebuild
from tailcut_service.readmodels.stats.tables import FACT_TABLES
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.tournaments.contests import Contests
from tests.projections.games import REGISTRY, eventful
from tests.service.archives import run, store_games
from tests.service.contests import hosting
from tests.service.past import counted, store_past
from tests.service.recount import Recount

NEXT_RELEASE = replace(RATINGS, revision=RATINGS.revision + 1)

# It dies with its second page written and not yet committed.
KILLED_IN_MID_PAGE = """
import dataclasses, itertools, os, signal, sys
from tailcut_service.followers.follower import catch_up
from tailcut_service.readmodels.projector import Projector
from tailcut_service.readmodels.rebuilding import rebuild
from tailcut_service.readmodels.ratings.standings import RATINGS
from tailcut_service.store.store import Store

def project(*arguments, pages=itertools.count()):
    changes = RATINGS.project(*arguments)
    if next(pages) == 0:
        return changes
    return itertools.chain(changes, iter(lambda: os.kill(os.getpid(), signal.SIGKILL), 0))

store, model = Store(sys.argv[1]), dataclasses.replace(RATINGS, project=project)
list(rebuild(store, model) if sys.argv[2] == "rebuild" else catch_up(store, Projector(model)))
"""


def feed(store, model):
    list(catch_up(store, Projector(model)))


def positions(store):
    with store.database.snapshot() as sql:
        return sql.tracked()


def kill_during(database, work):
    done = subprocess.run([sys.executable, "-c", KILLED_IN_MID_PAGE, database, work], timeout=120)
    assert done.returncode == -signal.SIGKILL


def contents(store, model):
    def every_row(sql, generation):
        return {
            name: sorted(sql.run(f"SELECT * FROM {generation.table(name)}"))
            for name in model.tables
        }

    return read(store.database, model, every_row)


def tables(store, model):
    with store.database.snapshot() as sql:
        return {name for name in sql.table_names() if name.startswith(model.series)}


@pytest.fixture
def store(database):
    with Store(store_past(database)) as store:
        yield store


def test_figures_survive_a_kill_two_servers_and_rebuilds_during_play(database, start_server):
    kill_during(store_past(database), "catch_up")
    with Store(database) as store:
        (position,) = current_generations(store.database, RATINGS).values()
        assert 0 < position < store.log.head()
    kill_during(database, "rebuild")
    servers = [start_server(database), start_server(database)]
    enough = threading.Event()

    def play_and_look(here, there):
        player, games = here.register(), 0
        while not enough.is_set() or not games:
            player.play_out(player.create("dragons_tail", ["me", "bot"], options={"max_turns": 4}))
            games += 1
            (record,) = there.spectator.read(f"/v1/players/{player.id}/stats")["rulesets"]
            listed = there.spectator.items("/v1/games", player=player.id, status="finished")
            assert record["games"] == len(listed) == games
            enough.wait(0.2)

    with ThreadPoolExecutor() as pool:
        playing = [pool.submit(play_and_look, *pair) for pair in (servers, servers[::-1])]
        try:
            done = run("rebuild", "--database", database)
        finally:
            enough.set()
        for player in playing:
            player.result()
    assert (done.exit_code, done.stderr) == (0, "")
    Recount(servers[0].spectator).check_all()
    assert not any('"error"' in server.output().lower() for server in servers)


@pytest.mark.slow
def test_rival_projectors_with_any_page_size_give_the_same_rows_as_a_rebuild(store, database):
    contests = Contests(store)
    for number in range(3):
        contests.record(hosting(entrants=4, tournament=f"tn_{number}").contest)
    for model in READ_MODELS:
        rivals = [replace(model, batch_size=size) for size in (7, 11, 20)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(partial(feed, store), rivals))
    before = [contents(store, model) for model in READ_MODELS]
    assert all(rows for found in before for rows in found.values())
    (damaged,) = current_generations(store.database, RATINGS)
    with store.database.transaction() as sql:
        sql.run(f"UPDATE {damaged.table('standings')} SET wins = 999")
    assert run("rebuild", "--database", database).exit_code == 0
    assert [contents(store, model) for model in READ_MODELS] == before
    assert all(len(tables(store, model)) == len(model.tables) for model in READ_MODELS)


def test_a_reader_whose_tables_are_replaced_still_gets_an_answer(store):
    feed(store, GAME_INDEX)
    expected, interruptions = (
        len(contents(store, GAME_INDEX)["games"]),
        [rebuild(store, GAME_INDEX)],
    )

    def count(sql, generation):
        while interruptions:
            list(interruptions.pop())
        return sql.run(f"SELECT COUNT(*) FROM {generation.table('games')}")

    assert read(store.database, GAME_INDEX, count) == [(expected,)]


def test_a_projector_whose_tables_are_replaced_carries_on(store):
    interruptions = [rebuild(store, RATINGS)]

    def project(*arguments):
        while interruptions:
            list(interruptions.pop())
        return RATINGS.project(*arguments)

    feed(store, replace(RATINGS, project=project))
    seats = sum(game.records[0].event.seats for game in counted())
    assert sum(games for _, _, games, *_ in contents(store, RATINGS)["standings"]) == seats


def test_two_releases_run_side_by_side_until_one_stops(database):
    games = counted()
    with Store(database) as store:
        old, new = RATINGS, NEXT_RELEASE
        cleaner = GenerationCleaner(store.database, NEXT_RELEASE)

        def play_and_clean(some, *running):
            store_games(database, *some)
            cleaner.clean(store.log.head())
            for model in running:
                feed(store, model)

        play_and_clean(games[:2], old)
        play_and_clean(games[2:4], old, new)
        assert contents(store, RATINGS) == contents(store, NEXT_RELEASE)
        play_and_clean([], new)
        play_and_clean(games[4:], new)
        assert tables(store, RATINGS)
        play_and_clean([], new)
        assert not tables(store, RATINGS)
        feed(store, old)  # The upgrade is rolled back.
        assert contents(store, RATINGS) == contents(store, NEXT_RELEASE)


def test_the_tables_that_a_newer_release_has_prepared_are_left_alone(database):
    games = counted()
    with Store(database) as store:
        store_games(database, *games[:2])
        list(rebuild(store, NEXT_RELEASE))
        prepared = contents(store, NEXT_RELEASE)
        store_games(database, *games[2:])
        list(rebuild(store, RATINGS))
        cleaner = GenerationCleaner(store.database, RATINGS)
        for _ in range(3):
            cleaner.clean(store.log.head())
        assert contents(store, NEXT_RELEASE) == prepared


def test_a_new_subject_is_built_while_the_other_tables_stand(store, database, start_server):
    assert run("rebuild", "--database", database).exit_code == 0
    new = FACT_TABLES["snoozer"].model
    with store.database.transaction() as sql:
        sql.untrack(f"{new.series}_1")
    before = positions(store)
    assert start_server(database).spectator.read("/v1/stats/snoozer")["items"]
    assert positions(store).items() > before.items()


def test_a_changed_schema_has_a_new_revision():
    """Or else its older tables would never be cleared away. Raise `revision`, then this list."""
    assert [model.series for model in READ_MODELS] == [
        "tailcut_games_r6_de15e9b4",
        "tailcut_results_r3_59078122",
        "tailcut_snoozer_r2_25e91db5",
        "tailcut_dragons_tail_r2_af5cd840",
        "tailcut_dragons_tail_moves_r1_c15ac845",
        "tailcut_ratings_r1_cd520624",
        "tailcut_tournaments_r1_71e499a8",
    ]


def test_a_game_from_a_newer_release_is_waited_for_and_never_skipped(new_database):
    database = new_database("sqlite")
    store_games(database, eventful("toy", 3))
    with Store(database) as old, Store(database, REGISTRY) as new:
        with pytest.raises(StoreError, match="newer release"):
            feed(old, RATINGS)
        feed(new, RATINGS)
        feed(old, RATINGS)
        found = contents(old, RATINGS)
    assert (len(found["history"]), len(found["standings"])) == (3, 3)


def test_rebuild_needs_a_database(tmp_path):
    done = run("rebuild", "--database", tmp_path / "missing.db")
    assert done.exit_code == 1
    assert "There is no database" in done.stderr


def test_every_way_through_the_index_finds_what_a_sieve_would(store):
    feed(store, GAME_INDEX)
    everything = games_found(store, Search())
    choices = {
        "status": ["playing", "finished", "cancelled"],
        "ruleset": ["snoozer"],
        "seats": [4],
        "player": ["p_ada", "bot:heuristic"],
        "winner": ["p_bo", "bot:heuristic"],
    }
    for values in product(*([None, *some] for some in choices.values())):
        search = Search(**dict(zip(choices, values, strict=True)))
        expected = [
            (age, game)
            for age, game in everything
            if search.status in (None, game.status)
            and search.ruleset in (None, game.ruleset)
            and search.seats in (None, len(game.seats))
            and search.player in (None, *(seat.player for seat in game.seats))
            and search.winner in (None, *winners(game))
        ]
        assert games_found(store, search) == expected, search


def games_found(store, search):
    found = find_games(store, search, None, 1000)
    return [(age, msgspec.json.decode(game, type=GameSummary)) for age, game in found]


def winners(game):
    return [game.seats[seat].player for seat in game.outcome.winners] if game.outcome else []
