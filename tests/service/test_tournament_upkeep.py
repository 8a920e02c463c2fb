"""Tournaments under the clock, the operator, the quotas, kills and copies."""

import pytest

from tailcut_domain.table.records import later
from tailcut_service.store.store import Store
from tailcut_service.tournaments.contests import Contests
from tailcut_service.tournaments.rules import IDLE_SECONDS, Act
from tests.client import problem
from tests.clock import SettableClock
from tests.conftest import BACKENDS
from tests.programs import eventually
from tests.servers import Server
from tests.service.archives import ruled, run
from tests.service.contests import DUEL, Club


@pytest.fixture(scope="module")
def time(tmp_path_factory):
    return SettableClock(tmp_path_factory.mktemp("clock") / "clock")


@pytest.fixture(scope="module", params=BACKENDS)
def server(request, new_database, time):
    with Server(new_database(request.param), clock=time, archive_after=0) as server:
        yield server


def reaching(club, status):
    eventually(lambda: club.read()["status"] == status)
    return club.events()[-1].get("reason")


def test_the_clock_runs_a_night_to_which_nobody_comes(server, time):
    terms = DUEL | {"rounds": 1, "starts_at": later(time.now(), 600), "turn_seconds": 3600}
    club, lonely = Club([server], 2, **terms), Club([server], 1, **terms)
    forgotten = Club([server], 0)
    time.advance(601)
    assert reaching(lonely, "cancelled") == "too_few_entrants"
    eventually(lambda: club.read()["round"])
    assert club.games()[0]["status"] == "waiting"
    time.advance(301)
    assert reaching(club, "ended") == "completed"  # The bots have not waited for anybody.
    lines = club.standings().values()
    assert [(it["rank"], it["score"], it["absences"]) for it in lines] == [(1, 0, 1)] * 2
    assert forgotten.read()["status"] == "open"
    time.advance(IDLE_SECONDS)
    assert reaching(forgotten, "cancelled") == "expired"


def test_the_erased_the_suspended_and_those_who_block_the_host_are_let_go(server, time):
    club, orphaned = Club([server], 6, **DUEL), Club([server], 2, **DUEL)
    erased, suspended, blocking, *staying = club.entrants
    (game,) = orphaned.do("start")["rounds"][0]["games"]
    assert erased.request("DELETE", "/v1/me").is_success
    ruled(server, "player", "suspend", suspended.id)
    ruled(server, "player", "suspend", orphaned.host.id)
    time.advance(3)
    eventually(lambda: club.read()["entrant_count"] == 4)
    assert reaching(orphaned, "cancelled") == "host_gone"
    eventually(lambda: server.spectator.game(game)["status"] == "cancelled")
    blocking.request("PUT", f"/v1/me/blocks/{club.host.id}")
    assert [it["player"] for it in club.do("start")["entrants"]] == [it.id for it in staying]

    last = club.play(club.games()[0])["seats"][0]["player"]
    assert club.players[last].request("DELETE", "/v1/me").is_success
    time.advance(3)
    eventually(lambda: club.standings()[last]["status"] == "withdrawn")
    assert (club.standings()[last]["name"], club.standings()[last]["games"]) == (None, 1)
    with Store(server.database) as store:
        assert b"Player " not in b"".join(store.log.read(f"tournament/{club.id}"))


def test_the_operator_hides_a_name_and_voids_a_game_and_a_copy_has_it_all(
    server, new_database, start_server
):
    club = Club([server], 4, name="Rude words", rounds=4)
    club.do("start")
    club.play_round()
    club.play_round()
    club.do("void", game=club.games()[0]["id"], reason="More rude words")
    ruled(server, "void", club.games(0)[0]["id"])
    ruled(server, "tournament", "hide", f"{server.url}/#/tournaments/{club.id}")
    assert [it["games"][0]["status"] for it in club.read()["rounds"]] == [
        *("void", "finished", "void", "waiting")
    ]
    assert {it["games"] for it in club.standings().values()} == {1}
    club.assert_recounts()
    listed = server.spectator.items("/v1/tournaments")
    shown = club.read(), club.events(), listed, server.spectator.items("/v1/rulings")
    assert "ude words" not in str(shown)

    target = new_database("sqlite")
    copied = run("copy", "--database", server.database, "--to", target)
    assert copied.exit_code == 0, copied.output
    assert run("rebuild", "--database", target).exit_code == 0
    copy = start_server(target).spectator
    assert (copy.read(club.path), copy.items("/v1/tournaments")) == (club.read(), listed)
    assert copy.items(f"{club.path}/standings") == list(club.standings().values())
    ruled(server, "tournament", "hide", club.id, "--undo")
    assert club.read()["name"] == "Rude words"


def test_a_round_that_was_paired_just_before_a_kill_is_set_by_the_next_server(server, time):
    club = Club([server], 4, **DUEL)
    server.kill()
    with Store(server.database) as store:
        contest = (contests := Contests(store)).load(club.id)
        act = Act(
            contest, contest.terms.draw(contest.seed, store.registry), time.now(), club.host.id
        )
        act.start()
        act.pair(act.draw.next_round(contest.field, []), [f"g_{club.id}{it}" for it in "ab"])
        contests.record(contest)
    server.start()
    first, second = club.games()
    club.play(first)
    club.play(second)
    server.restart()  # Most likely before its follower has heard of that end.
    assert [len(it["games"]) for it in club.read()["rounds"]] == [2, 2]
    assert len(club.host.items("/v1/games", creator="me")) == 4


def test_tournaments_count_in_their_hosts_quotas(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock, rate_limit=1000, megabytes_per_day=4)
    new = {"name": "Cup", "rounds": 2} | DUEL
    host = server.register()
    made = [host.post("/v1/tournaments", new) for _ in range(11)]
    assert [it.status_code for it in made] == [201] * 10 + [429]
    assert "10 unfinished tournaments" in made[-1].json()["detail"]

    club = Club([server], 2, **DUEL)
    (game,) = club.do("start")["rounds"][0]["games"]
    while (refused := club.host.post("/v1/games", DUEL | {"seats": ["me", "open"]})).is_success:
        pass
    assert problem(refused) == problem(club.host.post("/v1/tournaments", new))
    club.do("start-table", game=game["id"])
    eventually(lambda: club.games(0)[0]["status"] == "finished")
    assert club.read()["round"] == 1
    clock.advance(3600)
    eventually(lambda: club.read()["round"] == 2)


def test_a_save_gives_the_position_up_to_which_webhooks_must_be_fed(server, time):
    club = Club([server], 0, **DUEL)
    with Store(server.database) as store:
        contest = (contests := Contests(store)).load(club.id)
        draw = contest.terms.draw(contest.seed, store.registry)
        Act(contest, draw, time.now(), club.host.id).cancel()
        before = store.log.head()
        position = contests.record(contest).position
        rows = store.recorder.select_notifications(before + 1, 100, position)
    assert (contest.id, contest.version) in [
        (it.originator_id, it.originator_version) for it in rows
    ]
